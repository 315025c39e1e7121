#include "cluster/launch/launch_terms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cluster/launch/flag_table.hpp"
#include "spec/engine/engine_presets.hpp"
#include "spec/engine/engine_types.hpp"
#include "spec/engine/pool_facts.hpp"
#include "spec/registry.hpp"
#include "spec/stack/engine_month.hpp"

namespace orrery {
namespace {

/// With it, 1 to 3 draft tokens gain 1.75, 2.31 and 2.73: near the medians of published MTP runs.
constexpr double assumed_acceptance_rate = 0.75;

constexpr LaunchTerm count_term(std::string_view name, std::string_view pool_key, double most) {
  return {{.name = name, .type = Key::Type::integer, .min = 1, .max = most, .takes_suffix = true},
          pool_key};
}

constexpr auto launch_terms = std::to_array<LaunchTerm>({
    {{"model", Key::Type::text}, "model"},
    count_term("expert_group_size", "tensor_parallel_size", 0x1p20),
    // Ranks within the group of GPUs; and copies of that group, behind the server's own router.
    count_term("attention_ranks", "data_parallel_size", 1024),
    count_term("server_ranks", "data_parallel_size", 1024),
    count_term("expert_sets", "expert_parallel_size", 0x1p20),
    count_term("expert_slices", "expert_parallel_size", 0x1p20),
    count_term("expert_slots", "num_redundant_experts", 0x1p20),
    count_term("seqs_of_all_ranks", "max_num_seqs", 0x1p30),
    count_term("batched_tokens_of_all_ranks", "max_num_batched_tokens", 0x1p40),
    count_term("graph_seqs", "max_cudagraph_capture_size", 0x1p20),
    count_term("offloading_bytes", "kv_offloading_size", 0x1p50),
    count_term("offloading_bytes_per_gpu", "kv_offloading_size", 0x1p50),
    count_term("offloading_gb_per_gpu", "kv_offloading_size", 0x1p20),
    count_term("draft_tokens", "speculative", 128),
    count_term("verified_tokens", "speculative", 1024),
    {{.name = "delay_steps", .type = Key::Type::integer, .max = 0x1p20}, "prefill_delay_steps"},
    {{.name = "rank_wait_steps", .type = Key::Type::integer, .max = 0x1p20}, "batch_wait_steps"},
    {{"draft_method", Key::Type::text}, "speculative"},
    {{"draft_model", Key::Type::text}, "speculative"},
    {{.name = "acceptance_length", .type = Key::Type::number, .min = 1}, "speculative"},
});

/// Gives a key its value from a term, unless the line has the key itself.
class KeyMaker {
 public:
  KeyMaker(const Node& facts, const Node& beside, const ModelShape* model,
           std::vector<std::string>& unmodelled)
      : facts_(facts), beside_(beside), model_(model), unmodelled_(unmodelled) {}

  Node keys() {
    for (const Key& key : engine_keys()) {
      if (const Node* value = facts_.find(key.name)) {
        keys_.set(key.name, *value);
      }
    }
    add_layout();
    add_experts();
    add_drafts();
    add_cpu_tier();
    if (has("quantizes_on_load") && model_ != nullptr && model_->quantization.empty()) {
      add("quantization", "fp8");
    }
    if (has("moves_kv") && !is_given("role")) {
      assume(
          "the server runs whole requests, as neither the line nor the key role gives it a phase");
    }
    if (has("keeps_every_token") && !is_given("role") && !is_given("kv_offloading_size")) {
      assume("window layers free their KV blocks, although the line turns that off");
    }
    if (has("delays_prefill")) {
      add("prefill_delay_steps", count("delay_steps"));
      if (has("rank_wait_steps")) {
        add("batch_wait_steps", count("rank_wait_steps"));
      }
    }
    return keys_;
  }

 private:
  bool has(std::string_view term) const {
    return facts_.find(term) != nullptr && facts_.at(term).text() != "false";
  }
  std::int64_t count(std::string_view term, std::int64_t otherwise = 1) const {
    return has(term) ? as_integer(facts_.at(term)).value_or(otherwise) : otherwise;
  }
  bool is_given(std::string_view key) const {
    return keys_.find(key) != nullptr || beside_.find(key) != nullptr;
  }
  bool has_experts() const { return model_ == nullptr || model_->has_experts(); }
  void add(std::string_view key, const Node& value) {
    if (keys_.find(key) == nullptr) {
      keys_.set(key, value);
    }
  }
  void assume(const std::string& text) {
    unmodelled_.push_back(std::string(assumption_mark) + text);
  }

