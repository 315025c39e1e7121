#pragma once

#include <array>
#include <map>

#include "base/indexed_heap.hpp"
#include "lp/router/autoscaler.hpp"
#include "lp/router/dispatcher.hpp"

namespace orrery {

/// The router's view of the replicas: which of them serve, and for how long each has held its GPUs.
/// It starts and stops those of pools that scale, and deals each outage to its replica.
class Fleet {
 public:
  /// `lifecycles` has every pool that is there from the start, by name.
  Fleet(std::unique_ptr<RouterPolicy> policy, std::unique_ptr<RouterPolicy> decode_policy,
        std::map<std::string, Lifecycle> lifecycles);

  void start(Context& context);
  void on_notice(Notice notice, const Stamp& stamp, Context& context);
  void on_departures(LpId lp, std::int64_t count, Time now);
  /// When `advance` next has something to do.
  Time next_event() const;
  void advance(Context& context);

  /// Sends a request or a handoff to a replica, unless it must wait for one.
  bool send(const Payload& payload, Context& context);
  Dispatcher& dispatcher(bool only_decodes) { return dispatchers_[only_decodes ? 1 : 0]; }
  const std::vector<Shift>& shifts() const { return shifts_; }

 private:
  enum class State : std::uint8_t { off, starting, serving, draining, lost };

  struct ScaledPool {
    Autoscaler autoscaler;
    LpId first = 0;
    Time decides_at;
  };
  struct Replica {
    Link link;
    bool only_decodes = false;
    /// Null in a pool of fixed size.
    ScaledPool* scaled = nullptr;
    State state = State::off;
    /// Its dispatcher's, while it serves.
    std::uint32_t number = 0;
    /// Counted only in a pool that scales.
    std::int64_t outstanding = 0;
    /// The latest, by index.
    std::size_t shift = 0;
    /// The present or next one is last.
    std::vector<Outage> outages;
  };

  Replica& enrol(Link link, const Network& network);
  void start_pool(ClassId pool, ChannelId requests, Context& context);
  void begin_shift(Replica& replica, Time at);
  void serve(Replica& replica, const Network& network);
  /// It gets no more requests, and neither starts nor returns.
  void withdraw(Replica& replica, State next);
  void count_requests(Replica& replica, std::int64_t requests, Time now);
  void resize(const ScaledPool& pool, std::int64_t wanted, Time now);
  void stop_if_drained(Replica& replica, Time now);
  static void deal_next_outage(const Replica& replica, Context& context);
  void on_loss(Replica& replica, Time signal_delay, Time now);
  void bring_back(Replica& replica, Context& context);

  std::array<Dispatcher, 2> dispatchers_;
  std::map<std::string, Lifecycle> lifecycles_;
  std::map<ClassId, ScaledPool> scaled_pools_;
  /// By LP.
  std::vector<Replica> replicas_;
  /// When a replica that is starting or lost will be ready.
  IndexedHeap<std::pair<Time, LpId>> ready_at_;
  std::vector<Shift> shifts_;
  /// Of the news of a loss or a return.
  Time signal_delay_;
  /// Replicas that have joined, and have neither left nor been lost for good.
  std::int64_t remaining_ = 0;
  /// One that was lost for good. It fails the requests that nobody remains for.
  std::optional<Link> last_resort_;
};

}  // namespace orrery
