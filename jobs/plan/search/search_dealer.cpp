#include "jobs/plan/search/search_dealer.hpp"

namespace orrery {
namespace {

/// How long the first host stays idle before it does the nodes' searches itself.
constexpr std::chrono::seconds idle_patience(3);

}  // namespace

void SearchDealer::begin_batch(std::size_t search_count) {
  findings_.assign(search_count, std::nullopt);
  found_count_ = 0;
  idle_ = {};
  for (std::int64_t index = 0; index < std::ssize(findings_); ++index) {
    waiting_.insert(first_id_ + index);
  }
}

std::vector<SearchDealer::Deal> SearchDealer::deal() {
  std::vector<Deal> deals;
  // One to each host in turn, so that a few searches are spread over the hosts.
  for (std::size_t before = 0; before != waiting_.size();) {
    before = waiting_.size();
    for (HostIndex host = 0; host < hosts_.size() && !waiting_.empty(); ++host) {
      if (hosts_[host].searches.size() < hosts_[host].capacity) {
        const std::int64_t id = waiting_.extract(waiting_.begin()).value();
        hosts_[host].searches.insert(id);
        deals.push_back({host, id, static_cast<std::size_t>(id - first_id_)});
      }
    }
  }
  return deals;
}

void SearchDealer::on_finding(HostIndex host, std::int64_t id, Node finding) {
  idle_ = {};
  if (hosts_.at(host).searches.erase(id) > 0 && is_open(id)) {
    findings_[id - first_id_] = std::move(finding);
    waiting_.erase(id);
    ++found_count_;
    ++hosts_[host].done;
  }
}

void SearchDealer::on_lost(HostIndex host) {
  hosts_.at(host).capacity = 0;
  for (const std::int64_t id : std::exchange(hosts_[host].searches, {})) {
    if (is_open(id) && !hosts_[0].searches.contains(id)) {
      waiting_.insert(id);
    }
  }
}

void SearchDealer::on_tick(WallTime elapsed) {
  const HostLoad& first = hosts_[0];
  idle_ = first.searches.size() < first.capacity ? idle_ + elapsed : WallTime();
  if (idle_ < idle_patience) {
    return;
  }
  // It goes to the first host, which is dealt to first and has room.
  for (std::int64_t id = first_id_; id < first_id_ + std::ssize(findings_) && waiting_.empty();
       ++id) {
    if (is_open(id) && !first.searches.contains(id)) {
      waiting_.insert(id);
    }
  }
}

std::vector<std::optional<Node>> SearchDealer::end_batch() {
  waiting_.clear();
  first_id_ += std::ssize(findings_);
  return std::exchange(findings_, {});
}

bool SearchDealer::is_open(std::int64_t id) const {
  return id >= first_id_ && !findings_.at(id - first_id_);
}

}  // namespace orrery