  void add_layout() {
    const std::int64_t group = count("expert_group_size");
    const std::int64_t copies = has("dp_attention") ? 1 : count("server_ranks");
    const std::int64_t ranks = has("rank_per_gpu")   ? group
                               : has("dp_attention") ? count("server_ranks")
                                                     : count("attention_ranks");
    if (has("expert_group_size")) {
      if (group % ranks != 0) {
        throw InputError(
            facts_.at("expert_group_size").where(),
            fmt::format("the launch line cannot divide {} GPUs among {} attention ranks", group,
                        ranks),
            "Make the tensor-parallel size a multiple of the data-parallel size.");
      }
      width_ = group / ranks;
      add("tensor_parallel_size", width_);
    } else {
      if (has("rank_per_gpu") && is_given("tensor_parallel_size") &&
          !is_given("data_parallel_size")) {
        assume(
            "there is one attention rank, as neither the line nor data_parallel_size counts them");
      }
      if (!has("rank_per_gpu") && ranks > 1 && is_given("tensor_parallel_size")) {
        assume("tensor_parallel_size is the width of one attention rank, and not of all of them");
      }
      width_ = count("tensor_parallel_size");
    }
    // Copies of a model with experts share none of them, as the ranks of a replica would.
    if (copies > 1 && has_experts()) {
      add("replicas", copies);
    }
    const std::int64_t all = ranks * count("data_parallel_size") * (has_experts() ? 1 : copies);
    if (all > 1) {
      keys_.set("data_parallel_size", all);
    }
    for (const auto& [term, key] : {std::pair("seqs_of_all_ranks", "max_num_seqs"),
                                    {"batched_tokens_of_all_ranks", "max_num_batched_tokens"}}) {
      if (has(term)) {
        add(key, std::max<std::int64_t>(1, count(term) / ranks));
      }
    }
    // A limit that the token budget never reaches is none.
    if (const Node* budget = keys_.find("max_num_batched_tokens");
        budget != nullptr && count("max_prefill_tokens", 0) >= as_integer(*budget)) {
      keys_.erase("max_prefill_tokens");
    }
  }

  void add_experts() {
    const std::int64_t group = count("expert_group_size");
    const std::int64_t sets = has("exchange_takes_group") ? group
                              : has("expert_slices")
                                  ? count("expert_sets", group / count("expert_slices"))
                                  : count("expert_sets");
    if (sets > 1 && has_experts()) {
      add("enable_expert_parallel", true);
      if (sets != group) {
        add("expert_parallel_size", sets);
      }
    }
    if (has("expert_slots") && model_ != nullptr) {
      add("num_redundant_experts", count("expert_slots") - model_->experts().count);
    }
    const std::string exchange = text_at(keys_, "all2all_backend");
    if (has("exchange_mode") && (exchange == "deepep_auto" || exchange == "mori")) {
      keys_.set("all2all_backend",
                exchange.substr(0, exchange.find('_')) + "_" + text_at(facts_, "exchange_mode"));
    }
  }

  void add_drafts() {
    std::int64_t tokens = 0;
    if (has("draft_method") || (has("draft_tokens") && has("drafts_need_no_method"))) {
      tokens =
          count("draft_tokens", count("verified_tokens", count("default_draft_tokens") + 1) - 1);
      Node drafts = Node::map({{"num_speculative_tokens", tokens}});
      add_drafter(drafts);
      add_acceptance(drafts, tokens);
      keys_.set("speculative", drafts);
    }
    if (has("graph_seqs")) {
      add("max_cudagraph_capture_size", count("graph_seqs") * (tokens + 1));
    }
  }

  void add_drafter(Node& drafts) {
    const std::string method = text_at(facts_, "draft_method");
    const std::string name = flag_name(text_at(facts_, "draft_model"));
    // An MTP layer may also be published apart from its model, or be named by the model's own name.
    const bool is_own_layer = name.empty() || name == flag_name(text_at(facts_, "model")) ||
                              fits_pattern(name, "*nextn*") || fits_pattern(name, "*mtp*");
    const bool is_head =
        std::ranges::any_of(words_in("*eagle* *speculator* *assistant"),
                            [&](const auto& kind) { return fits_pattern(name, kind); });
    if (!method.empty() && method != "layer") {
      drafts.set("method", method);
    }
    if (method == "mtp" || (is_own_layer && (name.empty() || method != "draft_model"))) {
      return;
    }
    if (has("drafter_is_known") || method == "draft_model" || (method.empty() && !is_head)) {
      drafts.set("model", text_at(facts_, "draft_model"));
    } else {
      drafts.set("method", method == "eagle3" ? method : "eagle");
      assume(
          "the drafter is like one layer of the model, as speculative.model names no config.json");
    }
  }

