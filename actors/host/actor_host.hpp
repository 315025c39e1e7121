#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/problem.hpp"
#include "clock/membership.hpp"
#include "host/cores.hpp"
#include "host/credentials.hpp"

namespace orrery {

/// The actors of this process, on their workers, and its way to other processes.
/// The thread that owns it sends and receives as `driver_address`, or on a guest as
/// `guest_address`. A process may have several.
class ActorHost {
 public:
  struct Delivery {
    Address from = 0;
    /// Empty if the connection to `from` has been lost.
    Frame frame;
  };
  struct NetworkRole {
    Identity identity;
    /// Null on a guest. It must outlive the host.
    const MembershipBook* first_hosts_book = nullptr;
  };

  /// Without a role no network code is loaded.
  explicit ActorHost(std::size_t worker_count, const std::optional<NetworkRole>& role = {});
  /// Stops every actor.
  ~ActorHost();

  /// Binds a worker to each core. `cores` must outlive the host.
  void pin(const Cores& cores);

  void spawn(Address address, std::size_t home_worker, std::unique_ptr<Actor> actor);
  /// Has the actor's `start` called on its worker.
  void start(Address address);

  void send(Address to, FrameView frame);
  /// In the name of an actor of this process. Any thread may call it.
  void send_as(Address from, Address to, FrameView frame);
  /// The next frame for the owner, if one comes in time. Rethrows what an actor let out.
  std::optional<Delivery> receive(std::chrono::milliseconds timeout);
  /// For an actor that replies to every frame. On a guest it throws HostLostError if the first
  /// host goes away.
  Ask ask(Address address);

  /// Takes guests there, and returns the port. Throws InputError.
  std::uint16_t listen(const std::string& address, std::uint16_t port);
  /// Becomes a guest of the first host there. Returns false if none lets it in.
  bool connect(const std::string& address, std::uint16_t port);
  std::uint64_t bundles_received() const;

  static std::string caf_version();

 private:
  class System;
  std::unique_ptr<System> system_;
};

}  // namespace orrery
