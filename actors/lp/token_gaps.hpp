#pragma once

#include <map>
#include <vector>

#include "lp/distribution.hpp"
#include "lp/message.hpp"

namespace orrery {

/// Requests whose gaps between tokens are counted together: those of a class, or of the warm-up.
/// Traffic that has neither is all in cohort 0, and pays nothing for the others.
using Cohort = std::size_t;
constexpr Cohort warmup_cohort = 1;

constexpr Cohort cohort_of_class(std::size_t traffic_class) {
  return traffic_class == 0 ? 0 : traffic_class + 1;
}
inline Cohort cohort_of(const Request& request) {
  return request.is_warmup ? warmup_cohort : cohort_of_class(request.traffic_class);
}

/// How many of some requests each cohort has, but for cohort 0, which has the rest.
class CohortCounts {
 public:
  void add(const Request& request, std::int64_t more) {
    if (const Cohort cohort = cohort_of(request); cohort > 0) {
      counts_.resize(std::max(counts_.size(), cohort));
      counts_[cohort - 1] += more;
    }
  }

  /// Whether no request of another cohort was ever counted.
  bool is_plain() const { return counts_.empty(); }

  /// Calls `visit(cohort, count)` for each that has some, of `all` requests.
  template <class Visit>
  void for_each(std::int64_t all, const Visit& visit) const {
    for (std::size_t index = 0; index < counts_.size(); ++index) {
      if (counts_[index] > 0) {
        all -= counts_[index];
        visit(index + 1, static_cast<std::uint64_t>(counts_[index]));
      }
    }
    if (all > 0) {
      visit(0, static_cast<std::uint64_t>(all));
    }
  }

 private:
  std::vector<std::int64_t> counts_;
};

/// The gaps between the tokens of a request, by cohort.
struct TokenGaps {
  Distribution first;
  std::map<Cohort, Distribution> others;

  Distribution& of(Cohort cohort) { return cohort == 0 ? first : others[cohort]; }
  void add(const Request& request, Time gap) { of(cohort_of(request)).add(gap); }
  void merge(const TokenGaps& other) {
    first.merge(other.first);
    for (const auto& [cohort, gaps] : other.others) {
      others[cohort].merge(gaps);
    }
  }
  /// Of every class.
  Distribution measured() const {
    Distribution all = first;
    for (const auto& [cohort, gaps] : others) {
      if (cohort != warmup_cohort) {
        all.merge(gaps);
      }
    }
    return all;
  }
};

}  // namespace orrery
