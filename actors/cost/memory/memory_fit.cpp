#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cost/memory/kv_groups.hpp"
#include "cost/memory/memory.hpp"
#include "spec/engine/engine_layout.hpp"
#include "spec/model/gpu_shard.hpp"

namespace orrery {
namespace {

/// What the engine wants at start-up for a request of `tokens`. It is never less than the first
/// token takes beside the block that is not handed out.
std::int64_t blocks_to_serve(std::int64_t tokens, const KvGroups& groups,
                             const EngineSettings& settings) {
  return std::max(groups.layout.peak_blocks(tokens, settings.window_chunk_tokens()),
                  groups.layout.blocks_for(1) + 1);
}

/// The longest request that must fit for the engine to start.
std::int64_t required_tokens(const EngineSettings& settings) {
  return settings.reserves.longest_request_must_fit ? settings.max_model_len : 1;
}

/// A request lives on one data-parallel rank.
std::int64_t blocks_of_a_rank(const MemoryPlan& plan, const EngineSettings& settings) {
  return plan.kv_blocks / settings.data_parallel_size;
}

/// vLLM captures a graph for a full batch of decodes, in which each request has a block for its
/// state.
bool lacks_state_blocks(const MemoryPlan& plan, const ModelShape& model,
                        const EngineSettings& settings) {
  return settings.kv_rules.needs_state_block_per_seq && model.keeps_state() &&
         blocks_of_a_rank(plan, settings) < settings.max_num_seqs;
}

bool holds_a_request(const MemoryPlan& plan, const ModelShape& model,
                     const EngineSettings& settings) {
  return plan.kv_bytes >= 0 &&
         (settings.num_gpu_blocks_override ||
          blocks_of_a_rank(plan, settings) >=
              blocks_to_serve(required_tokens(settings), kv_groups(model, settings), settings));
}

std::string size_text(std::int64_t bytes, std::int64_t times = 1) {
  const double mebibytes = static_cast<double>(bytes) * static_cast<double>(times) / 0x1p20;
  return mebibytes < 1024 ? fmt::format("{:.0f} MiB", std::ceil(mebibytes))
                          : fmt::format("{:.2f} GiB", mebibytes / 1024);
}

/// Looks for changes that make a deployment fit. Each is planned again before it is offered.
class Remedies {
 public:
  Remedies(const MachineSpec& machine, const ModelShape& model, const StartupRules& rules)
      : machine_(&machine), model_(&model), rules_(&rules) {}

  std::string text_for(const EngineSettings& settings) const {
    std::vector<std::string> found = single_changes(settings);
    std::string first;
    // Failing that, take the widest group, then FP8 too, and look again from there.
    EngineSettings changed = settings;
    if (found.empty() && !wider(settings).empty()) {
      changed = wider(settings).back();
      first = layout_text(changed, settings) + " and ";
      found = single_changes(changed);
    }
    if (found.empty() && settings.quantization.empty()) {
      changed.quantization = "fp8";
      first += "quantization: fp8 and ";
      found = single_changes(changed);
    }
    if (found.empty()) {
      return "No width of this machine holds it within one NVLink domain, even in FP8. Span nodes "
             "with a larger tensor_parallel_size or pipeline_parallel_size, use a machine with "
             "more memory, "
             "or lower max_num_seqs, max_num_batched_tokens or block_size if they are large.";
    }
    std::string text;
    for (const std::string& change : found) {
      text += fmt::format("{}{}{}", text.empty() ? "It fits with " : "; or with ", first, change);
    }
    return text + ".";
  }

 private:
  bool fits(const EngineSettings& settings) const {
    const MemoryPlan plan = plan_memory(*machine_, *model_, settings);
    return holds_a_request(plan, *model_, settings) &&
           !lacks_state_blocks(plan, *model_, settings) &&
           rules_->allow(*machine_, *model_, settings);
  }

  static std::string layout_text(const EngineSettings& changed, const EngineSettings& before) {
    return fmt::format("tensor_parallel_size: {}{}", changed.tensor_parallel_size,
                       changed.enable_expert_parallel == before.enable_expert_parallel
                           ? ""
                           : " and enable_expert_parallel: true");
  }

  /// The longest request that fits, or zero.
  std::int64_t longest_request(const EngineSettings& settings) const {
    const std::int64_t blocks =
        blocks_of_a_rank(plan_memory(*machine_, *model_, settings), settings);
    const KvGroups groups = kv_groups(*model_, settings);
    std::int64_t longest = 0;
    for (auto step = static_cast<std::int64_t>(max_context_limit); step > 0; step /= 2) {
      if (longest + step <= settings.max_model_len &&
          blocks_to_serve(longest + step, groups, settings) <= blocks) {
        longest += step;
      }
    }
    return longest;
  }

