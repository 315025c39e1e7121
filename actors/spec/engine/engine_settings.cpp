#include "spec/engine/engine_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "spec/engine/engine_keys.hpp"
#include "spec/engine/engine_layout.hpp"
#include "spec/engine/engine_presets.hpp"
#include "spec/engine/engine_types.hpp"
#include "spec/engine/pool_facts.hpp"
#include "spec/engine/startup_rules.hpp"
#include "spec/model/gpu_shard.hpp"
#include "spec/stack/engine_month.hpp"

namespace orrery {
namespace {

Problem warning_about(const Fields& pool, std::string_view key, const std::string& cause,
                      std::string remedy) {
  return {pool.where(key), pool.path_of(key) + " " + cause, std::move(remedy)};
}

const EnginePreset& choose_preset(const Fields& pool, const EnginePresets& presets,
                                  Problems& warnings) {
  const std::string version = pool.text("engine_version").value_or(presets.default_release);
  const auto release = release_number(version);
  const EnginePreset& preset = presets.nearest(release.value_or(0), patch_number(version));
  if (!release) {
    pool.refuse("engine_version", "cannot be " + in_quotes(version),
                fmt::format("Write a release such as {}.0.", presets.default_release));
  } else if (release != release_number(preset.release)) {
    warnings.push_back(warning_about(pool, "engine_version",
                                     fmt::format("{} has no preset, so {} {} is used",
                                                 in_quotes(version), presets.name, preset.release),
                                     "Set the keys whose defaults differ in your release."));
  }
  return preset;
}

/// Engines run the ranks of a dense model as separate servers.
std::int64_t attention_ranks(const EngineSettings& settings, const ModelShape& model) {
  return model.has_experts() ? settings.data_parallel_size : 1;
}

/// SGLang's default leaves room for a step's activations, its decode graphs and its collectives.
double static_memory_fraction(const EngineSettings& settings, const EnginePreset& preset,
                              const MachineSpec& machine, const ModelShape& model) {
  const double capacity_gib = static_cast<double>(machine.device.memory.capacity_bytes) / 0x1p30;
  const auto ranks = static_cast<double>(attention_ranks(settings, model));
  const double width = static_cast<double>(settings.tensor_parallel_size) * ranks;
  const auto stages = static_cast<double>(settings.pipeline_parallel_size);
  const auto graph_tokens = static_cast<double>(settings.max_cudagraph_capture_size);
  const double largest_graph = graph_tokens / static_cast<double>(settings.tokens_per_decode());
  const double step_tokens = settings.role == PoolRole::decode
                                 ? graph_tokens
                                 : static_cast<double>(settings.max_num_batched_tokens) * ranks;
  const double padding_mib = ranks > 1 ? ranks * (largest_graph > 300 ? 4.5 : 3) : 0;
  const bool decodes = settings.role != PoolRole::prefill;
  double graphs_mib = decodes ? largest_graph * (2 + padding_mib) : 0;
  double exchange_gib = 0;
  if (preset.spares_memory_for_prefill_graphs && !settings.enforce_eager) {
    if (settings.role != PoolRole::decode && machine.device.vendor == "nvidia") {
      // 8 MiB a graph: there are 50 up to 4,096 tokens, and then one for every 512.
      const auto chunk = static_cast<double>(settings.max_num_batched_tokens);
      graphs_mib += model.layers_of_kind("latent_attention") > 0 ? 1536 : 8 * (42 + chunk / 512);
    }
    exchange_gib = decodes && settings.all2all_backend.starts_with("deepep") ? 2 : 0;
  }
  const double reserved_gib =
      exchange_gib +
      std::max(
          (512 + 1.5 * std::max(2048.0, step_tokens) + graphs_mib + 128 * width * stages) / 1024,
          capacity_gib > 60 ? 10.0 : 0.0);
  return std::max(1.0, std::round(1000 * (1 - reserved_gib / capacity_gib))) / 1000;
}

/// vLLM enlarges blocks, in steps of 16 tokens, until one holds a linear-attention layer's state.
void fit_state_in_a_block(EngineSettings& settings, const ModelShape& model) {
  const std::vector<MixerLayers> mixers = shard_of(model, settings).mixers;
  const auto most = [&](auto bytes) { return std::ranges::max(mixers, {}, bytes).*bytes; };
  const std::int64_t step_bytes = 16 * most(&MixerLayers::kv_bytes_per_token);
  const std::int64_t tokens = (most(&MixerLayers::state_bytes) + step_bytes - 1) / step_bytes * 16;
  settings.block_size =
      std::max(settings.block_size, std::min(tokens, static_cast<std::int64_t>(max_context_limit)));
}

/// A prefix of a model with linear attention can be hit only where its state was kept.
void resolve_state_caching(EngineSettings& settings, const Fields& pool, Problems& warnings) {
  const std::optional<bool> given = pool.boolean("enable_prefix_caching");
  const bool is_wanted = given.value_or(settings.kv_rules.caches_state_by_default);
  settings.enable_prefix_caching = is_wanted && settings.kv_rules.caches_state;
  if (is_wanted && !settings.enable_prefix_caching) {
    warnings.push_back(
        warning_about(pool, "enable_prefix_caching",
                      fmt::format("is turned off: for {} {}, no linear-attention state is cached",
                                  settings.engine, settings.engine_version),
                      "For prefix hits in this model, use vllm 0.15 or later."));
  }
  // The state is saved where a chunk ends, so chunks are cut to whole blocks.
  if (settings.enable_prefix_caching &&
      (!settings.enable_chunked_prefill || settings.max_num_batched_tokens < settings.block_size)) {
    pool.refuse("enable_prefix_caching",
                fmt::format("is on for a model with linear attention, which {} starts only with "
                            "chunked prefill and a token budget of a whole block ({})",
                            settings.engine, settings.block_size),
                "Turn it off, or set enable_chunked_prefill and max_num_batched_tokens to suit.");
  }
}

/// As in vLLM, a batch limit that the user left out gives way to those that are set.
void adapt_batch_defaults(EngineSettings& settings, const Fields& pool, const EnginePreset& preset,
                          const ModelShape& model) {
  std::int64_t& budget = settings.max_num_batched_tokens;
  if (!pool.integer("max_num_batched_tokens")) {
    if (preset.ranks_share_default_budget) {
      budget = std::max<std::int64_t>(
                   1, budget / attention_ranks(settings, model) / settings.block_size) *
               settings.block_size;
    }
    if (!preset.scheduler_rules.rejects_prompts_over_budget && !settings.enable_chunked_prefill) {
      budget = std::max(budget, settings.max_model_len);
    }
    if (preset.budget_covers_seqs) {
      budget = std::min(budget, settings.max_num_seqs * settings.max_model_len);
    }
  }
  if (preset.ranks_share_default_budget && settings.tokens_per_decode() > 1 &&
      !pool.integer("max_num_seqs")) {
    settings.max_num_seqs =
        std::max<std::int64_t>(1, settings.max_num_seqs / attention_ranks(settings, model));
  }
  if (preset.budget_covers_seqs && !pool.integer("max_num_seqs")) {
    settings.max_num_seqs = std::min(settings.max_num_seqs, budget);
  }
}

/// Replaces other spellings with the choices that they stand for.
void resolve_choices(EngineSettings& settings, const Fields& pool) {
  if (settings.all2all_backend == "flashinfer_all2allv") {
    settings.all2all_backend = "flashinfer_nvlink_two_sided";
  }
  std::string& policy = settings.capacity_scheduler_policy;
  std::ranges::transform(policy, policy.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  if (settings.expert_parallel_size > 1 && !pool.has("enable_expert_parallel")) {
    settings.enable_expert_parallel = true;
  }
}

/// The pool's own keys, over these defaults.
EngineSettings given_settings(Node values, const Fields& pool, const EnginePresets& engine,
                              const EnginePreset& preset) {
  for (const Key& key : engine_keys()) {
    const Node* given = pool.node(key.name);
    const bool is_left_to_engine =
        given == nullptr || (key.name == "all2all_backend" && given->text() == "auto") ||
        (key.name == "max_cudagraph_capture_size" && pool.integer(key.name) == 0);
    if (!is_left_to_engine) {
      values.set(key.name, *given);
    }
  }
  Problems already_checked;
  EngineSettings settings = settings_from(Fields(values, engine_keys(), "", already_checked));
  settings.engine = engine.name;
  settings.engine_version = pool.text("scheduler") == "real"
                                ? pool.text("engine_version").value_or(preset.release)
                                : preset.release;
  settings.policy = engine.policy;
  settings.reserves = preset.reserves;
  settings.kv_rules = preset.kv_rules;
  settings.worker_rules = preset.worker_rules;
  settings.scheduler_rules = preset.scheduler_rules;
  resolve_choices(settings, pool);
  return settings;
}

/// The release's defaults, and over them each entry of `pool_defaults` that applies.
Node defaults_for(const Fields& pool, const EnginePresets& engine, const EnginePreset& preset,
                  const MachineSpec& machine, const ModelShape& model,
                  const Speculation& speculation) {
  Node defaults = preset.defaults_on(machine).set("max_model_len", model.max_context_tokens);
  const Node* entries = engine.document.find("pool_defaults");
  if (entries == nullptr) {
    return defaults;
  }
  EngineSettings so_far = given_settings(defaults, pool, engine, preset);
  so_far.speculative = speculation;
  const Node facts = layout_facts(machine, model, so_far);
  for (const Node& entry : entries->children()) {
    if (applies_to(entry, facts)) {
      for (const Node& value : entry.at("defaults").children()) {
        defaults.set(value.key(), value);
      }
    }
  }
  return defaults;
}

/// Where graphs hold only decodes, a preset counts their requests, each of which brings its draft.
void size_default_graphs(EngineSettings& settings, const Fields& pool, const EnginePreset& preset) {
  if (!settings.worker_rules.graphs_hold_prefills &&
      pool.integer("max_cudagraph_capture_size").value_or(0) == 0) {
    const std::int64_t requests = preset.graphs_cover_given_seqs && pool.integer("max_num_seqs")
                                      ? settings.max_num_seqs
                                      : settings.max_cudagraph_capture_size;
    settings.max_cudagraph_capture_size = std::min(requests * settings.tokens_per_decode(),
                                                   static_cast<std::int64_t>(max_context_limit));
  }
}

/// A malformed key was refused already, and its stand-in must not be blamed for more.
bool is_malformed(const Fields& pool, std::string_view key) {
  return pool.has(key) && pool.node(key) == nullptr;
}

void check_lengths(const EngineSettings& settings, const Fields& pool, const EnginePreset& preset,
                   const ModelShape& model) {
  const std::int64_t budget = settings.max_num_batched_tokens;
  if (settings.max_model_len > model.max_context_tokens) {
    pool.refuse("max_model_len",
                fmt::format("is {}, but the model's longest context is {}", settings.max_model_len,
                            model.max_context_tokens),
                fmt::format("Lower it to {} or less.", model.max_context_tokens));
  }
  if (is_malformed(pool, "max_num_batched_tokens") || is_malformed(pool, "max_model_len")) {
    return;
  }
  if (preset.budget_covers_seqs && budget < settings.max_num_seqs) {
    pool.refuse("max_num_seqs",
                fmt::format("is {}, above max_num_batched_tokens ({}), so not all could decode",
                            settings.max_num_seqs, budget),
                fmt::format("Lower it to {}, or raise max_num_batched_tokens to {}.", budget,
                            settings.max_num_seqs));
  }
  if (!preset.scheduler_rules.rejects_prompts_over_budget && !settings.enable_chunked_prefill &&
      budget < settings.max_model_len) {
    pool.refuse("max_num_batched_tokens",
                fmt::format("is {}, below max_model_len ({}), and chunked prefill is off", budget,
                            settings.max_model_len),
                fmt::format("Raise it to {}, lower max_model_len, or set enable_chunked_prefill.",
                            settings.max_model_len));
  }
}

void check_width(std::int64_t width, const Fields& pool, const MachineSpec& machine,
                 const ModelShape& model) {
  const MachineSpec::WidthTable& table = machine.device.driver_and_collective_reserve_bytes;
  std::string usable;
  for (const auto& [each, reserve_bytes] : table) {
    if (splits_evenly(model, each)) {
      usable += fmt::format("{}{}", usable.empty() ? "" : ", ", each);
    }
  }
  const std::string remedy = usable.empty() ? "No width in the machine's spec suits this model."
                                            : fmt::format("Use one of: {}.", usable);
  if (!splits_evenly(model, width)) {
    pool.refuse(
        "tensor_parallel_size",
        fmt::format("is {}, which does not evenly split {} attention heads, {} KV heads "
                    "and every MLP",
                    width, model.default_layer.mixer->heads, model.default_layer.mixer->kv_heads),
        remedy);
  } else if (!table.contains(width)) {
    pool.refuse("tensor_parallel_size",
                fmt::format("is {}, a width for which machine {} has no "
                            "driver_and_collective_reserve_bytes",
                            width, in_quotes(machine.name)),
                remedy + " Or add the width to a copy of the spec.");
  }
}

}  // namespace

EngineSettings resolve_engine_settings(const Fields& pool, const EnginePresets& engine,
                                       const MachineSpec& machine, const ModelShape& model,
                                       Problems& warnings, const Node& draft_shape) {
  const EnginePreset& preset = choose_preset(pool, engine, warnings);
  const Speculation speculation = read_speculation(pool, model, draft_shape);
  EngineSettings settings = given_settings(
      defaults_for(pool, engine, preset, machine, model, speculation), pool, engine, preset);
  settings.speculative = speculation;
  settings.engine_month = resolve_engine_month(pool, engine.name, preset.release);
  if (settings.use_flashinfer_sampler) {
    // Like the later releases' own sampler, it does not sort the logits.
    settings.reserves.sampler_bytes_per_logit =
        std::min(preset.reserves.sampler_bytes_per_logit, 12.0);
  }
  if (preset.has_api_server_per_rank && !pool.integer("api_server_count")) {
    settings.api_server_count = settings.data_parallel_size;
  }
  if (settings.pipeline_parallel_size > 1 && !pool.boolean("async_scheduling").has_value()) {
    settings.async_scheduling = false;
  }
  resolve_types(settings, pool, machine, model);
  size_default_graphs(settings, pool, preset);
  adapt_batch_defaults(settings, pool, preset, model);
  if (settings.gpu_memory_utilization == 0) {
    settings.gpu_memory_utilization = static_memory_fraction(settings, preset, machine, model);
  }
  if (preset.block_holds_state && model.keeps_state() &&
      splits_evenly(model, settings.tensor_parallel_size)) {
    fit_state_in_a_block(settings, model);
  }
  if (model.keeps_state()) {
    resolve_state_caching(settings, pool, warnings);
  }

  check_lengths(settings, pool, preset, model);
  check_layout(settings, pool, machine, model);
  if (!is_malformed(pool, "tensor_parallel_size")) {
    check_width(settings.tensor_parallel_size, pool, machine, model);
  }
  StartupRules(engine.document).check(pool, machine, model, settings, warnings);
  if (settings.num_gpu_blocks_override) {
    warnings.push_back(warning_about(pool, "num_gpu_blocks_override",
                                     "is set, so the KV cache is not checked against GPU memory",
                                     "Remove it to size the cache from memory."));
  }
  return settings;
}

}  // namespace orrery
