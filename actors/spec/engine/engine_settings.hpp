#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "spec/engine/kv_rules.hpp"
#include "spec/engine/scheduler_rules.hpp"
#include "spec/engine/worker_rules.hpp"
#include "spec/machine/machine_spec.hpp"
#include "spec/model/model_shape.hpp"

namespace orrery {

struct EnginePresets;

constexpr std::int64_t max_tensor_parallel_size = 1024;

/// What one release of an engine sets aside on each GPU before it sizes the KV cache.
struct EngineReserves {
  /// Sampler workspace for each logit of a full batch, beside the logit itself.
  double sampler_bytes_per_logit = 0;
  /// Activations that depend on neither the model nor the batch.
  std::int64_t fixed_activations_bytes = 0;
  /// Zero for a release that captures its graphs outside the budget.
  std::int64_t cuda_graphs_bytes = 0;
  std::int64_t cuda_graphs_bytes_per_layer = 0;
  /// False for an engine whose memory fraction covers only weights and the KV cache.
  bool activations_in_budget = true;
  /// Whether the engine starts only if one request of `max_model_len` fits.
  bool longest_request_must_fit = true;
  /// What stays free of the whole GPU whatever the budget: the larger of these bytes and this
  /// share of the activations. Twice the bytes on ROCm.
  std::int64_t margin_bytes = 0;
  double margin_share = 0;
  /// The share of its memory fraction that the engine uses on ROCm with a context above 8192.
  double long_context_share_on_rocm = 1;

  bool operator==(const EngineReserves&) const = default;
};

/// Which part of a request a pool serves.
enum class PoolRole : std::uint8_t { both, prefill, decode };

/// Speculative decoding. With no draft tokens it is off.
struct Speculation {
  std::int64_t num_speculative_tokens = 0;
  /// The mean tokens that a request gains in a step: from 1 to one more than the draft tokens.
  double acceptance_length = 1;
  /// mtp, eagle, eagle3 or draft_model.
  std::string method;
  /// A separate draft model as it was named, if that was by a name or a path.
  std::string model;
  /// Its shape, and the same as a shape file. Null without one.
  std::shared_ptr<const ModelShape> shape;
  Node shape_document;

  bool operator==(const Speculation& other) const;
};

/// One pool's engine keys, under vLLM's names, with every default filled in.
struct EngineSettings {
  /// vllm, sglang, trtllm or atom.
  std::string engine;
  /// The release of the preset that was used, or the installed version of a real engine.
  std::string engine_version;
  /// When the engine was built, as `2026-05`. It decides the age of the software stack.
  std::string engine_month;
  std::int64_t tensor_parallel_size = 0;
  /// bfloat16, float16 or float32; never auto.
  std::string dtype;
  /// fp8, int8, mxfp4, nvfp4 or int4; or else empty.
  std::string quantization;
  /// fp8, bfloat16 or float16; or "auto" for the same as `dtype`.
  std::string kv_cache_dtype;
  std::int64_t max_num_seqs = 0;
  std::int64_t max_num_batched_tokens = 0;
  std::int64_t max_model_len = 0;
  std::int64_t block_size = 0;
  double gpu_memory_utilization = 0;
  bool enable_prefix_caching = false;
  bool enable_chunked_prefill = false;
  bool async_scheduling = false;
  std::optional<std::int64_t> num_gpu_blocks_override;
  EngineReserves reserves;
  std::int64_t pipeline_parallel_size = 1;
  std::int64_t data_parallel_size = 1;
  bool enable_expert_parallel = false;
  Speculation speculative;
  PoolRole role = PoolRole::both;
  /// GiB of CPU memory for KV, over all the GPUs of a data-parallel rank.
  std::optional<double> kv_offloading_size;
  /// The front ends of a replica, each of which tokenizes one request at a time.
  std::int64_t api_server_count = 1;
  KvRules kv_rules;
  WorkerRules worker_rules;
  SchedulerRules scheduler_rules;
  /// Whether FlashInfer samples, which needs less memory than the older releases' own sampler.
  bool use_flashinfer_sampler = false;
  /// The most tokens of one prompt in a step, or zero for no limit.
  std::int64_t long_prefill_token_threshold = 0;
  /// How tokens reach the GPUs of their experts: vLLM's names, or `deepep_auto`. Never auto.
  std::string all2all_backend;
  /// Whether experts are moved among the GPUs to even out their load.
  bool enable_eplb = false;
  /// Copies of busy experts, in each layer.
  std::int64_t num_redundant_experts = 0;
  /// Whether a step runs as two micro-batches, of which one computes while the other exchanges.
  bool enable_dbo = false;
  /// As given: see `expert_parallel_width`.
  std::int64_t expert_parallel_size = 0;
  bool enforce_eager = false;
  /// The largest step, in tokens, that has a CUDA graph; or zero for the engine's own choice.
  std::int64_t max_cudagraph_capture_size = 0;
  /// How many tokens the engine gathers before it sends them to the client.
  std::int64_t stream_interval = 1;
  /// How many decode steps pass between two looks for new requests.
  std::int64_t scheduler_recv_interval = 1;
  /// TensorRT-LLM's: guaranteed_no_evict, max_utilization or static_batch. Empty for the others.
  std::string capacity_scheduler_policy;
  /// The KV cache's share of the memory that is free once the model has run. If it is set,
  /// `gpu_memory_utilization` is 1.
  std::optional<double> kv_cache_free_gpu_memory_fraction;
  /// The most tokens in a rank's KV cache, if memory would hold more.
  std::optional<std::int64_t> max_total_tokens;
  /// No further prompt joins a step that has this many prompt tokens. Zero for no limit.
  std::int64_t max_prefill_tokens = 0;
  /// Whether an engine that puts prefills first lets the running requests decode beside them.
  bool enable_mixed_chunk = false;
  /// The tokens that a decode pool of SGLang keeps free for each request.
  std::int64_t num_reserved_decode_tokens = 0;
  /// How requests go to data-parallel ranks: round_robin, least_requests or least_tokens.
  std::string load_balance_method;
  /// The most steps for which a rank's prompts wait until every rank has one.
  std::int64_t prefill_delay_steps = 0;
  /// The most steps for which prompts wait for more prompts, while other requests decode.
  std::int64_t batch_wait_steps = 0;
  /// The share of the token budget that ends that wait, without data-parallel attention.
  double batch_wait_max_tokens_ratio = 0;
  /// fcfs, or priority.
  std::string scheduling_policy = "fcfs";
  /// In SGLang, a request takes the seat of one whose priority is larger by more than this.
  std::optional<std::int64_t> priority_preemption_threshold;
  /// Whether requests may have LoRA adapters.
  bool enable_lora = false;
  /// The adapters that a rank's GPUs hold, each with room for this rank.
  std::int64_t max_loras = 1;
  std::int64_t max_lora_rank = 16;
  /// As given: see `cpu_loras`.
  std::optional<std::int64_t> max_cpu_loras;
  /// Whose scheduler runs: Orrery's (modelled), or the installed engine's own code (real).
  std::string scheduler = "modelled";
  /// The Python class that a real engine takes as its scheduler. Empty for the engine's own.
  std::string scheduler_cls;
  /// The flags of a launch line that Orrery does not tell apart.
  std::vector<std::string> unmodelled;
  /// The scheduling policy that the engine's descriptor names.
  std::string policy;

