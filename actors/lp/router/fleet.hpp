#pragma once

#include <functional>
#include <map>
#include <utility>

#include "base/indexed_heap.hpp"
#include "lp/router/autoscaler.hpp"
#include "lp/router/dispatcher.hpp"
#include "lp/router/rejections.hpp"

namespace orrery {

/// The router's view of the replicas: which of them serve, and for how long each has held its GPUs.
/// It starts and stops those of pools that scale, and deals each outage to its replica.
class Fleet {
 public:
  /// When this timer of the router's fires, it must call `on_rejection_timer`.
  static constexpr TimerId rejection_timer = 2;

  /// A pool that has no profile takes requests, and neither scales nor is lost. `models` has, for
  /// each value of `Request::model`, the `model` of the profiles that serve it.
  Fleet(const std::function<std::unique_ptr<RouterPolicy>()>& make_policy,
        std::shared_ptr<const PoolProfiles> profiles, std::vector<std::size_t> models);

  void start(Context& context);
  void on_notice(Notice notice, const Stamp& stamp, Context& context);
  void prefetch(LpId replica) const {
    if (replica < replicas_.size()) {
      prefetch_object(replicas_[replica]);
    }
  }
  void on_departures(LpId lp, const Departures& departures, Time now);
  /// Must precede each message, with its sender. See `Rejections`.
  void hear_of_rejections(std::optional<LpId> sender, const Context& context);
  void on_rejection_timer(Context& context);
  /// When `advance` next has something to do.
  Time next_event() const;
  void advance(Context& context);

  /// Sends a request or a handoff to a replica and says which. Null if it must wait for one.
  /// The pointer lasts until the next call.
  const Link* send(const Payload& payload, Context& context);
  /// The replicas that take requests or handoffs now.
  std::size_t serving() const;
  /// What a user's policy shows: a list, if several of its objects have replicas. Null for others.
  Node inspect_policies() const;
  /// The replicas that have begun or ceased to serve since the last call.
  std::vector<Readiness> take_changes() { return std::exchange(changes_, {}); }
  const std::vector<Shift>& shifts() const { return shifts_; }

 private:
  enum class State : std::uint8_t { off, starting, serving, draining, lost, leaving };

  struct ScaledPool {
    Autoscaler autoscaler;
    LpId first = 0;
    Time decides_at;
  };
  struct Replica {
    Link link;
    const PoolProfile* profile = nullptr;
    /// Null in a pool of fixed size.
    ScaledPool* scaled = nullptr;
    State state = State::off;
    /// Its dispatcher's, while it serves.
    std::uint32_t number = 0;
    /// Counted only in a pool that scales.
    std::int64_t outstanding = 0;
    bool holds_kv = false;
    /// Its latest, by index into `shifts_`.
    std::optional<std::size_t> shift;
    /// The present or next one is last.
    std::vector<Outage> outages;
  };

  /// The replicas of one model that take requests, or those that take handoffs.
  struct Side {
    Dispatcher dispatcher;
    /// Those that have joined, and have neither left nor been lost for good.
    std::int64_t remaining = 0;
    /// The last of these fails the requests that nobody remains for.
    std::vector<Link> lost_for_good;
  };

  Side& side(std::size_t model, bool only_decodes) {
    return sides_[2 * model + (only_decodes ? 1 : 0)];
  }
  Side& side(const Replica& replica) {
    return side(replica.profile->model, replica.profile->only_decodes);
  }
  /// The replica is in the run from `since` on.
  void enrol(Link link, Time since, Context& context);
  /// Unless the replica that the request names cannot take it.
  const Link* send_to_named(const Request& request, Context& context);
  void pass_on(const Payload& payload, const Replica& replica, Context& context);
  void release(Replica& replica, Context& context);
  void begin_shift(Replica& replica, Time at);
  /// Does nothing if it has ended earlier.
  void end_shift(const Replica& replica, Time at);
  void serve(Replica& replica, const Network& network);
  /// It gets no more requests, and neither starts nor returns.
  void withdraw(Replica& replica, State next);
  void count_requests(Replica& replica, std::int64_t requests, Time now);
  void resize(const ScaledPool& pool, std::int64_t wanted, Time now);
  void stop_if_drained(Replica& replica, Time now);
  static void deal_next_outage(const Replica& replica, Context& context);
  void on_loss(Replica& replica, Time signal_delay, Time now);
  void bring_back(Replica& replica, Context& context);

  std::vector<Side> sides_;
  std::vector<std::size_t> models_;
  std::shared_ptr<const PoolProfiles> profiles_;
  std::map<ClassId, ScaledPool> scaled_pools_;
  /// By LP.
  std::vector<Replica> replicas_;
  /// When a replica that is starting or lost will be ready.
  IndexedHeap<std::pair<Time, LpId>> ready_at_;
  Rejections rejections_{rejection_timer};
  std::vector<Shift> shifts_;
  std::vector<Readiness> changes_;
  /// How late the router hears of a loss or a return.
  Time signal_delay_;
};

}  // namespace orrery
