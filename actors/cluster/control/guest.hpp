#pragma once

#include <functional>

#include "cluster/control/assignment.hpp"
#include "cluster/control/control.hpp"
#include "host/actor_host.hpp"

namespace orrery {

class Guest;

struct ServeOptions {
  /// Wins over what the first host asks for.
  std::optional<std::size_t> threads;
  Extensions extensions;
  /// Whether the workers claim cores, and stay on them.
  bool binds_workers = true;
  /// Is told, on a worker, of the problems with which one of this process's LPs ends the run.
  std::function<void(const Problems&)> on_refusal;
  /// Called once the LPs are part of the run.
  std::function<void(const Assignment&, const Network&)> on_start;
  /// Takes over if the first host answers that it is a plan.
  std::function<void(Guest&, const Control& order, const ServeOptions&)> on_plan;
};

/// How many workers to start, before it is known how many the first host will ask for.
std::size_t most_guest_workers(const ServeOptions& options);

/// A process that has connected to a run: to give a command, or to host LPs.
class Guest {
 public:
  /// Throws InputError if no run lets it in. While it waits for the run, it calls `on_wait` about
  /// ten times a second, which may throw to end the wait.
  Guest(const Ticket& ticket, std::size_t most_workers, std::function<void()> on_wait = {});
  /// On a `host` that is connected already.
  Guest(std::unique_ptr<HostIo> host, std::size_t most_workers, std::function<void()> on_wait = {});

  /// Sends a command and returns the answer. Throws InputError if it is refused.
  Control request(const Control& command);

  /// Sends `serve` or `attach`, and runs the LPs that it is given until the run is over.
  /// Throws InputError if it is refused, and HostLostError if any host is lost.
  void serve(const Control& command, const ServeOptions& options);

  /// Nothing if the connection has been lost. Throws HostLostError if the run has lost a host.
  std::optional<Control> next_message();
  /// Tells the first host why this process cannot do its part, and throws that as an InputError.
  [[noreturn]] void refuse(const Problems& problems);
  HostIo& host() { return *host_; }

 private:
  void take_on(const Assignment& assignment, const ServeOptions& options);

  std::size_t most_workers_;
  std::function<void()> on_wait_;
  std::optional<Cores> cores_;
  MembershipBook book_;
  std::unique_ptr<HostIo> host_;
};

}  // namespace orrery
