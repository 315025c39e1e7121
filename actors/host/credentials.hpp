#pragma once

#include <cstdint>
#include <string>

#include "base/node.hpp"

namespace orrery {

/// What one end of a mutual TLS connection needs, as PEM text.
struct Identity {
  std::string ca;
  std::string certificate;
  std::string key;
};

/// Signed by a CA that is made for them alone, and whose key is then forgotten.
struct RunCredentials {
  Identity first_host;
  Identity guest;
};

RunCredentials make_credentials();

/// All that a guest needs to reach a run.
struct Ticket {
  std::string address;
  std::uint16_t port = 0;
  Identity identity;
  /// The host that a started node is to be; empty in a control file.
  std::string host;
};

std::string ticket_text(const Ticket& ticket);
/// Throws InputError if the document is not a ticket. No message quotes a key.
Ticket read_ticket(const Node& document);

}  // namespace orrery
