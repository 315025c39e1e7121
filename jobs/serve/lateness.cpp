#include "jobs/serve/lateness.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace orrery {

void Lateness::count(Seconds late, std::int64_t tokens) {
  counts_[std::ranges::lower_bound(bounds_s, late.count()) - bounds_s.begin()] += tokens;
  sum_ += late * static_cast<double>(tokens);
  worst_ = std::max(worst_, late);
}

Lateness::Seconds Lateness::close_period(Seconds overdue) {
  return last_periods_worst_ = std::max(overdue, std::exchange(worst_, {}));
}

std::string Lateness::metrics() const {
  std::string text = fmt::format(
      "# HELP orrery:lag_seconds The most that it was behind the wall clock, in the last second.\n"
      "# TYPE orrery:lag_seconds gauge\norrery:lag_seconds {}\n"
      "# HELP orrery:token_lateness_seconds From when a token was due until it was written.\n"
      "# TYPE orrery:token_lateness_seconds histogram\n",
      std::max(worst_, last_periods_worst_).count());
  std::int64_t so_far = 0;
  for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
    text += fmt::format("orrery:token_lateness_seconds_bucket{{le=\"{}\"}} {}\n",
                        bucket < bounds_s.size() ? fmt::format("{:#}", bounds_s[bucket]) : "+Inf",
                        so_far += counts_[bucket]);
  }
  return text + fmt::format(
                    "orrery:token_lateness_seconds_count {}\n"
                    "orrery:token_lateness_seconds_sum {}\n",
                    so_far, sum_.count());
}

}  // namespace orrery