  /// The wider layouts that would load: with whole experts where slices of them would not.
  std::vector<EngineSettings> wider(const EngineSettings& settings) const {
    std::vector<EngineSettings> layouts;
    for (const auto& [width, reserve] : machine_->device.driver_and_collective_reserve_bytes) {
      if (width <= settings.tensor_parallel_size || width > machine_->domain_gpus() ||
          !splits_evenly(*model_, width)) {
        continue;
      }
      for (const bool has_whole_experts : {settings.enable_expert_parallel, true}) {
        EngineSettings widened = settings;
        widened.tensor_parallel_size = width;
        widened.enable_expert_parallel = has_whole_experts;
        if (shares_experts(*model_, widened) && rules_->allow(*machine_, *model_, widened)) {
          layouts.push_back(widened);
          break;
        }
      }
    }
    return layouts;
  }

  std::vector<std::string> single_changes(const EngineSettings& settings) const {
    std::vector<std::string> found;
    const auto offer = [&](std::string_view key, auto member, const auto& value) {
      EngineSettings changed = settings;
      changed.*member = value;
      const bool helps = fits(changed);
      if (helps) {
        found.push_back(fmt::format("{}: {}", key, value));
      }
      return helps;
    };
    for (const EngineSettings& widened : wider(settings)) {
      if (fits(widened)) {
        found.push_back(layout_text(widened, settings));
        break;
      }
    }
    offer("dtype", &EngineSettings::dtype, "bfloat16");
    offer("quantization", &EngineSettings::quantization, "fp8");
    offer("kv_cache_dtype", &EngineSettings::kv_cache_dtype, "fp8");
    if (const std::int64_t longest = longest_request(settings); longest > 0) {
      offer("max_model_len", &EngineSettings::max_model_len, longest);
    }
    if (const MemoryPlan plan = plan_memory(*machine_, *model_, settings);
        lacks_state_blocks(plan, *model_, settings) && plan.kv_blocks > 0) {
      offer("max_num_seqs", &EngineSettings::max_num_seqs, blocks_of_a_rank(plan, settings));
    }
    for (std::int64_t slots = settings.enable_lora ? settings.max_loras / 2 : 0;
         slots > 0 && !offer("max_loras", &EngineSettings::max_loras, slots);) {
      slots /= 2;
    }
    // Above 95%, CUDA graphs, which may lie outside the budget, would have no room.
    for (int percent = 1; percent <= 95; ++percent) {
      if (offer("gpu_memory_utilization", &EngineSettings::gpu_memory_utilization,
                percent / 100.0)) {
        break;
      }
    }
    return found;
  }

  const MachineSpec* machine_;
  const ModelShape* model_;
  const StartupRules* rules_;
};

}  // namespace

std::optional<Problem> check_fit(const MachineSpec& machine, const ModelShape& model,
                                 const EngineSettings& settings, const Location& where,
                                 const StartupRules& rules) {
  const MemoryPlan plan = plan_memory(machine, model, settings);
  if (holds_a_request(plan, model, settings)) {
    if (!lacks_state_blocks(plan, model, settings)) {
      return std::nullopt;
    }
    return Problem{
        where,
        fmt::format("{} {} does not start {} on {}: max_num_seqs is {}, but each request "
                    "needs a block for its linear-attention state, and there are {}",
                    settings.engine, settings.engine_version, in_quotes(model.name),
                    in_quotes(machine.name), settings.max_num_seqs,
                    blocks_of_a_rank(plan, settings)),
        Remedies(machine, model, rules).text_for(settings)};
  }
  const KvGroups groups = kv_groups(model, settings);
  const std::int64_t tokens = required_tokens(settings);
  const std::int64_t blocks = blocks_to_serve(tokens, groups, settings);
  const std::string detail =
      plan.kv_bytes < 0
          ? fmt::format(
                "weights ({}), activations ({}) and reserves ({}) are {} over each GPU's "
                "memory budget of {}",
                size_text(plan.weights_bytes), size_text(plan.activations_bytes),
                size_text(plan.driver_and_collective_reserve_bytes + plan.cuda_graphs_bytes),
                size_text(-plan.kv_bytes), size_text(plan.budget_bytes))
          : fmt::format(
                "one request of {} needs {} of KV cache per GPU, {} more "
                "than the {} of memory left",
                tokens > 1 ? fmt::format("max_model_len {}", tokens) : "a single token",
                size_text(plan.block_bytes, blocks),
                size_text(plan.block_bytes, blocks - blocks_of_a_rank(plan, settings)),
                size_text(plan.kv_bytes));
  const std::string stage =
      plan.pipeline_stage ? fmt::format(", in pipeline stage {}", *plan.pipeline_stage) : "";
  return Problem{
      where,
      fmt::format("{} does not fit on {} at tensor_parallel_size {}{}: {}", in_quotes(model.name),
                  in_quotes(machine.name), settings.tensor_parallel_size, stage, detail),
      Remedies(machine, model, rules).text_for(settings)};
}

}  // namespace orrery
