#pragma once

#include "cli/command.hpp"
#include "cli/wait_notice.hpp"
#include "cluster/control/control_file.hpp"
#include "cluster/control/guest.hpp"

namespace orrery {

/// The first argument of every command that speaks to a running simulation.
inline Option control_file_option() {
  return {.name = "FILE",
          .help = "what 'orrery run --control FILE' wrote, or - for standard input",
          .required = true};
}

inline Ticket ticket_from(const Arguments& arguments) {
  return load_ticket(arguments.value("FILE").value());
}

/// Connects, in order to host LPs.
inline Guest connect_as_host(const Ticket& ticket, const ServeOptions& options) {
  const WaitNotice notice("still waiting for the first host, which may be stopped or cut off");
  return {ticket, most_guest_workers(options)};
}

inline std::string joining_news(const LpClass& joined) {
  return joined.name + " joins at " + seconds_text(joined.joins_at.value()) +
         " s, and is hosted here until the run ends";
}

/// Sends one command to the run, and returns the answer.
inline Node tell_run(const Arguments& arguments, Control::Kind kind,
                     const Node& body = Node::map()) {
  const Ticket ticket = ticket_from(arguments);
  const WaitNotice notice(
      "still waiting for the run: one of its hosts may be stopped, cut off, or yet to join");
  return Guest(ticket, 1).request({kind, body}).body;
}

}  // namespace orrery
