#include "jobs/plan/default_space.hpp"

#include <algorithm>

#include "spec/model/gpu_shard.hpp"

namespace orrery {
namespace {

Dimension values_for(const std::vector<std::string>& path, std::initializer_list<Node> values) {
  Dimension dimension;
  for (const Node& value : values) {
    dimension.push_back({{path, value}});
  }
  return dimension;
}

/// Whether the weights alone would take most of one node.
bool crowds_a_node(const Node* quantization, const ModelShape& model, const MachineSpec& machine) {
  const std::string format = quantization != nullptr ? quantization->text() : model.quantization;
  const double bytes_each = format.empty() ? 2 : format.ends_with('4') ? 0.5 : 1;
  return static_cast<double>(parameter_count(model)) * bytes_each >
         0.7 * static_cast<double>(machine.device.memory.capacity_bytes *
                                   machine.device.count_per_node);
}

Dimension plain_layouts(const Node& topology, const std::string& pool, const ModelShape& model,
                        const MachineSpec& machine) {
  const auto set = [&](const char* key, Node value) {
    return Setting{{"engines", pool, key}, std::move(value)};
  };
  const auto given = [&](const char* key) { return value_at(topology, {"engines", pool, key}); };
  if (given("tensor_parallel_size") != nullptr) {
    return Dimension(1);
  }
  const bool is_open = given("pipeline_parallel_size") == nullptr &&
                       given("data_parallel_size") == nullptr &&
                       given("enable_expert_parallel") == nullptr;
  const bool has_experts = is_open && model.has_experts();
  const Setting whole_experts = set("enable_expert_parallel", true);
  Dimension layouts;
  std::int64_t widest = 1;
  for (const auto& [width, reserve] : machine.device.driver_and_collective_reserve_bytes) {
    if (width > std::max<std::int64_t>(8, machine.device.count_per_node)) {
      break;
    }
    if (splits_evenly(model, width)) {
      layouts.push_back({set("tensor_parallel_size", width)});
      widest = width;
    }
    if (has_experts && width > 1 && width <= model.experts().count) {
      layouts.push_back(
          {set("tensor_parallel_size", 1), set("data_parallel_size", width), whole_experts});
    }
  }
  if (is_open && crowds_a_node(given("quantization"), model, machine)) {
    for (const int nodes : {2, 4}) {
      const Setting width = set("tensor_parallel_size", widest);
      layouts.push_back({width, set("pipeline_parallel_size", nodes)});
      if (has_experts) {
        layouts.push_back({width, set("data_parallel_size", nodes), whole_experts});
      }
    }
  }
  return layouts.empty() ? Dimension(1) : layouts;
}

/// Adds expert parallelism to each layout whose slices of an expert would cut through its scales.
Dimension layouts_of(const Node& topology, const std::string& pool, const ModelShape& model,
                     const MachineSpec& machine) {
  const std::vector<std::string> whole_experts{"engines", pool, "enable_expert_parallel"};
  Dimension layouts;
  for (Choice layout : plain_layouts(topology, pool, model, machine)) {
    layouts.push_back(layout);
    const Node chosen = with_choice(topology, layout);
    const auto size = [&](const char* key) {
      const Node* value = value_at(chosen, {"engines", pool, key});
      return std::clamp<std::int64_t>(value != nullptr ? as_integer(*value).value_or(1) : 1, 1,
                                      max_tensor_parallel_size);
    };
    const auto cut = cut_scales(model, {.tensor_parallel_size = size("tensor_parallel_size"),
                                        .quantization = model.quantization,
                                        .data_parallel_size = size("data_parallel_size")});
    if (cut && cut->part == CutScales::expert && value_at(chosen, whole_experts) == nullptr) {
      layout.push_back({whole_experts, true});
      layouts.push_back(layout);
    }
  }
  return layouts;
}

}  // namespace

std::vector<Dimension> default_space(const Node& topology, const ModelShape& model,
                                     const std::map<std::string, MachineSpec>& machines_by_pool,
                                     bool spreads_prefixes) {
  std::vector<Dimension> space;
  const auto add = [&](const std::vector<std::string>& path, std::initializer_list<Node> values) {
    if (value_at(topology, path) == nullptr) {
      space.push_back(values_for(path, values));
    }
  };
  space.reserve(machines_by_pool.size() + 3);
  for (const auto& [pool, machine] : machines_by_pool) {
    space.push_back(layouts_of(topology, pool, model, machine));
  }
  if (machines_by_pool.size() == 1) {
    const std::string& pool = machines_by_pool.begin()->first;
    const Node* chunks = value_at(topology, {"engines", pool, "enable_chunked_prefill"});
    // Without chunks the budget must hold the longest prompt, as its default does.
    if (chunks == nullptr || as_boolean(*chunks).value_or(true)) {
      add({"engines", pool, "max_num_batched_tokens"}, {512, 2048, 8192});
    }
    add({"engines", pool, "max_num_seqs"}, {128, 512});
  }
  // Among like replicas a router that reads load gains little, and takes longer to simulate.
  if (spreads_prefixes || machines_by_pool.size() > 1) {
    add({"router", "policy"},
        {"round-robin", spreads_prefixes ? "prefix-aware" : "least-outstanding"});
  }
  return space;
}

}  // namespace orrery
