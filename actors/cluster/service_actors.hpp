#pragma once

#include <map>
#include <memory>

#include "clock/addresses.hpp"
#include "host/actor_host.hpp"

namespace orrery {

/// The spec registry and the cost resolvers. At first they answer on the caller's thread, so that
/// resolving needs no actor system. A run moves them to its host, where other hosts can ask them.
class ServiceActors {
 public:
  /// Starts with the registry alone.
  ServiceActors();

  void add(Address address, std::unique_ptr<Actor> service);
  /// The result must not outlive this object.
  Ask ask(Address address);
  Ask registry() { return ask(registry_address); }

  /// From then on they can be asked only while `host` lives.
  void move_to(HostIo& host);

 private:
  std::map<Address, std::unique_ptr<Actor>> unhosted_;
  HostIo* host_ = nullptr;
};

}  // namespace orrery
