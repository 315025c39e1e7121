#include "lp/router/dispatcher.hpp"

#include <algorithm>
#include <string>

#include "base/invariant.hpp"

namespace orrery {

std::uint32_t Dispatcher::add(LpId lp, const PoolProfile& profile, const Network& network) {
  const auto first = static_cast<std::uint32_t>(targets_.size());
  ++size_;
  for (std::uint16_t rank = 0; rank < std::max<std::uint16_t>(1, profile.ranks); ++rank) {
    const bool is_rank = profile.ranks > 0;
    targets_.emplace_back(Target{lp, is_rank ? std::optional(rank) : std::nullopt});
    policy_->add(first + rank);
    policy_->name(first + rank, network.name(lp) + (is_rank ? ".rank-" + std::to_string(rank) : ""),
                  network.classes()[network.class_of(lp)].name);
    policy_->set_adapter_slots(first + rank, profile.adapter_slots);
  }
  return first;
}

void Dispatcher::remove(std::uint32_t number) {
  --size_;
  do {
    targets_[number].reset();
    policy_->remove(number);
  } while (++number < targets_.size() && targets_[number] && targets_[number]->rank > 0);
}

void Dispatcher::on_departures(std::uint32_t number, std::int64_t count) {
  if (reads_load_ && targets_[number]) {
    policy_->on_departures(number, count);
  }
}

void Dispatcher::on_report(std::uint32_t number, const Departures& report) {
  if (!reads_reports_) {
    return;
  }
  do {
    policy_->on_report(number, report);
  } while (++number < targets_.size() && targets_[number] && targets_[number]->rank > 0);
}

Dispatcher::Target Dispatcher::pick(const Request& request) {
  const std::uint32_t number = policy_->pick(request);
  if (number >= targets_.size() || !targets_[number]) {
    throw InvariantError("the router's policy picked a replica that is not there");
  }
  return *targets_[number];
}

}  // namespace orrery
