#include "lp/router/dispatcher.hpp"

#include "base/invariant.hpp"

namespace orrery {

std::uint32_t Dispatcher::add(LpId lp, const Network& network) {
  const auto number = static_cast<std::uint32_t>(lps_.size());
  lps_.emplace_back(lp);
  ++size_;
  policy_->add(number);
  policy_->name(number, network.name(lp), network.classes()[network.class_of(lp)].name);
  return number;
}

void Dispatcher::remove(std::uint32_t number) {
  lps_[number].reset();
  --size_;
  policy_->remove(number);
}

void Dispatcher::on_departures(std::uint32_t number, std::int64_t count) {
  if (reads_load_ && lps_[number]) {
    policy_->on_departures(number, count);
  }
}

LpId Dispatcher::pick(const Request& request) {
  const std::uint32_t number = policy_->pick(request);
  if (number >= lps_.size() || !lps_[number]) {
    throw InvariantError("the router's policy picked a replica that is not there");
  }
  return *lps_[number];
}

}  // namespace orrery
