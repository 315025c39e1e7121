#pragma once

#include "cluster/cluster.hpp"
#include "cluster/sureness.hpp"
#include "orrery/summary.hpp"

namespace orrery {

// What a summary says of the models that a fleet serves, and of their LoRA adapters.

sdk::Named<sdk::ModelSummary> models_of(const Deployment& deployment, const RunResult& run);
std::optional<sdk::LoraSummary> lora_of(const Deployment& deployment, const RunResult& run);
/// From the summary's classes. Empty unless there are several models, and each class has only one.
std::map<std::string, ServedLoad> loads_by_model(const Topology& topology,
                                                 const Deployment& deployment,
                                                 const sdk::Summary& summary);

Node to_node(const sdk::Named<sdk::ModelSummary>& models);
Node to_node(const std::optional<sdk::LoraSummary>& lora);

}  // namespace orrery
