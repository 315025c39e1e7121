#include "cluster/run/door.hpp"

#include "clock/addresses.hpp"
#include "host/host_io.hpp"
#include "lp/roles.hpp"
#include "lp/runtime/message_wire.hpp"
#include "schema/wire.hpp"

namespace orrery {

void Door::pace(Time present, std::span<const Message> inputs) {
  const std::scoped_lock lock(mutex_);
  present_ = present;
  if (host_ == nullptr) {
    return;
  }
  std::vector<Time> arrivals;
  for (const Message& input : inputs) {
    // The LP takes them as messages from itself.
    const Send send{{arrivals.emplace_back(input.stamp.arrival), traffic_lp}, traffic_lp};
    host_->send_as(address_of(traffic_lp), address_of(traffic_lp),
                   encode<wire::Message>(
                       [&](wire::Message::Builder out) { to_wire(send, input.payload, out); }));
  }
  host_->send(authority_address, to_authority::pace(present, arrivals));
}

bool Door::is_last_pace_sent() const {
  const std::scoped_lock lock(mutex_);
  return !present_.is_finite();
}

void Door::lead_to(HostIo* host) {
  const std::scoped_lock lock(mutex_);
  host_ = host;
}

}  // namespace orrery