  bool is_real() const { return scheduler == "real"; }
  /// The ranks of a real engine are LPs beside their replica's, if there are several.
  std::int64_t rank_lps() const {
    return is_real() && data_parallel_size > 1 ? data_parallel_size : 0;
  }
  std::int64_t lps_per_replica() const { return pipeline_parallel_size + rank_lps(); }
  /// How many steps may be composed before the first of them has ended.
  std::int64_t steps_in_flight() const {
    return pipeline_parallel_size + (async_scheduling ? 1 : 0);
  }
  /// The most tokens that a window layer keeps beyond its window, while a prompt is computed.
  std::int64_t window_chunk_tokens() const {
    return max_num_batched_tokens *
           (kv_rules.keeps_window_for_steps_in_flight ? steps_in_flight() : 1);
  }
  /// Of a request that decodes: its next token, and its draft.
  std::int64_t tokens_per_decode() const { return 1 + speculative.num_speculative_tokens; }
  /// Whether a prompt of that length fails, since no step could hold it.
  bool exceeds_token_budget(std::int64_t input_tokens) const {
    return scheduler_rules.rejects_prompts_over_budget && !enable_chunked_prefill &&
           role != PoolRole::decode && input_tokens > max_num_batched_tokens;
  }
  bool serves_by_priority() const { return scheduling_policy == "priority"; }
  /// The adapters that a rank keeps in CPU memory, with those that its GPUs hold.
  std::int64_t cpu_loras() const { return max_cpu_loras.value_or(max_loras); }
  bool has_kv_connector() const { return role != PoolRole::both || kv_offloading_size; }
  /// The GPUs among which one layer's routed experts are divided.
  std::int64_t expert_group_size() const { return tensor_parallel_size * data_parallel_size; }
  /// Into how many sets of whole experts a layer is divided. Each set is sliced among
  /// `expert_group_size() / expert_parallel_width()` GPUs.
  std::int64_t expert_parallel_width() const {
    if (!enable_expert_parallel) {
      return 1;
    }
    return expert_parallel_size > 0 ? expert_parallel_size : expert_group_size();
  }
  std::int64_t gpus() const {
    return tensor_parallel_size * pipeline_parallel_size * data_parallel_size;
  }

  bool operator==(const EngineSettings&) const = default;
};

/// The keys of a pool that are the engine's own.
std::span<const Key> engine_keys();

/// Fills in what `pool` leaves out from the engine's presets.
/// Refusals go to `pool.refuse`, and the result is not to be used if there were any.
EngineSettings resolve_engine_settings(const Fields& pool, const EnginePresets& engine,
                                       const MachineSpec& machine, const ModelShape& model,
                                       Problems& warnings, const Node& draft_shape = {});

/// Every pool key. Resolving it gives the same settings.
Node to_node(const EngineSettings& settings);

/// The pool keys and the reserves, as they cross a mailbox.
Node to_document(const EngineSettings& settings);
/// The inverse of `to_document`. Throws InputError.
EngineSettings read_engine_settings(const Node& document);

}  // namespace orrery
