#pragma once

// How sure a result is. Runs and plans share these.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace orrery::sdk {

struct Range {
  double low = 0;
  double high = 0;
};

/// Where four real runs in five would fall. A figure that the result lacks has no range.
struct ExpectedRange {
  std::optional<Range> mean_tpot_ms{};
  std::optional<Range> mean_ttft_ms{};
  std::optional<Range> output_throughput{};
};

/// What tells whether two runs are alike. The ranges of one run are points.
struct RunTraits {
  std::string model{};
  std::string model_type{};
  std::int64_t parameters = 0;
  std::string machine{};
  std::string engine{};
  /// tp, tp-ep, attention-dp or pipeline. In split pools, this and the rest are the decode pool's.
  std::string layout{};
  bool split_pools = false;
  bool drafts = false;
  /// What else shapes its steps, such as `fp8 weights`. Sorted.
  std::vector<std::string> mechanisms{};
  /// These two are for one replica.
  Range gpus{};
  Range concurrency{};
  /// Means over a run's requests.
  Range input_tokens{};
  Range output_tokens{};
};

/// From the surest to the least sure.
enum class EvidenceLevel : std::uint8_t { measured, similar, extrapolated };

struct Evidence {
  EvidenceLevel level = EvidenceLevel::extrapolated;
  /// The closest measured runs, and how the question differs from them, in words.
  std::string nearest{};
  /// Settings that were given but not modelled.
  std::vector<std::string> unmodelled{};
  /// What was looked up among the measured runs.
  RunTraits traits{};
};

}  // namespace orrery::sdk
