#include "jobs/plan/search/trial_meter.hpp"

#include <algorithm>
#include <utility>

namespace orrery {

TrialMeter::TrialMeter(double span_s, const std::vector<std::optional<Slo>>& slos)
    : span_s_(span_s) {
  for (const std::optional<Slo>& slo : slos) {
    classes_.push_back({slo});
  }
}

void TrialMeter::add(const RequestRecord& record) {
  const Request& request = record.ending.request;
  const double share_of_span = request.sent_at.seconds() / span_s_;
  if (auto& [slo, slices] = classes_.at(request.traffic_class); slo && share_of_span < 1) {
    Slice& slice = slices[static_cast<std::size_t>(share_of_span * slice_count)];
    ++slice.requests;
    slice.met += meets(*slo, record) ? 1 : 0;
  }
  if (!record.ttft) {
    return;
  }
  Time since = request.sent_at;
  bool is_new = true;
  if (request.conversation != 0) {
    const auto entry = last_ending_by_conversation_.try_emplace(request.conversation, since);
    since = std::exchange(entry.first->second, record.ended_at);
    is_new = entry.second;
  }
  stays_s_ += (record.ended_at - since).seconds();
  stays_ += is_new ? 1 : 0;

  const Time wait = *record.ttft;
  waits_by_replica_.resize(std::max<std::size_t>(waits_by_replica_.size(), record.replica + 1));
  ShortestWaits& shortest = waits_by_replica_[record.replica];
  shortest.ever = std::min(shortest.ever, wait);
  if (share_of_span >= 0.8 && share_of_span <= 1) {
    shortest.late = std::min(shortest.late, wait);
  }
}

double TrialMeter::mean_stay_s() const {
  return stays_ > 0 ? stays_s_ / static_cast<double>(stays_) : 0;
}

bool TrialMeter::meets_slo_when_steady() const {
  constexpr double stays_to_fill = 3;
  const double slices_per_stay = mean_stay_s() / span_s_ * slice_count;
  return std::ranges::all_of(classes_, [&](const ClassSlices& each) {
    Slice steady;
    for (std::size_t index = 0; index < slice_count; ++index) {
      if (static_cast<double>(index + 1) > stays_to_fill * slices_per_stay &&
          static_cast<double>(slice_count - index) > slices_per_stay) {
        steady.requests += each.slices[index].requests;
        steady.met += each.slices[index].met;
      }
    }
    return steady.requests == 0 ||
           static_cast<double>(steady.met) / static_cast<double>(steady.requests) >=
               each.slo->attainment;
  });
}

double TrialMeter::backlog_s() const {
  Time worst;
  for (const ShortestWaits& shortest : waits_by_replica_) {
    if (shortest.late.is_finite()) {
      worst = std::max(worst, shortest.late - shortest.ever);
    }
  }
  return worst.seconds();
}

}  // namespace orrery
