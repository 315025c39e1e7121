#include "cost/memory/memory.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cost/law/exchanges.hpp"
#include "cost/law/links.hpp"
#include "cost/memory/kv_groups.hpp"
#include "spec/model/adapter_shard.hpp"
#include "spec/model/model_parts.hpp"

namespace orrery {
namespace {

std::int64_t scaled(std::int64_t bytes, double factor) {
  return std::llround(static_cast<double>(bytes) * factor);
}

bool is_mxfp4(const ExpertLayers& experts, const EngineSettings& settings) {
  return settings.quantization == "mxfp4" && experts.up.format == WeightFormat::fp4;
}

/// The layers that one GPU runs.
struct StagePart {
  ModelShape model;
  bool is_first = true;
  bool is_last = true;
  /// Null unless there are drafts and this is the last stage.
  const Drafter* drafter = nullptr;
};

/// What loading the model takes: its weights, their padding and the table of rotary angles.
std::int64_t loaded_bytes(const StagePart& stage, const EngineSettings& settings,
                          const GpuShard& shard) {
  const ModelShape& model = stage.model;
  std::int64_t bytes = shard.weights_bytes + model.max_context_tokens *
                                                 model.default_layer.mixer->rope_dim *
                                                 shard.activation_element_bytes;
  // The first stage has the embedding table and the last the head, tied or not.
  bytes -= stage.is_first || (stage.is_last && model.tied_embeddings) ? 0 : shard.embedding_bytes;
  bytes -= stage.is_last || model.tied_embeddings ? 0 : shard.lm_head.bytes();
  for (const ExpertLayers& experts : shard.experts) {
    if (!is_mxfp4(experts, settings)) {
      continue;
    }
    // These kernels work in tiles of 128 x 256 weights.
    Matrix padded = experts.down;
    padded.inputs = (padded.inputs + 127) / 128 * 128;
    padded.outputs = (padded.outputs + 255) / 256 * 256;
    bytes += experts.layers * experts.held() * (model.gated_mlp ? 3 : 2) *
             (padded.bytes() - experts.down.bytes());
  }
  return bytes;
}

/// Two buffers that the experts' kernels keep, with a row for each expert of each token.
std::int64_t expert_workspace_bytes(const EngineSettings& settings, const GpuShard& shard) {
  constexpr std::int64_t most_tokens_at_once = 32'768;
  std::int64_t token_elements = 0;
  for (const ExpertLayers& experts : shard.experts) {
    const std::int64_t row = std::max(experts.up.inputs, experts.up.outputs) +
                             std::max(experts.down.inputs, experts.down.outputs);
    token_elements =
        std::max(token_elements, is_mxfp4(experts, settings) ? 0 : experts.active * row);
  }
  const std::int64_t group_tokens = settings.max_num_batched_tokens * settings.data_parallel_size;
  return std::min(group_tokens, most_tokens_at_once) * token_elements *
         shard.activation_element_bytes;
}

/// The peak of the engine's trial step: a full token budget, then a full batch of samples.
std::int64_t activations_bytes(const StagePart& stage, const EngineSettings& settings,
                               const GpuShard& shard) {
  const ModelShape& model = stage.model;
  const std::int64_t element_bytes = shard.activation_element_bytes;
  const std::int64_t token_bytes = settings.max_num_batched_tokens * element_bytes;
  // Inside an MLP, its two intermediates are live beside four tensors of the hidden size.
  std::int64_t intermediates = 0;
  for (const MlpLayers& mlp : shard.mlps) {
    intermediates = std::max(intermediates, mlp.up.outputs + mlp.down.inputs);
  }
  const std::int64_t in_layers = token_bytes * (intermediates + 4 * model.hidden_size);
  // Logits are gathered on every GPU, so they do not shrink with the width.
  const std::int64_t logits = stage.is_last ? settings.max_num_seqs * model.vocab_size : 0;
  const std::int64_t in_sampler = token_bytes * model.hidden_size + logits * element_bytes +
                                  scaled(logits, settings.reserves.sampler_bytes_per_logit);
  return settings.reserves.fixed_activations_bytes + expert_workspace_bytes(settings, shard) +
         std::max(in_layers, in_sampler);
}

/// The reserve is for graphs of up to 512 tokens. By default, vLLM captures them for up to twice
/// `max_num_seqs`, and no more than that.
std::int64_t cuda_graphs_bytes(const ModelShape& model, const EngineSettings& settings) {
  constexpr std::int64_t usual = 512;
  const std::int64_t wanted = settings.max_cudagraph_capture_size > 0
                                  ? settings.max_cudagraph_capture_size
                                  : std::min(2 * settings.max_num_seqs, usual);
  const std::int64_t largest = std::min(wanted, settings.max_num_batched_tokens);
  // Larger graphs lie further apart, and share the memory of their activations.
  const std::int64_t counted = std::min(largest, 2 * usual);
  return settings.enforce_eager
             ? 0
             : settings.reserves.cuda_graphs_bytes +
                   model.layers * settings.reserves.cuda_graphs_bytes_per_layer * counted / usual;
}

/// The share of the GPU that the engine uses.
double memory_fraction(const MachineSpec& machine, const EngineSettings& settings) {
  const bool is_lowered = machine.device.vendor == "amd" && settings.max_model_len > 8192;
  return settings.gpu_memory_utilization *
         (is_lowered ? settings.reserves.long_context_share_on_rocm : 1);
}

/// Takes what the engine leaves free out of the KV cache, and so out of the budget.
void leave_memory_free(MemoryPlan& plan, const MachineSpec& machine,
                       const EngineSettings& settings) {
  const EngineReserves& reserves = settings.reserves;
  const std::int64_t margin_bytes =
      std::max(reserves.margin_bytes * (machine.device.vendor == "amd" ? 2 : 1),
               scaled(plan.activations_bytes, reserves.margin_share));
  const std::int64_t free_bytes =
      std::max({std::int64_t{0}, plan.budget_bytes + margin_bytes - plan.capacity_bytes,
                scaled(plan.kv_bytes, 1 - settings.kv_cache_free_gpu_memory_fraction.value_or(1))});
  plan.budget_bytes -= free_bytes;
  plan.kv_bytes -= free_bytes;
}

/// Ranks that exchange tokens for their experts hold buffers as a tensor-parallel group does.
std::int64_t collective_reserve_bytes(const MachineSpec& machine, const ModelShape& model,
                                      const EngineSettings& settings) {
  const MachineSpec::WidthTable& table = machine.device.driver_and_collective_reserve_bytes;
  const std::int64_t own_bytes = table.at(settings.tensor_parallel_size);
  return !model.has_experts() ? own_bytes
                              : std::prev(table.upper_bound(settings.expert_group_size()))->second;
}

/// The terms in bytes.
MemoryPlan divide_memory(const MachineSpec& machine, const StagePart& stage,
                         const EngineSettings& settings) {
  const ModelShape& model = stage.model;
  const GpuShard shard = shard_of(model, settings);
  const Drafter* drafter = stage.drafter;
  const std::int64_t reserve_bytes = collective_reserve_bytes(machine, model, settings);
  MemoryPlan plan;
  plan.capacity_bytes = machine.device.memory.capacity_bytes;
  plan.budget_bytes = scaled(plan.capacity_bytes, memory_fraction(machine, settings));
  plan.draft_weights_bytes = drafter != nullptr ? drafter->weights_bytes : 0;
  plan.lora_bytes = settings.enable_lora ? settings.max_loras * adapter_bytes(model, settings) : 0;
  plan.weights_bytes =
      loaded_bytes(stage, settings, shard) + plan.draft_weights_bytes + plan.lora_bytes;
  plan.cuda_graphs_bytes = cuda_graphs_bytes(model, settings);
  plan.all_to_all_buffers_bytes = exchange_buffers_bytes(machine, settings, shard);
  if (settings.reserves.activations_in_budget) {
    plan.activations_bytes = activations_bytes(stage, settings, shard);
    plan.driver_and_collective_reserve_bytes = reserve_bytes + plan.all_to_all_buffers_bytes;
  } else {
    // The fraction is one of the memory that the driver and the collectives leave free.
    plan.driver_and_collective_reserve_bytes =
        scaled(reserve_bytes, memory_fraction(machine, settings));
  }
  plan.kv_bytes = plan.budget_bytes - plan.weights_bytes - plan.activations_bytes -
                  plan.driver_and_collective_reserve_bytes - plan.cuda_graphs_bytes;
  leave_memory_free(plan, machine, settings);
  if (drafter != nullptr) {
    const auto drafted = static_cast<double>(drafter->shard.kv_bytes_per_token);
    plan.draft_kv_bytes =
        scaled(std::max<std::int64_t>(0, plan.kv_bytes),
               drafted / (drafted + static_cast<double>(shard.kv_bytes_per_token)));
  }
  return plan;
}

/// The stage with room for the fewest blocks.
MemoryPlan tightest_stage(const MachineSpec& machine, const ModelShape& model,
                          const EngineSettings& settings, std::int64_t block_bytes) {
  const std::optional<Drafter> drafter = drafter_of(model, settings);
  // The stages divide the model's part of a block by their layers, and the last has the drafter's.
  const __int128 model_kv_bytes = shard_of(model, settings).kv_bytes_per_token;
  const __int128 draft_kv_bytes = drafter ? drafter->shard.kv_bytes_per_token : 0;
  const __int128 all_shares = (model_kv_bytes + draft_kv_bytes) * model.layers;
  std::vector<MemoryPlan> stages;
  std::int64_t first = 0;
  for (const std::int64_t layers : stage_layers(model, settings)) {
    const bool is_last = first + layers == model.layers;
    MemoryPlan plan = divide_memory(machine,
                                    {layers_of(model, first, layers), first == 0, is_last,
                                     is_last && drafter ? &*drafter : nullptr},
                                    settings);
    const __int128 share = model_kv_bytes * layers + (is_last ? draft_kv_bytes * model.layers : 0);
    plan.block_bytes =
        static_cast<std::int64_t>((block_bytes * share + all_shares - 1) / all_shares);
    if (layers < model.layers) {
      plan.pipeline_stage = std::ssize(stages);
    }
    stages.push_back(plan);
    first += layers;
  }
  return *std::ranges::min_element(stages, {}, [](const MemoryPlan& plan) {
    return static_cast<double>(plan.kv_bytes) / static_cast<double>(plan.block_bytes);
  });
}

}  // namespace

MemoryPlan plan_memory(const MachineSpec& machine, const ModelShape& model,
                       const EngineSettings& settings) {
  const KvGroups groups = kv_groups(model, settings);
  MemoryPlan plan = tightest_stage(machine, model, settings, groups.block_bytes);
  std::int64_t rank_blocks = settings.num_gpu_blocks_override.value_or(
      std::max<std::int64_t>(0, plan.kv_bytes) / plan.block_bytes);
  // The cap is on tokens, so it says nothing of the blocks that hold a request's state.
  if (settings.max_total_tokens && groups.layout.fixed_blocks() == 0) {
    rank_blocks =
        std::min(rank_blocks, 1 + *settings.max_total_tokens / settings.block_size * groups.count);
  }
  plan.kv_blocks = settings.data_parallel_size * rank_blocks;
  if (__builtin_mul_overflow(rank_blocks / groups.count * settings.block_size,
                             settings.data_parallel_size, &plan.kv_tokens)) {
    plan.kv_tokens = std::numeric_limits<std::int64_t>::max();
  }
  return plan;
}

KvLayout kv_layout(const ModelShape& model, const EngineSettings& settings,
                   const MemoryPlan& plan) {
  const KvGroups groups = kv_groups(model, settings);
  KvLayout layout = groups.layout;
  layout.block_bytes = plan.block_bytes;
  layout.blocks = plan.kv_blocks / settings.data_parallel_size;
  // Each GPU offloads its own share of a block, even where the shares are copies.
  layout.cpu_blocks = scaled(std::int64_t{1} << 30, settings.kv_offloading_size.value_or(0)) /
                      settings.tensor_parallel_size / groups.block_bytes;
  return layout;
}

Node to_node(const MemoryPlan& plan) {
  Node node =
      Node::map({{"kv_tokens", plan.kv_tokens},
                 {"kv_blocks", plan.kv_blocks},
                 {"capacity_bytes", plan.capacity_bytes},
                 {"budget_bytes", plan.budget_bytes},
                 {"weights_bytes", plan.weights_bytes},
                 {"activations_bytes", plan.activations_bytes},
                 {"driver_and_collective_reserve_bytes", plan.driver_and_collective_reserve_bytes},
                 {"cuda_graphs_bytes", plan.cuda_graphs_bytes},
                 {"kv_bytes", plan.kv_bytes}});
  if (plan.draft_weights_bytes > 0) {
    node.set("draft_weights_bytes", plan.draft_weights_bytes)
        .set("draft_kv_bytes", plan.draft_kv_bytes);
  }
  if (plan.lora_bytes > 0) {
    node.set("lora_bytes", plan.lora_bytes);
  }
  if (plan.all_to_all_buffers_bytes > 0) {
    node.set("all_to_all_buffers_bytes", plan.all_to_all_buffers_bytes);
  }
  if (plan.pipeline_stage) {
    node.set("pipeline_stage", *plan.pipeline_stage);
  }
  return node;
}

}  // namespace orrery
