#pragma once

#include <memory>
#include <string>

#include "base/node.hpp"
#include "cost/price_plan.hpp"

namespace orrery::test {

/// A shipped machine's fragments, merged.
Node shipped_machine(const std::string& name);

/// The documents that a cost resolver is given.
struct DeploymentDocuments {
  Node machine;
  Node model;
  Node engine_settings;
};

/// A shipped model on a shipped machine under vLLM, with pool keys such as "max_num_seqs: 8".
DeploymentDocuments documents_for(const std::string& model_name, const std::string& machine_name,
                                  const std::string& pool_yaml);

/// The price plan of that deployment.
std::shared_ptr<const PricePlan> plan_for(const std::string& model_name,
                                          const std::string& machine_name,
                                          const std::string& pool_yaml);

}  // namespace orrery::test
