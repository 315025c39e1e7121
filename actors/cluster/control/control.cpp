#include "cluster/control/control.hpp"

#include "build_info.hpp"
#include "clock/clock_wire.hpp"
#include "schema/cluster.capnp.h"
#include "schema/wire.hpp"
#include "spec/document_wire.hpp"

namespace orrery {

std::string own_version() {
  return std::string(build_info::version) + ", build " + build_info::source_digest;
}

Frame encode_control(const Control& message) {
  return encode<wire::Control>([&](wire::Control::Builder out) {
    out.setVersion(message.version);
    out.setKind(static_cast<std::uint16_t>(message.kind));
    to_wire(message.problems, out.initProblems(list_size(message.problems)));
    to_wire(message.body, out.initBody());
    if (message.membership) {
      to_wire(*message.membership, out.initMembership());
    }
  });
}

Control decode_control(const Frame& frame) {
  Decoded<wire::Control> decoded(frame);
  const auto in = decoded.root();
  Control message{.kind = static_cast<Control::Kind>(in.getKind()),
                  .problems = from_wire(in.getProblems()),
                  .version = to_string(in.getVersion())};
  if (message.version == own_version()) {
    message.body = from_wire(in.getBody());
    if (in.hasMembership()) {
      message.membership = from_wire(in.getMembership());
    }
  }
  return message;
}

}  // namespace orrery
