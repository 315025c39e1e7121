#include "spec/engine/engine_keys.hpp"

#include <algorithm>
#include <array>
#include <variant>

#include "spec/engine/engine_layout.hpp"
#include "spec/engine/engine_presets.hpp"
#include "spec/engine/engine_types.hpp"

namespace orrery {
namespace {

using Type = Key::Type;

constexpr Key choice(std::string_view name, std::string_view help, std::string_view choices) {
  return {.name = name, .type = Type::text, .help = help, .choices = choices};
}

constexpr Key token_count(std::string_view name, std::string_view help) {
  return {.name = name,
          .type = Type::integer,
          .help = help,
          .min = 1,
          .max = max_context_limit,
          .takes_suffix = true};
}

/// A key, and the member of the settings that holds its value.
struct SettingKey {
  template <class Value>
  using Member = Value EngineSettings::*;

  Key key;
  std::variant<Member<std::string>, Member<std::int64_t>, Member<double>, Member<bool>,
               Member<std::optional<std::int64_t>>, Member<std::optional<double>>, Member<PoolRole>,
               Member<Speculation>, Member<std::vector<std::string>>>
      member;
};

/// A row here gives a setting its flag, its place in the editor schema and in resolved.yaml, and
/// its way to other hosts.
constexpr auto setting_keys = std::to_array<SettingKey>({
    {choice("engine", "the serving engine", "vllm sglang trtllm atom"), &EngineSettings::engine},
    {{"engine_version", Type::text, "the engine's release; the nearest preset is used"},
     &EngineSettings::engine_version},
    {{"engine_month", Type::text, "when a nightly engine was built, such as 2026-05"},
     &EngineSettings::engine_month},
    {{"tensor_parallel_size", Type::integer, "GPUs that share each layer", 1,
      max_tensor_parallel_size},
     &EngineSettings::tensor_parallel_size},
    {{"pipeline_parallel_size", Type::integer, "stages that the layers are divided into", 1, 1024},
     &EngineSettings::pipeline_parallel_size},
    {{"data_parallel_size", Type::integer, "attention ranks in one replica, in lockstep", 1, 1024},
     &EngineSettings::data_parallel_size},
    {{"enable_expert_parallel", Type::boolean, "whether each GPU holds whole experts"},
     &EngineSettings::enable_expert_parallel},
    {choice("role", "the one phase that the pool serves", "prefill decode"), &EngineSettings::role},
    {{"speculative", Type::any, "{num_speculative_tokens: N, acceptance_length: L}"},
     &EngineSettings::speculative},
    {choice("dtype", "the type of activations and unquantised weights",
            "auto bfloat16 float16 half float32 float"),
     &EngineSettings::dtype},
    {choice("quantization", "the format of the layers' weights", quantization_names),
     &EngineSettings::quantization},
    {choice("kv_cache_dtype", "the type of cached keys and values",
            "auto fp8 fp8_e4m3 fp8_e5m2 bfloat16 bf16 float16"),
     &EngineSettings::kv_cache_dtype},
    {{"max_num_seqs", Type::integer, "the most requests running at once", 1, 0x1p20},
     &EngineSettings::max_num_seqs},
    {token_count("max_num_batched_tokens", "the token budget of a step"),
     &EngineSettings::max_num_batched_tokens},
    {token_count("max_model_len", "the most input and output tokens in a request"),
     &EngineSettings::max_model_len},
    {{"block_size", Type::integer, "tokens in a KV block", 1, max_context_limit},
     &EngineSettings::block_size},
    {{"gpu_memory_utilization", Type::positive, "the share of GPU memory that the engine uses", 0,
      1},
     &EngineSettings::gpu_memory_utilization},
    {{"enable_prefix_caching", Type::boolean, "whether released KV blocks can be found again"},
     &EngineSettings::enable_prefix_caching},
    {{"enable_chunked_prefill", Type::boolean, "whether a prompt may be split across steps"},
     &EngineSettings::enable_chunked_prefill},
    {{"async_scheduling", Type::boolean, "whether a step is composed while the last one runs"},
     &EngineSettings::async_scheduling},
    // One block is never handed out, so a single one would serve nothing.
    {{"num_gpu_blocks_override", Type::integer, "KV blocks, in place of what memory allows", 2,
      0x1p32},
     &EngineSettings::num_gpu_blocks_override},
    {{"kv_offloading_size", Type::positive, "GiB of CPU memory for evicted KV", 0, 0x1p20},
     &EngineSettings::kv_offloading_size},
    {{"api_server_count", Type::integer, "front ends of a replica", 1, 1024},
     &EngineSettings::api_server_count},
    {{"use_flashinfer_sampler", Type::boolean, "whether FlashInfer is installed, and samples"},
     &EngineSettings::use_flashinfer_sampler},
    {{"long_prefill_token_threshold", Type::integer,
      "the most tokens of one prompt in a step; 0 for no limit", 0, max_context_limit},
     &EngineSettings::long_prefill_token_threshold},
    {choice("all2all_backend", "how tokens reach the GPUs of their experts",
            "auto allgather_reducescatter naive pplx deepep_high_throughput deepep_low_latency "
            "deepep_auto deepep_v2 mori mori_high_throughput mori_low_latency nixl_ep mooncake_ep "
            "flashinfer_all2allv flashinfer_nvlink_two_sided flashinfer_nvlink_one_sided"),
     &EngineSettings::all2all_backend},
    {{"enable_eplb", Type::boolean, "whether experts are moved to even out the GPUs' load"},
     &EngineSettings::enable_eplb},
    {{"num_redundant_experts", Type::integer, "copies of busy experts in each layer", 0, 4096},
     &EngineSettings::num_redundant_experts},
    {{"enable_dbo", Type::boolean, "whether a step runs as two overlapping micro-batches"},
     &EngineSettings::enable_dbo},
    {{"expert_parallel_size", Type::integer,
      "sets of whole experts, each sliced among its GPUs; 0 for one on each GPU", 0, 0x1p20},
     &EngineSettings::expert_parallel_size},
    {{"enforce_eager", Type::boolean, "whether every step runs without a CUDA graph"},
     &EngineSettings::enforce_eager},
    {{"max_cudagraph_capture_size", Type::integer,
      "tokens in the largest step that has a CUDA graph; 0 for the engine's choice", 0,
      max_context_limit},
     &EngineSettings::max_cudagraph_capture_size},
    {{"stream_interval", Type::integer, "tokens that are sent to the client together", 1,
      max_context_limit},
     &EngineSettings::stream_interval},
    {{"scheduler_recv_interval", Type::integer, "decode steps between looks for new requests", 1,
      0x1p20},
     &EngineSettings::scheduler_recv_interval},
    {choice("capacity_scheduler_policy", "whom TensorRT-LLM admits",
            "guaranteed_no_evict max_utilization static_batch GUARANTEED_NO_EVICT MAX_UTILIZATION "
            "STATIC_BATCH"),
     &EngineSettings::capacity_scheduler_policy},
    {{"kv_cache_free_gpu_memory_fraction", Type::positive,
      "the share of free GPU memory that TensorRT-LLM gives to KV", 0, 1},
     &EngineSettings::kv_cache_free_gpu_memory_fraction},
    {{"max_total_tokens", Type::integer, "the most tokens in a rank's KV cache", 1, 0x1p40},
     &EngineSettings::max_total_tokens},
    {{"max_prefill_tokens", Type::integer,
      "prompt tokens after which SGLang adds no prompt to a step; 0 for no limit", 0,
      max_context_limit},
     &EngineSettings::max_prefill_tokens},
    {{"enable_mixed_chunk", Type::boolean, "whether SGLang decodes in its prefill steps"},
     &EngineSettings::enable_mixed_chunk},
    {{"num_reserved_decode_tokens", Type::integer,
      "tokens that a decode pool of SGLang keeps free for each request", 0, max_context_limit},
     &EngineSettings::num_reserved_decode_tokens},
    {choice("load_balance_method", "how requests go to data-parallel ranks",
            "round_robin least_requests least_tokens"),
     &EngineSettings::load_balance_method},
    {{"prefill_delay_steps", Type::integer,
      "the most steps that a rank's prompts wait until every rank has one", 0, 0x1p20},
     &EngineSettings::prefill_delay_steps},
    {{"batch_wait_steps", Type::integer,
      "the most steps that TensorRT-LLM's prompts wait for more prompts", 0, 0x1p20},
     &EngineSettings::batch_wait_steps},
    {{"batch_wait_max_tokens_ratio", Type::number,
      "the share of the token budget that ends that wait", 0, 1},
     &EngineSettings::batch_wait_max_tokens_ratio},
    {{"scheduling_policy", Type::text,
      "the order in which requests are served: fcfs, priority, or a policy of your own"},
     &EngineSettings::scheduling_policy},
    {{"priority_preemption_threshold", Type::integer,
      "in SGLang, a request takes the seat of one whose priority is larger by more than this", 0,
      0x1p32},
     &EngineSettings::priority_preemption_threshold},
    {{"enable_lora", Type::boolean, "whether requests may have LoRA adapters"},
     &EngineSettings::enable_lora},
    {{"max_loras", Type::integer, "the most LoRA adapters in a step, and on the GPUs", 1, 65535},
     &EngineSettings::max_loras},
    {{"max_lora_rank", Type::integer, "the rank of the LoRA adapters", 1, 512},
     &EngineSettings::max_lora_rank},
    {{"max_cpu_loras", Type::integer, "LoRA adapters in CPU memory; max_loras by default", 1,
      0x1p20},
     &EngineSettings::max_cpu_loras},
    {choice("scheduler", "whose scheduler runs: Orrery's model, or the installed engine's own code",
            "modelled real"),
     &EngineSettings::scheduler},
    {{"scheduler_cls", Type::text, "the Python class that a real engine takes as its scheduler"},
     &EngineSettings::scheduler_cls},
    {{"unmodelled", Type::any, "a list of the engine's flags that were set and are not simulated"},
     &EngineSettings::unmodelled},
});

void read_setting(const Fields& fields, std::string_view key, std::vector<std::string>& texts) {
  const Node* given = fields.node(key);
  if (given == nullptr) {
    return;
  }
  for (const Node& item : given->is_list() ? given->children() : std::span(given, 1)) {
    texts.push_back(item.text());
  }
}

template <class Value>
void read_setting(const Fields& fields, std::string_view key, Value& value) {
  if constexpr (std::is_same_v<Value, std::string>) {
    value = fields.text(key).value_or(value);
  } else if constexpr (std::is_same_v<Value, bool>) {
    value = fields.boolean(key).value_or(value);
  } else if constexpr (std::is_same_v<Value, std::int64_t>) {
    value = fields.integer(key).value_or(value);
  } else if constexpr (std::is_same_v<Value, double>) {
    value = fields.number(key).value_or(value);
  } else if constexpr (std::is_same_v<Value, std::optional<std::int64_t>>) {
    value = fields.integer(key);
  } else if constexpr (std::is_same_v<Value, std::optional<double>>) {
    value = fields.number(key);
  } else if constexpr (std::is_same_v<Value, PoolRole>) {
    value = !fields.text(key)               ? PoolRole::both
            : fields.text(key) == "prefill" ? PoolRole::prefill
                                            : PoolRole::decode;
  }
}

template <class Value>
Node setting_node(const Value& value) {
  return Node(value);
}
Node setting_node(const std::string& text) {
  return text.empty() ? Node() : Node(text);
}
Node setting_node(PoolRole role) {
  return role == PoolRole::both ? Node() : Node(role == PoolRole::prefill ? "prefill" : "decode");
}
Node setting_node(const std::vector<std::string>& texts) {
  Node list = Node::list();
  for (const std::string& text : texts) {
    list.append(text);
  }
  return texts.empty() ? Node() : list;
}
Node setting_node(const Speculation& speculation) {
  return to_node(speculation);
}

}  // namespace

std::span<const Key> engine_keys() {
  static constexpr auto keys = [] {
    std::array<Key, setting_keys.size()> all{};
    std::ranges::transform(setting_keys, all.begin(), &SettingKey::key);
    return all;
  }();
  return keys;
}

EngineSettings settings_from(const Fields& fields) {
  EngineSettings settings;
  for (const SettingKey& row : setting_keys) {
    std::visit([&](auto member) { read_setting(fields, row.key.name, settings.*member); },
               row.member);
  }
  return settings;
}

Node to_node(const EngineSettings& settings) {
  Node map = Node::map();
  for (const SettingKey& row : setting_keys) {
    map.set(row.key.name,
            std::visit([&](auto member) { return setting_node(settings.*member); }, row.member));
  }
  return map;
}

Node to_document(const EngineSettings& settings) {
  return to_node(settings)
      .set("policy", settings.policy)
      .set("reserves", to_node(settings.reserves))
      .set("worker_rules", to_node(settings.worker_rules))
      .set("scheduler_rules", to_node(settings.scheduler_rules))
      .set("kv_rules", to_node(settings.kv_rules));
}

EngineSettings read_engine_settings(const Node& document) {
  std::vector<Key> keys(engine_keys().begin(), engine_keys().end());
  keys.push_back({"policy", Type::text, "the scheduling policy"});
  keys.push_back({.name = "reserves", .help = "the memory that the release sets aside"});
  keys.push_back({.name = "kv_rules", .help = "how the release hands out its KV cache"});
  keys.push_back({.name = "worker_rules", .help = "how it places its workers"});
  keys.push_back({.name = "scheduler_rules", .help = "how requests pass through it"});
  constexpr auto may_be_null = std::to_array<std::string_view>(
      {"quantization", "num_gpu_blocks_override", "role", "speculative", "kv_offloading_size",
       "capacity_scheduler_policy", "kv_cache_free_gpu_memory_fraction", "max_total_tokens",
       "max_cpu_loras", "priority_preemption_threshold", "scheduler_cls", "unmodelled"});
  for (Key& key : keys) {
    key.required = std::ranges::count(may_be_null, key.name) == 0;
  }
  Problems problems;
  const Fields fields(document, keys, "", problems);
  EngineSettings settings = settings_from(fields);
  settings.policy = fields.text("policy").value_or("");
  settings.speculative = read_speculation(fields, {});
  if (const Node* reserves = fields.node("reserves")) {
    settings.reserves = read_engine_reserves(*reserves, problems);
  }
  if (const Node* rules = fields.node("kv_rules")) {
    settings.kv_rules = read_kv_rules(*rules, problems);
  }
  if (const Node* rules = fields.node("worker_rules")) {
    settings.worker_rules = read_worker_rules(*rules, problems);
  }
  if (const Node* rules = fields.node("scheduler_rules")) {
    settings.scheduler_rules = read_scheduler_rules(*rules, problems);
  }
  throw_if_any(problems);
  return settings;
}

}  // namespace orrery
