#pragma once

#include <optional>
#include <string>

#include "spec/engine/engine_settings.hpp"
#include "spec/model/model_shape.hpp"

namespace orrery {

/// What a benchmark's result says of the server that it measured.
struct ServedBy {
  /// A Hugging Face id, a path, or any name that the server was given. May be empty.
  std::string model_id;
  /// Empty if unknown.
  std::string engine;
  /// Whether the server itself told its engine and settings. If not, `engine` is only the protocol
  /// that the client spoke, and drafts may have gone unrecorded.
  bool is_self_reported = false;
  bool has_drafts = false;
  /// The mean tokens that a request gained in a step.
  std::optional<double> acceptance_length;
  /// SGLang's own count, which takes in its ranks of attention DP.
  std::optional<std::int64_t> tp_size;
  /// Known only if it is true.
  bool has_split_pools = false;
  /// Whether the prompts had much in common, so that a prefix cache would have served them.
  bool shares_prefixes = false;
};

/// With more of their tokens found in the cache than this, prompts count as sharing prefixes.
constexpr double most_cached_share = 0.1;

/// How a result disagrees with the deployment that it is set beside.
struct Disagreements {
  Problems certain;
  Problems likely;
};

/// `pools` are the settings of the deployment's pools.
Disagreements disagreements_with(const ServedBy& served, const Location& where,
                                 const ModelShape& model, std::span<const EngineSettings> pools);

/// Whether the id tells of another family, generation or size. One that tells nothing does not.
bool names_another_model(std::string_view model_id, const ModelShape& model);

}  // namespace orrery
