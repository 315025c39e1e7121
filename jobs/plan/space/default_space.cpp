#include "jobs/plan/space/default_space.hpp"

#include <algorithm>

#include "spec/model/gpu_shard.hpp"

namespace orrery {
namespace {

/// Beyond this, all-reduces take more than a wider split gains.
constexpr std::int64_t widest_usual_split = 8;
/// With fewer GPUs, each has so many experts that their loads even out by themselves.
constexpr std::int64_t least_gpus_to_balance = 16;

/// The layouts and batch limits that a plan tries for one pool.
class PoolSpace {
 public:
  PoolSpace(const Node& topology, std::string pool, const ModelShape& model,
            const MachineSpec& machine)
      : topology_(topology), pool_(std::move(pool)), model_(model), machine_(machine) {}

  Dimension choices(PoolUse use) const {
    Dimension all;
    for (const Choice& layout : layouts()) {
      // Engines hardly support moving KV between pipelines.
      if (use == PoolUse::split && given("pipeline_parallel_size") == nullptr &&
          size(layout, "pipeline_parallel_size") > 1) {
        continue;
      }
      add_limits(layout, use, true, all);
      Dimension variants = expert_variants(layout);
      if (use == PoolUse::among_others && !variants.empty()) {
        variants = {size(layout, "data_parallel_size") > 1 ? variants.back() : variants.front()};
      }
      for (const Choice& variant : variants) {
        add_limits(variant, use, false, all);
      }
    }
    return all;
  }

 private:
  const Node* given(const char* key) const { return value_at(topology_, {"engines", pool_, key}); }
  std::string text(const char* key) const {
    return given(key) != nullptr ? given(key)->text() : "";
  }
  std::string engine() const { return given("engine") != nullptr ? text("engine") : "vllm"; }

  Choice with(Choice choice, const char* key, Node value) const {
    choice.push_back({{"engines", pool_, key}, std::move(value)});
    return choice;
  }

  Node chosen(const Choice& choice, const char* key) const {
    const auto setting =
        std::ranges::find_if(choice, [&](const Setting& each) { return each.path.back() == key; });
    return setting != choice.end() ? setting->value : given(key) != nullptr ? *given(key) : Node();
  }

  std::int64_t size(const Choice& choice, const char* key) const {
    return std::clamp<std::int64_t>(as_integer(chosen(choice, key)).value_or(1), 1,
                                    max_tensor_parallel_size);
  }

  /// Roughly how many GPUs the weights alone would fill.
  double gpus_of_weights() const {
    const std::string format =
        given("quantization") != nullptr ? text("quantization") : model_.quantization;
    const double bytes_each = format.empty() ? 2 : format.ends_with('4') ? 0.5 : 1;
    return static_cast<double>(parameter_count(model_)) * bytes_each /
           static_cast<double>(machine_.device.memory.capacity_bytes);
  }

  Choice ranks_with_whole_experts(std::int64_t width, std::int64_t ranks) const {
    return with(with(with({}, "tensor_parallel_size", width), "data_parallel_size", ranks),
                "enable_expert_parallel", true);
  }

  Dimension layouts() const {
    if (given("tensor_parallel_size") != nullptr) {
      return Dimension(1);
    }
    const bool is_open = given("pipeline_parallel_size") == nullptr &&
                         given("data_parallel_size") == nullptr &&
                         given("enable_expert_parallel") == nullptr;
    const bool has_experts = is_open && model_.has_experts();
    const std::int64_t node = std::max(widest_usual_split, machine_.device.count_per_node);
    // Only a model that no GPU holds gains much from the memory that still more ranks set free.
    const std::int64_t most_ranks =
        gpus_of_weights() > 1 ? std::max<std::int64_t>(32, machine_.domain_gpus()) : node;
    Dimension layouts;
    std::int64_t widest = 1;
    for (const auto& [width, reserve] : machine_.device.driver_and_collective_reserve_bytes) {
      if (width <= node && splits_evenly(model_, width)) {
        layouts.push_back(with({}, "tensor_parallel_size", width));
        widest = width;
      }
      if (has_experts && width > 1 && width <= most_ranks &&
          width * (width > node ? 4 : 1) <= model_.experts().count) {
        layouts.push_back(ranks_with_whole_experts(1, width));
      }
    }
    if (is_open &&
        gpus_of_weights() > 0.7 * static_cast<double>(std::min(node, machine_.domain_gpus()))) {
      for (const int nodes : {2, 4}) {
        layouts.push_back(
            with(with({}, "tensor_parallel_size", widest), "pipeline_parallel_size", nodes));
        // In TensorRT-LLM an attention rank is one GPU.
        if (has_experts && engine() != "trtllm") {
          layouts.push_back(ranks_with_whole_experts(widest, nodes));
        }
      }
    }
    return layouts.empty() ? Dimension(1) : layouts;
  }

  /// The exchange that people install for this many GPUs. Empty if there is none, or it is built
  /// in.
  std::string all_to_all(std::int64_t gpus) const {
    const std::string& architecture = machine_.device.architecture;
    const bool is_one_domain = gpus <= machine_.domain_gpus();
    if (machine_.device.vendor == "amd") {
      return engine() == "atom" ? "" : "mori";
    }
    if ((architecture != "hopper" && architecture != "blackwell") ||
        (engine() == "trtllm" && is_one_domain)) {
      return "";
    }
    return text("role") == "prefill"                          ? "deepep_high_throughput"
           : engine() == "sglang" && text("role") != "decode" ? "deepep_auto"
                                                              : "deepep_low_latency";
  }

