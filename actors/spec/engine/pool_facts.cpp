#include "spec/engine/pool_facts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "spec/engine/engine_layout.hpp"
#include "spec/engine/engine_presets.hpp"
#include "spec/engine/engine_types.hpp"
#include "spec/model/gpu_shard.hpp"

namespace orrery {
namespace {

/// The changes of layout that cut no scales, as a remedy.
std::string uncut_layouts(const MachineSpec& machine, const ModelShape& model,
                          const EngineSettings& settings) {
  std::vector<std::int64_t> widths;
  for (const auto& [width, reserve] : machine.device.driver_and_collective_reserve_bytes) {
    EngineSettings changed = settings;
    changed.tensor_parallel_size = width;
    if (splits_evenly(model, width) && shares_experts(model, changed) &&
        !cut_scales(model, changed)) {
      widths.push_back(width);
    }
  }
  EngineSettings whole = settings;
  whole.enable_expert_parallel = true;
  const std::string narrower = fmt::format("a tensor_parallel_size of {}", fmt::join(widths, ", "));
  if (shares_experts(model, whole) && !cut_scales(model, whole)) {
    return "Set enable_expert_parallel, so that each GPU holds whole experts" +
           (widths.empty() ? "." : "; or use " + narrower + ".");
  }
  return "Use " + (widths.empty() ? "fewer GPUs" : narrower) + ".";
}

Node facts_of_types(const ModelShape& model, const EngineSettings& settings) {
  const bool is_stored = settings.quantization == model.quantization;
  const std::string& cache = settings.kv_cache_dtype;
  return Node::map({{"quantization_method", is_stored ? model.quantization_method : ""},
                    {"weight_only", is_stored && model.weight_only},
                    {"quantizes_on_load", quantizes_on_load(settings, model)},
                    {"changes_dtype", settings.dtype != model.dtype},
                    {"kv_cache_converts", cache.ends_with("16") && cache != settings.dtype}});
}

Node facts_of_model(const ModelShape& model, const Speculation& speculation) {
  const std::int64_t drafts = speculation.num_speculative_tokens;
  Node facts =
      Node::map({{"model_type", model.model_type},
                 {"has_experts", model.has_experts()},
                 {"has_dense_mlp", model.dense_layers() > 0},
                 {"has_image_encoder", model.vision_parameters > 0},
                 {"remote_code", model.remote_code},
                 {"mtp_layers", model.mtp_layers},
                 {"draft_method", speculation.method},
                 {"draft_tokens", drafts},
                 {"verified_tokens", drafts + 1},
                 {"drafts_suit_mtp_layers", model.mtp_layers == 0 || drafts < model.mtp_layers ||
                                                drafts % model.mtp_layers == 0}});
  for (const MixerKind& kind : mixer_kinds()) {
    facts.set(fmt::format("has_{}", kind.key.name), model.layers_of_kind(kind.key.name) > 0);
  }
  return facts;
}

Node facts_of_layout(const MachineSpec& machine, const ModelShape& model,
                     const EngineSettings& settings) {
  const std::int64_t ranks = settings.data_parallel_size;
  const std::int64_t group = settings.expert_group_size();
  const std::optional<CutScales> cut = cut_scales(model, settings);
  const double offloading_bytes = settings.kv_offloading_size.value_or(0) * 0x1p30;
  const double gigabytes_each =
      offloading_bytes / 1e9 / static_cast<double>(settings.tensor_parallel_size);
  const double unbudgeted_bytes = static_cast<double>(machine.device.memory.capacity_bytes) *
                                  (1 - settings.gpu_memory_utilization);
  return Node::map(
      {{"spans_nodes", settings.gpus() > machine.device.count_per_node},
       {"expert_group_size", group},
       {"spare_expert_slots", (group - model.experts().count % group) % group},
       {"exchanges_tokens", ranks > 1 && settings.enable_expert_parallel},
       {"cut_part", cut ? cut->part : ""},
       {"cut_scales",
        cut ? fmt::format("{} GPUs leave each {} columns of {}, which is no multiple of the "
                          "checkpoint's {} {} of {}",
                          cut->slices, cut->columns, cut->part, settings.quantization,
                          model.scales.outputs > 1 ? "block" : "group", cut->tile)
            : ""},
       {"uncut_layouts", cut ? uncut_layouts(machine, model, settings) : ""},
       {"seqs_of_all_ranks", settings.max_num_seqs * ranks},
       {"batched_tokens_of_all_ranks", settings.max_num_batched_tokens * ranks},
       {"budget_is_whole_blocks", settings.max_num_batched_tokens % settings.block_size == 0},
       {"threshold_exceeds_context",
        settings.long_prefill_token_threshold > settings.max_model_len},
       {"threshold_cuts_blocks", settings.long_prefill_token_threshold > 0 &&
                                     settings.long_prefill_token_threshold < settings.block_size},
       {"spare_cpu_loras", settings.cpu_loras() - settings.max_loras},
       {"budget_covers_drafts",
        settings.max_num_batched_tokens >= settings.max_num_seqs * settings.tokens_per_decode()},
       {"has_kv_connector", settings.has_kv_connector()},
       {"decode_tokens",
        (settings.max_num_seqs * (settings.speculative.num_speculative_tokens + 1) + 3) / 4 * 4},
       {"override_tokens", settings.num_gpu_blocks_override.value_or(0) * settings.block_size},
       {"unbudgeted_gib", unbudgeted_bytes / 0x1p30},
       {"offloading_bytes", std::llround(offloading_bytes)},
       {"offloading_gb_per_gpu", std::llround(std::ceil(gigabytes_each))}});
}

const Node& fact_named(std::string_view name, const Node& facts, const Location& where) {
  if (const Node* fact = facts.find(name)) {
    return *fact;
  }
  throw InputError(where, in_quotes(name) + " is no fact about a pool",
                   "Restore the engine's file.");
}

bool meets_condition(const Node& fact, const Node& condition) {
  // As a number, release 0.10 would come before 0.9.
  const auto rank = [&](const Node& value) -> std::optional<double> {
    return as_number(fact.key() == "engine_version" ? Node(release_number(value.text())) : value);
  };
  if (condition.is_list()) {
    return std::ranges::any_of(condition.children(),
                               [&](const Node& one) { return meets_condition(fact, one); });
  }
  if (!condition.is_map()) {
    return fact.text() == condition.text();
  }
  return std::ranges::all_of(condition.children(), [&](const Node& term) {
    if (term.key() == "not") {
      return !meets_condition(fact, term);
    }
    return rank(fact) &&
           (term.key() == "from" ? rank(fact) >= rank(term) : rank(fact) < rank(term));
  });
}

}  // namespace

Node layout_facts(const MachineSpec& machine, const ModelShape& model,
                  const EngineSettings& settings) {
  Node facts = to_node(settings).erase("speculative");
  const Node of_model = facts_of_model(model, settings.speculative);
  for (const Node& fact : of_model.children()) {
    facts.set(fact.key(), fact);
  }
  return facts.set("vendor", machine.device.vendor)
      .set("compute_capability", machine.device.compute_capability)
      .set("capacity_gib", static_cast<double>(machine.device.memory.capacity_bytes) / 0x1p30)
      .set("gpus_in_lockstep",
           model.has_experts() ? settings.expert_group_size() : settings.tensor_parallel_size)
      .set("spans_nvlink_domains", settings.gpus() > machine.domain_gpus());
}

Node pool_facts(const MachineSpec& machine, const ModelShape& model,
                const EngineSettings& settings) {
  Node facts = layout_facts(machine, model, settings);
  for (const Node& more :
       {facts_of_types(model, settings), facts_of_layout(machine, model, settings)}) {
    for (const Node& fact : more.children()) {
      facts.set(fact.key(), fact);
    }
  }
  return facts;
}

bool applies_to(const Node& entry, const Node& facts) {
  const Node* when = entry.find("when");
  // Every condition is looked at, so that a misspelt name shows whatever the pool.
  return when == nullptr || std::ranges::count_if(when->children(), [&](const Node& condition) {
                              return !meets_condition(
                                  fact_named(condition.key(), facts, condition.where()), condition);
                            }) == 0;
}

std::string text_with_facts(const Node& entry, std::string_view key, const Node& facts,
                            std::string (*quote)(const std::string&)) {
  std::string text = entry.find(key) != nullptr ? entry.at(key).text() : "";
  for (std::size_t open = text.find('<'); open != std::string::npos; open = text.find('<', open)) {
    const std::size_t length = text.find('>', open) - open + 1;
    const std::string& fact =
        fact_named(text.substr(open + 1, length - 2), facts, entry.where()).text();
    const std::string value = quote != nullptr ? quote(fact) : fact;
    text.replace(open, length, value);
    open += value.size();
  }
  return text;
}

}  // namespace orrery
