#pragma once

#include <map>
#include <set>

#include "base/id_map.hpp"
#include "lp/router/fleet.hpp"

namespace orrery {

/// Passes each request on to the replica that its policy picks, and each handoff to a decode
/// replica. While there is no replica, they wait here for one.
class RouterLp : public Lp {
 public:
  /// It turns requests away while `max_outstanding` are under way.
  explicit RouterLp(Fleet fleet, std::optional<std::int64_t> max_outstanding = {})
      : fleet_(std::move(fleet)), max_outstanding_(max_outstanding) {}

  void start(Context& context) override;
  void on_message(const Message& message, Context& context) override;
  void prefetch_for(LpId sender) const override { fleet_.prefetch(sender); }
  void on_timer(TimerId timer, Context& context) override;
  Inspection inspect(Time settled_until) override;
  Report finish() override { return RouterReport{fleet_.shifts()}; }

 private:
  /// What waits for the same replicas stands in one line.
  struct PlaceInLine {
    bool is_handoff = false;
    std::uint8_t model = 0;
    std::uint64_t arrival = 0;

    auto operator<=>(const PlaceInLine&) const = default;
  };

  /// Where the router last sent a request, and as which attempt. It may be on its way back.
  struct AtReplica {
    Link link;
    AttemptId attempt = 0;
  };
  using Whereabouts = std::variant<PlaceInLine, AtReplica>;

  void admit(const Payload& request, Context& context);
  /// Takes a handoff, or a request that a replica has lost.
  void take_back(const Payload& payload, Context& context);
  void abort(AttemptId attempt, Context& context);
  void on_notice(Notice notice, const Stamp& stamp, Context& context);
  void route(const Payload& payload, Context& context);
  bool send(const Payload& payload, Context& context);
  void hold(Payload payload);
  void end(const Payload& payload, Outcome outcome, Context& context);
  void await_fleet(Context& context);

  Fleet fleet_;
  std::optional<std::int64_t> max_outstanding_;
  std::map<PlaceInLine, Payload> held_;
  std::uint64_t arrivals_ = 0;
  std::int64_t routed_ = 0;

  /// It follows each request to its end only if it may have to end one, and so has this link.
  std::optional<Link> results_;
  /// The requests that clients wait for, by the client's attempt.
  IdMap<Whereabouts> outstanding_;
  /// Replicas that have left the run, to which nothing may be sent.
  std::set<LpId> dismissed_;
};

}  // namespace orrery
