#pragma once

#include "lp/traffic/clients.hpp"
#include "lp/traffic/source_player.hpp"

namespace orrery {

/// Has the clients send the requests of every source as they fall due.
class TrafficLp : public Lp {
 public:
  explicit TrafficLp(Traffic traffic);

  void start(Context& context) override;
  void on_message(const Message& message, Context& context) override;
  void on_timer(TimerId timer, Context& context) override;
  Inspection inspect(Time settled_until) override;
  Report finish() override;

 private:
  void send_what_is_due(Context& context);
  bool has_sent_all() const { return clients_.sent() == traffic_.requests; }
  /// Throws InputError if there is none.
  LpId lp_named(const TraceName& name, std::size_t source, const Network& network);
  Time next_due(Time now) const;

  Traffic traffic_;
  Clients clients_;
  /// Filled only if a trace names replicas.
  std::unordered_map<std::string, LpId> replicas_;
  std::vector<SourcePlayer> sources_;
};

}  // namespace orrery