  void add_acceptance(Node& drafts, std::int64_t tokens) {
    const Node* given = beside_.find("speculative");
    if (has("acceptance_length")) {
      drafts.set("acceptance_length", facts_.at("acceptance_length"));
    } else if (given == nullptr || given->find("acceptance_length") == nullptr) {
      if (given != nullptr && given->find("num_speculative_tokens") != nullptr) {
        tokens = std::min<std::int64_t>(
            128, as_integer(given->at("num_speculative_tokens")).value_or(1));
      }
      double length = 1;
      for (std::int64_t token = 0; token < tokens; ++token) {
        length = 1 + assumed_acceptance_rate * length;
      }
      length = std::round(length * 100) / 100;
      drafts.set("acceptance_length", length);
      assume(
          fmt::format("speculative.acceptance_length is {}, as if each draft token in turn had "
                      "a {}% chance",
                      length, 100 * assumed_acceptance_rate));
    }
  }

  void add_cpu_tier() {
    const double bytes = static_cast<double>(count("offloading_bytes", 0)) +
                         static_cast<double>(width_) *
                             (static_cast<double>(count("offloading_bytes_per_gpu", 0)) +
                              1e9 * static_cast<double>(count("offloading_gb_per_gpu", 0)));
    if (bytes > 0 && (has("has_cpu_tier") || !has("offloading_gb_per_gpu"))) {
      add("kv_offloading_size", bytes / 0x1p30);
    } else if (has("has_cpu_tier") && !is_given("kv_offloading_size")) {
      assume(
          "there is no CPU tier, as neither the line nor kv_offloading_size gives its size in "
          "bytes");
    }
  }

  const Node& facts_;
  const Node& beside_;
  const ModelShape* model_;
  std::vector<std::string>& unmodelled_;
  Node keys_ = Node::map();
  /// The GPUs of one rank.
  std::int64_t width_ = 1;
};

}  // namespace

LaunchTerm launch_term(std::string_view name) {
  const auto named = [&](const Key& key) { return key.name == name; };
  if (const auto* term = std::ranges::find_if(launch_terms, named, &LaunchTerm::key);
      term != launch_terms.end()) {
    return *term;
  }
  if (const auto key = std::ranges::find_if(engine_keys(), named); key != engine_keys().end()) {
    return {*key, key->name};
  }
  throw InputError({}, in_quotes(name) + " is no term of a flag table",
                   "Restore the engine's table.");
}

Node pool_keys_from(const Node& facts, const Node& beside, const ModelShape* model,
                    std::vector<std::string>& unmodelled) {
  return KeyMaker(facts, beside, model, unmodelled).keys();
}

Node launch_facts_of(const MachineSpec& machine, const ModelShape& model,
                     const EngineSettings& settings) {
  const Speculation& drafts = settings.speculative;
  const std::int64_t ranks = settings.data_parallel_size;
  const std::int64_t verified = drafts.num_speculative_tokens + 1;
  const double offloading_bytes = settings.kv_offloading_size.value_or(0) * 0x1p30;
  const std::int64_t graph_seqs = (settings.max_cudagraph_capture_size + verified - 1) / verified;
  std::string graph_sizes = "[";
  for (std::int64_t size = 1; size < graph_seqs;
       size += std::min<std::int64_t>(size, std::max<std::int64_t>(16, size / 8))) {
    graph_sizes += fmt::format("{},", size);
  }
  Problems none;
  const Fields no_keys({}, engine_keys(), "", none);
  Node facts = pool_facts(machine, model, settings);
  return facts
      .set("is_default_release",
           settings.engine_version == shipped_engine(settings.engine).default_release)
      .set("is_usual_month", settings.engine_month == resolve_engine_month(no_keys, settings.engine,
                                                                           settings.engine_version))
      .set("delay_steps", settings.prefill_delay_steps)
      .set("rank_wait_steps", settings.batch_wait_steps)
      .set("attention_ranks", ranks)
      .set("server_ranks", ranks)
      .set("rank_per_gpu", ranks > 1 && settings.tensor_parallel_size == 1)
      .set("expert_sets", settings.expert_parallel_width())
      .set("expert_slots", model.experts().count + settings.num_redundant_experts)
      .set("graph_seqs", graph_seqs)
      .set("graph_sizes", fmt::format("{}{}]", graph_sizes, graph_seqs))
      .set("offloading_bytes_per_gpu",
           std::llround(offloading_bytes / static_cast<double>(settings.tensor_parallel_size)))
      .set("drafter_name", drafts.shape && drafts.model.empty() ? drafts.shape->name : "")
      .set("draft_model", drafts.model)
      .set("acceptance_length", drafts.acceptance_length)
      .set("needs_other_weights",
           settings.quantization != model.quantization && !quantizes_on_load(settings, model));
}

}  // namespace orrery
