#include "lp/traffic/endpoint_lp.hpp"

namespace orrery {

void EndpointLp::on_message(const Message& message, Context& context) {
  if (message.stamp.sender == context.self()) {
    input_ = message.payload;
    return context.set_timer(input_timer, context.now(), Urgency::essential);
  }
  if (const auto* reply = std::get_if<Reply>(&message.payload)) {
    clients_.on_reply(*reply, context);
  }
  on_output_(message);
}

void EndpointLp::on_timer(TimerId /*timer*/, Context& context) {
  if (auto* request = std::get_if<Request>(&input_)) {
    clients_.send(std::move(*request), {}, {}, context);
  } else {
    clients_.hang_up(std::get<Abort>(input_).attempt, context);
  }
}

Inspection EndpointLp::inspect(Time /*settled_until*/) {
  return {Node::map({{"sent", clients_.sent()}, {"in_flight", clients_.in_flight()}})};
}

}  // namespace orrery
