#pragma once

#include "lp/traffic/conversation_player.hpp"
#include "lp/traffic/traffic.hpp"

namespace orrery {

/// Decides when each request of one source is sent, and makes it one of its class. A request is
/// sent at its time or, at the concurrency limit, when another ends. A turn of a conversation also
/// waits for those before it.
class SourcePlayer {
 public:
  /// Its request's id is a ticket for `on_ended`.
  struct Due {
    Request request;
    ClientPatience patience;
    /// The replica that its row names, or null.
    const TraceName* replica = nullptr;
  };

  /// `traffic` must outlive it. `random` is that of the traffic's LP.
  SourcePlayer(const Traffic& traffic, std::size_t index, Random random);

  /// The next request to send now, if there is one.
  std::optional<Due> take_due(Time now);
  void on_ended(std::uint64_t ticket, Time now);
  /// When to call `take_due` again if no request ends before; infinity for never.
  Time next_due(Time now) const;
  /// Once nothing more will be sent: adds the requests that were due but still waited for the cap
  /// on concurrency to the counts of their classes.
  void count_never_sent(std::span<std::int64_t> by_class);

 private:
  void put_in_class(Due& due, const Labels& row, Time now) const;

  const Traffic* traffic_;
  const TrafficSource* source_;
  std::size_t index_;
  /// Sets its prompts and its draws of adapters apart from those of other sources.
  std::uint64_t salt_;
  /// Whether the cap on concurrency can hold a request past a time of its own.
  bool can_hold_back_;
  Time last_chance_;
  /// Either conversations, or requests that stand alone.
  std::optional<ConversationPlayer> conversations_;
  std::unique_ptr<Workload> workload_;
  std::optional<Demand> next_;
  std::uint64_t sent_ = 0;
  std::int64_t in_flight_ = 0;
};

}  // namespace orrery
