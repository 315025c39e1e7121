#pragma once

#include <vector>

#include "cost/law/step_law.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery {

/// The layers of each pipeline stage. Those that do not divide evenly go one each to the later
/// stages.
std::vector<std::int64_t> stage_layers(const ModelShape& model, const EngineSettings& settings);

/// Seconds by bytes over one GPU's link, with its derate.
Line link_law(const MachineSpec::Link& link);

/// Seconds by bytes over all the hops between a pipeline's stages.
Line pipeline_hops_law(const MachineSpec& machine, const EngineSettings& settings);

/// The least latency of those hops. Zero without a pipeline.
double pipeline_hop_latency_s(const MachineSpec& machine, const EngineSettings& settings);

/// Ranks exchange tokens for their experts within a stage. This many of the GPUs there are in the
/// first rank's NVLink domain, in the stage where they are fewest.
std::int64_t near_expert_gpus(const MachineSpec& machine, const EngineSettings& settings);

/// Seconds by the bytes of one GPU, for the KV of `layers` layers to reach another replica. Within
/// an NVLink domain it takes the faster of the two links.
Line kv_transfer_law(const MachineSpec& machine, std::int64_t layers, bool stays_in_domain);

}  // namespace orrery
