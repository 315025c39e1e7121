#pragma once

#include "cost/step_cost.hpp"
#include "jobs/job_context.hpp"

namespace orrery {

struct StepPriceRequest {
  sdk::TopologyInput topology;
  /// May be left out if the topology has only one.
  std::optional<std::string> pool;
  std::vector<PrefillChunk> prefills;
  /// Requests that compute one token each, and the context of each.
  std::int64_t decodes = 0;
  std::int64_t context_tokens = 1;
  /// Tokens whose KV comes from the CPU tier.
  std::int64_t loaded_tokens = 0;
};

struct StepPrice {
  std::string pool;
  StepCost cost;
};

/// Throws InputError.
StepPrice price_one_step(const StepPriceRequest& request, JobContext& job);

// What `cost price` prints.
std::string step_price_text(const StepCost& cost);
Node to_node(const StepPrice& price);

}  // namespace orrery