  /// Other ways to place a layout's experts, and to reach them.
  Dimension expert_variants(const Choice& layout) const {
    const std::int64_t width = size(layout, "tensor_parallel_size");
    const std::int64_t ranks = size(layout, "data_parallel_size");
    const std::int64_t gpus = width * ranks;
    if (!model_.has_experts() || gpus == 1 || gpus > model_.experts().count ||
        gpus_of_weights() > static_cast<double>(gpus * size(layout, "pipeline_parallel_size"))) {
      return {};
    }
    const Node whole_experts = chosen(layout, "enable_expert_parallel");
    if (whole_experts.is_null() && given("expert_parallel_size") == nullptr) {
      Dimension variants{with(layout, "enable_expert_parallel", true)};
      if (ranks == 1 && width >= 8 && (engine() == "sglang" || engine() == "trtllm")) {
        variants.push_back(with(variants[0], "expert_parallel_size", width / 2));
      }
      return variants;
    }
    return ranks > 1 && as_boolean(whole_experts).value_or(false) ? exchange_variants(layout, gpus)
                                                                  : Dimension();
  }

  /// Each adds one thing to the one before, in the order in which deployments take them up.
  Dimension exchange_variants(Choice choice, std::int64_t gpus) const {
    Dimension variants;
    std::string exchange = text("all2all_backend");
    if (exchange.empty() && !all_to_all(gpus).empty()) {
      exchange = all_to_all(gpus);
      choice = variants.emplace_back(with(choice, "all2all_backend", exchange));
    }
    if (gpus >= least_gpus_to_balance && given("enable_eplb") == nullptr &&
        given("num_redundant_experts") == nullptr) {
      // The fewest that leave each GPU as many experts as the others.
      choice =
          variants.emplace_back(with(with(choice, "enable_eplb", true), "num_redundant_experts",
                                     gpus - model_.experts().count % gpus));
    }
    const bool can_overlap = engine() == "atom" ||
                             (engine() != "trtllm" && exchange.starts_with("deepep")) ||
                             (engine() == "sglang" && exchange.starts_with("mori"));
    // Within one domain the exchange is too short to be worth hiding.
    if (can_overlap && gpus > machine_.domain_gpus() && given("enable_dbo") == nullptr) {
      variants.push_back(with(choice, "enable_dbo", true));
    }
    return variants;
  }

  std::vector<int> budgets(PoolUse use) const {
    if (use != PoolUse::split) {
      return {512, 2048, 8192};
    }
    // A decode pool's larger budget would only take memory from its cache.
    return text("role") == "decode" ? std::vector{2048} : std::vector{8192, 16384};
  }

  void add_limits(const Choice& layout, PoolUse use, bool is_basic, Dimension& all) const {
    if (use == PoolUse::among_others) {
      all.push_back(layout);
      return;
    }
    // Without chunks the budget must hold the longest prompt. TensorRT-LLM has none unless asked.
    const bool has_chunks = as_boolean(chosen({}, "enable_chunked_prefill")).value_or(true);
    const bool asks_for_chunks = engine() == "trtllm" && given("enable_chunked_prefill") == nullptr;
    Dimension with_budgets{layout};
    if (has_chunks && given("max_num_batched_tokens") == nullptr) {
      with_budgets.clear();
      for (const int budget : budgets(use)) {
        with_budgets.push_back(
            with(asks_for_chunks ? with(layout, "enable_chunked_prefill", true) : layout,
                 "max_num_batched_tokens", budget));
      }
    }
    for (const Choice& choice : with_budgets) {
      if (given("max_num_seqs") != nullptr || text("role") == "prefill") {
        all.push_back(choice);
        continue;
      }
      if (use == PoolUse::alone && is_basic) {
        all.push_back(with(choice, "max_num_seqs", 128));
      }
      all.push_back(with(choice, "max_num_seqs", 512));
    }
  }

  const Node& topology_;
  std::string pool_;
  const ModelShape& model_;
  const MachineSpec& machine_;
};

}  // namespace

Dimension pool_choices(const Node& topology, const std::string& pool, const ModelShape& model,
                       const MachineSpec& machine, PoolUse use) {
  return PoolSpace(topology, pool, model, machine).choices(use);
}

std::vector<Dimension> default_space(const Node& topology,
                                     const std::map<std::string, PoolSpecs>& pools,
                                     bool spreads_prefixes, PoolUse use_of_one) {
  std::vector<Dimension> space;
  space.reserve(pools.size() + 1);
  for (const auto& [pool, specs] : pools) {
    space.push_back(pool_choices(topology, pool, specs.model, specs.machine,
                                 pools.size() == 1 ? use_of_one : PoolUse::among_others));
  }
  // Among like replicas a router that reads load gains little, and takes longer to simulate.
  const std::vector<std::string> policy{"router", "policy"};
  if ((spreads_prefixes || pools.size() > 1) && value_at(topology, policy) == nullptr) {
    space.push_back({Choice{{policy, "round-robin"}},
                     Choice{{policy, spreads_prefixes ? "prefix-aware" : "least-outstanding"}}});
  }
  return space;
}

}  // namespace orrery
