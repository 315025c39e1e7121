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

/// Ranks exchange tokens for their experts within a stage. Of the other ranks' GPUs there, this
/// share is outside the first rank's node, in the stage where it is largest. For two ranks or more.
double remote_peer_share(const MachineSpec& machine, const EngineSettings& settings);

}  // namespace orrery
