#include "lp/router/policy.hpp"

#include <algorithm>

#include "base/indexed_heap.hpp"
#include "base/invariant.hpp"
#include "lp/router/prefix_aware.hpp"
#include "lp/router/recent_map.hpp"
#include "lp/runtime/random.hpp"

namespace orrery {
namespace {

/// Keeps the replicas that are present, in ascending order.
class ListingPolicy : public RouterPolicy {
 public:
  void add(std::uint32_t replica) override { present_.push_back(replica); }
  void remove(std::uint32_t replica) override { present_.erase(present_.begin() + place(replica)); }

 protected:
  std::size_t place(std::uint32_t replica) const {
    return std::ranges::lower_bound(present_, replica) - present_.begin();
  }

  std::vector<std::uint32_t> present_;
};

class RoundRobin : public ListingPolicy {
 public:
  void remove(std::uint32_t replica) override {
    next_ -= place(replica) < next_ ? 1 : 0;
    ListingPolicy::remove(replica);
  }

  std::uint32_t pick(const Request& /*request*/) override {
    next_ = next_ < present_.size() ? next_ : 0;
    return present_[next_++];
  }

 private:
  std::size_t next_ = 0;
};

/// Conversations take the replicas in turn, and each stays with its own while that is present.
class Sticky : public RoundRobin {
 public:
  std::uint32_t pick(const Request& request) override {
    if (request.conversation == 0) {
      return RoundRobin::pick(request);
    }
    std::optional<std::uint32_t>& home = homes_[request.conversation];
    if (!home || !std::ranges::binary_search(present_, *home)) {
      home = RoundRobin::pick(request);
    }
    return *home;
  }

 private:
  RecentMap<std::optional<std::uint32_t>> homes_{router_memory};
};

class AtRandom : public ListingPolicy {
 public:
  void seed(std::uint64_t seed) override { random_ = Random(seed, ""); }
  std::uint32_t pick(const Request& /*request*/) override {
    return present_[below(present_.size())];
  }

 protected:
  std::size_t below(std::size_t bound) { return random_() % bound; }

 private:
  Random random_{0, ""};
};

/// The less loaded of two different replicas; of equals, the first drawn.
class PowerOfTwo : public AtRandom {
 public:
  bool reads_load() const override { return true; }

  void add(std::uint32_t replica) override {
    AtRandom::add(replica);
    outstanding_.push_back(0);
  }

  std::uint32_t pick(const Request& /*request*/) override {
    const std::size_t count = present_.size();
    const std::size_t drawn = below(count);
    const std::uint32_t first = present_[drawn];
    const std::uint32_t second =
        count > 1 ? present_[(drawn + 1 + below(count - 1)) % count] : first;
    const std::uint32_t replica = outstanding_[second] < outstanding_[first] ? second : first;
    ++outstanding_[replica];
    return replica;
  }

  void on_departures(std::uint32_t replica, std::int64_t ended) override {
    outstanding_[replica] -= ended;
  }

 private:
  std::vector<std::int64_t> outstanding_;
};

/// The fewest requests sent and not yet known to have ended; of equals, the first replica.
class LeastOutstanding : public RouterPolicy {
 public:
  bool reads_load() const override { return true; }

  void add(std::uint32_t replica) override {
    outstanding_.push_back(0);
    count(replica, 0);
  }
  void remove(std::uint32_t replica) override { by_load_.erase(replica); }

  std::uint32_t pick(const Request& /*request*/) override {
    const std::uint32_t replica = by_load_.top().item;
    count(replica, 1);
    return replica;
  }

  void on_departures(std::uint32_t replica, std::int64_t ended) override { count(replica, -ended); }

 private:
  void count(std::uint32_t replica, std::int64_t requests) {
    // As one number, a key is compared with no branch.
    by_load_.put(replica, (outstanding_[replica] += requests) << 32 | replica);
  }

  std::vector<std::int64_t> outstanding_;
  IndexedHeap<std::int64_t> by_load_;
};

}  // namespace

std::unique_ptr<RouterPolicy> make_router_policy(std::string_view name) {
  if (name == "round-robin") {
    return std::make_unique<RoundRobin>();
  }
  if (name == "random") {
    return std::make_unique<AtRandom>();
  }
  if (name == "sticky") {
    return std::make_unique<Sticky>();
  }
  if (name == "least-outstanding") {
    return std::make_unique<LeastOutstanding>();
  }
  if (name == "power-of-two") {
    return std::make_unique<PowerOfTwo>();
  }
  if (name == "prefix-aware" || name == "lora-aware") {
    return std::make_unique<PrefixAware>(name == "lora-aware");
  }
  throw InvariantError("there is no router policy " + std::string(name));
}

}  // namespace orrery
