#pragma once

#include <memory>
#include <optional>
#include <string>

#include "clock/membership.hpp"
#include "host/credentials.hpp"
#include "host/host_io.hpp"

namespace orrery {

/// The actors of this process, on their workers, and its way to other processes. A process may have
/// several.
class ActorHost final : public HostIo {
 public:
  struct NetworkRole {
    Identity identity;
    /// Null on a guest. It must outlive the host.
    const MembershipBook* first_hosts_book = nullptr;
  };

  /// Without a role no network code is loaded. Throws InputError if its threads cannot start.
  explicit ActorHost(std::size_t worker_count, const std::optional<NetworkRole>& role = {});
  ~ActorHost() override;

  void pin(const Cores& cores) override;
  void spawn(Address address, std::size_t home_worker, std::unique_ptr<Actor> actor) override;
  void start(Address address) override;
  void send(Address to, FrameView frame) override;
  void send_as(Address from, Address to, FrameView frame) override;
  std::uint64_t bundles_received() const override;
  std::chrono::nanoseconds now() const override;

  /// Takes guests there, and returns the port. Throws InputError.
  std::uint16_t listen(const std::string& address, std::uint16_t port);
  /// Becomes a guest of the first host there. Returns false if none lets it in.
  bool connect(const std::string& address, std::uint16_t port);

  static std::string caf_version();

 private:
  class System;

  std::optional<Delivery> take(std::chrono::milliseconds timeout, const Wanted& wanted) override;

  std::unique_ptr<System> system_;
};

}  // namespace orrery
