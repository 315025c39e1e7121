#pragma once

#include <functional>

#include "lp/traffic/clients.hpp"

namespace orrery {

/// The clients of `orrery serve`, in the place of the traffic. Requests and hang-ups come to it
/// from outside as messages, and it sends them on just as the traffic would from a trace.
class EndpointLp : public Lp {
 public:
  /// `on_output` sees every message from a replica or the router.
  explicit EndpointLp(std::function<void(const Message&)> on_output)
      : on_output_(std::move(on_output)) {}

  void start(Context& context) override { clients_.start(context); }
  void on_message(const Message& message, Context& context) override;
  void on_timer(TimerId timer, Context& context) override;
  Inspection inspect(Time settled_until) override;
  Report finish() override { return TrafficReport{clients_.sent(), {0}}; }

 private:
  static constexpr TimerId input_timer = 0;
  static constexpr TimerId clients_timer = 1;

  std::function<void(const Message&)> on_output_;
  Clients clients_{clients_timer, true};
  /// No two come in one instant. It waits for that instant's replies, as a timeout does.
  Payload input_;
};

}  // namespace orrery
