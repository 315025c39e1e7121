#pragma once

#include <optional>

#include "base/node.hpp"
#include "host/actor_host.hpp"

namespace orrery {

/// What both ends of a connection must have: the version, and the digest of the schema and sources.
std::string own_version();

/// A message between the main threads of the first host and of a guest.
struct Control {
  enum class Kind : std::uint16_t {
    /// Either way, in place of an answer: `problems` say why. It keeps this number in every
    /// version.
    refused,
    // From a guest. A run answers `serve` and `attach` with `assign`, and the four commands after
    // them with `done`.
    serve,
    attach,
    detach,
    pause,
    resume,
    inspect,
    /// The guest has taken on an `assign` or an `update`.
    ready,
    // From the first host.
    done,
    /// The LPs to host, with the membership.
    assign,
    /// A later membership.
    update,
    /// Every process knows of the guest's LPs, which may now speak.
    start,
    /// The run is over. If a lost host ended it, `problems` say so.
    goodbye,
    /// A plan's answer to `serve`. Its node asks for files with `fetch`, says `ready`, and then
    /// answers each `assign` with `done`.
    plan,
    fetch,
  };

  Kind kind = Kind::refused;
  Node body = Node::map();
  Problems problems;
  std::optional<Membership> membership;
  std::string version = own_version();
};

Frame encode_control(const Control& message);
/// Throws if the frame is malformed. If the sender is another version, only `kind`, `problems` and
/// `version` are read, since the rest may have changed its layout.
Control decode_control(const Frame& frame);

}  // namespace orrery
