#include "jobs/calibrate/served_by.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <regex>

namespace orrery {
namespace {

/// What a name such as `Qwen3-30B-A3B-FP8` tells.
struct ModelName {
  /// Each family in it, with its generation or 0. A distilled model has two.
  std::map<std::string, char> generation_by_family;
  /// Every reading of its size, in billions of parameters. `8x7B` counts as 56.
  std::vector<double> billions;
};

/// The last part of an id or a path, or the model's own folder in a Hugging Face cache.
std::string bare_name(std::string_view id) {
  if (const std::size_t snapshots = id.rfind("/snapshots/"); snapshots != std::string_view::npos) {
    id = id.substr(0, snapshots);
    id.remove_prefix(id.rfind("--") == std::string_view::npos ? 0 : id.rfind("--") + 2);
  }
  id = id.substr(0, id.find_last_not_of('/') + 1);
  constexpr std::size_t longest_name = 200;
  std::string name(id.substr(id.rfind('/') + 1, longest_name));
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name;
}

ModelName read_model_name(std::string_view id) {
  static const std::regex family(
      R"((?:^|[^a-z])(llama|qwen|mistral|mixtral|deepseek|gpt[-_]?oss|kimi|minimax|gemma|phi|glm))"
      R"((?![a-z]{2})(?:[-_]?[vkmr]?(\d)(?!\d|[.p]?\d*[bmx]))?)");
  static const std::regex size(
      R"((?:^|[^a-z\d.])(?:(\d)x)?(\d{1,4})(?:([._p])(\d{1,2}))?b(?![a-z\d]))");
  const std::string text = bare_name(id);
  ModelName name;
  for (std::sregex_iterator it(text.begin(), text.end(), family), end; it != end; ++it) {
    std::string word = it->str(1);
    std::erase_if(word, [](char c) { return c == '-' || c == '_'; });
    name.generation_by_family[word] = it->str(2)[0];
  }
  // DeepSeek's R1 has the shape of its V3.
  if (name.generation_by_family.contains("deepseek") &&
      name.generation_by_family["deepseek"] == '1') {
    name.generation_by_family["deepseek"] = '3';
  }
  for (std::sregex_iterator it(text.begin(), text.end(), size), end; it != end; ++it) {
    const double experts = (*it)[1].matched ? std::stod(it->str(1)) : 1;
    name.billions.push_back(experts * std::stod(it->str(2) + "." + it->str(4)));
    if (it->str(3) == "_") {
      name.billions.push_back(std::stod(it->str(4)));  // As in `llama_3_8b`.
    }
  }
  return name;
}

/// Near enough to tell one size of a family from the next. `experts` are those counted in a layer.
double rough_billions(const ModelShape& model, std::int64_t experts) {
  const Mixer& attention = *model.default_layer.mixer;
  std::int64_t width =
      (model.tied_embeddings ? 1 : 2) * model.vocab_size +
      2 * model.layers * (attention.heads + attention.kv_heads) * attention.head_dim;
  for (const LayerGroup& group : model.groups) {
    width += group.size() * (model.gated_mlp ? 3 : 2) *
             (group.mlp.intermediate_size + experts * group.mlp.experts.intermediate_size);
  }
  return static_cast<double>(width) * static_cast<double>(model.hidden_size) / 1e9;
}

bool differs_in_size(const ModelName& given, const ModelName& own, const ModelShape& model) {
  const auto suits = [&](double billions) {
    const auto is_near = [&](std::int64_t experts) {
      return std::abs(std::log(billions / rough_billions(model, experts))) < std::log(1.35);
    };
    return own.billions.empty() ? is_near(model.experts().count) || is_near(model.experts().active)
                                : std::ranges::count(own.billions, billions) > 0;
  };
  return !given.billions.empty() && std::ranges::none_of(given.billions, suits);
}

bool differs_in_family(const ModelName& given, const ModelName& own) {
  // A bare word such as `llama` may be only what the server's clients call it.
  bool is_specific = !given.billions.empty();
  for (const auto& [family, generation] : given.generation_by_family) {
    if (const auto same = own.generation_by_family.find(family);
        same != own.generation_by_family.end()) {
      return generation != 0 && same->second != 0 && generation != same->second;
    }
    is_specific = is_specific || generation != 0;
  }
  return is_specific && !given.generation_by_family.empty() && !own.generation_by_family.empty();
}

void compare_drafts(const ServedBy& served, const Location& where,
                    std::span<const EngineSettings> pools, Disagreements& found) {
  const auto drafting = std::ranges::find_if(pools, [](const EngineSettings& pool) {
    return pool.speculative.num_speculative_tokens > 0;
  });
  if (served.has_drafts && drafting == pools.end()) {
    found.certain.push_back(
        {where, "the run reports draft tokens, but the topology has no speculative decoding",
         fmt::format(
             "Add --speculative '{{num_speculative_tokens: N, acceptance_length: {}}}'.",
             served.acceptance_length ? fmt::format("{:.2f}", *served.acceptance_length) : "L")});
  } else if (!served.has_drafts && drafting != pools.end()) {
    (served.is_self_reported ? found.certain : found.likely)
        .push_back({where,
                    "the topology has speculative decoding, but the run reports no draft tokens",
                    "Remove 'speculative', unless the benchmark did not record them."});
  } else if (served.has_drafts && served.acceptance_length &&
             std::abs(drafting->speculative.acceptance_length / *served.acceptance_length - 1) >
                 0.1) {
    found.likely.push_back(
        {where,
         fmt::format("the run's drafts gained {:.2f} tokens a step, but the topology's gain {:g}",
                     *served.acceptance_length, drafting->speculative.acceptance_length),
         "Set speculative.acceptance_length to the run's."});
  }
}

void compare_layout(const ServedBy& served, const Location& where,
                    std::span<const EngineSettings> pools, Disagreements& found) {
  if (served.has_split_pools && pools.front().role == PoolRole::both) {
    found.certain.push_back({where,
                             "the run is of prefill and decode pools, but the topology is not",
                             "Give it a pool with 'role: prefill' and one with 'role: decode'."});
  }
  if (served.tp_size && std::ranges::none_of(pools, [&](const EngineSettings& pool) {
        return pool.tensor_parallel_size == served.tp_size ||
               pool.expert_group_size() == served.tp_size;
      })) {
    found.likely.push_back(
        {where, fmt::format("the server's tp_size was {}, which no pool has", *served.tp_size),
         "Give its width with --tensor-parallel-size."});
  }
  if (served.shares_prefixes &&
      std::ranges::any_of(pools, &EngineSettings::enable_prefix_caching)) {
    found.certain.push_back(
        {where, "the run's prompts share prefixes, and its file does not say which",
         "Give runs of single, unrelated prompts. If the server had no prefix cache, add "
         "--no-enable-prefix-caching."});
  }
}

}  // namespace

bool names_another_model(std::string_view model_id, const ModelShape& model) {
  const ModelName given = read_model_name(model_id);
  const ModelName own = read_model_name(model.name);
  return differs_in_size(given, own, model) || differs_in_family(given, own);
}

Disagreements disagreements_with(const ServedBy& served, const Location& where,
                                 const ModelShape& model, std::span<const EngineSettings> pools) {
  Disagreements found;
  if (names_another_model(served.model_id, model)) {
    found.certain.push_back(
        {where,
         fmt::format("the run is of another model: {}, where the topology has {}",
                     in_quotes(served.model_id), in_quotes(model.name)),
         "Give that model with --model. If the name misleads, correct it in the file."});
  }
  if (!served.engine.empty() &&
      std::ranges::count(pools, served.engine, &EngineSettings::engine) == 0) {
    (served.is_self_reported ? found.certain : found.likely)
        .push_back({where,
                    fmt::format("the run {} another engine: {}, where the topology has {}",
                                served.is_self_reported ? "is of" : "names as its backend",
                                in_quotes(served.engine), in_quotes(pools.front().engine)),
                    "Give the server's engine with --engine."});
  }
  compare_drafts(served, where, pools, found);
  compare_layout(served, where, pools, found);
  return found;
}

}  // namespace orrery
