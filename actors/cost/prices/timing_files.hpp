#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/problem.hpp"

namespace orrery {

/// The kinds of file that hold timings: LLMServingSim's, aiconfigurator's, and a step log.
enum class TimingKind {
  profile_dense,
  profile_per_sequence,
  profile_attention,
  profile_experts,
  kernel_gemm,
  kernel_attention,
  kernel_all_reduce,
  kernel_experts,
  step_log,
};

/// One row of such a file. timing_files.cpp gives the columns of each kind, in order.
struct Timing {
  TimingKind kind{};
  /// Its columns of text, in lower case, with a space between them.
  std::string label;
  std::array<std::int64_t, 8> counts{};
  double seconds = 0;
};

/// The InputError for a file whose header is that of no kind.
class UnknownTimings : public InputError {
 public:
  using InputError::InputError;
};

/// Every row of a CSV file, whose kind is told from its header. Throws InputError.
std::vector<Timing> read_timings(const std::string& text, const std::string& file);

}  // namespace orrery
