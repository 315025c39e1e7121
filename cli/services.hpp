#pragma once

#include "cli/topology_arguments.hpp"
#include "clock/addresses.hpp"
#include "host/thread_room.hpp"
#include "spec/registry_actor.hpp"

namespace orrery {

/// The spec registry, for a command that has no topology.
class Services {
 public:
  Services() { host_.spawn(registry_address, 0, make_registry_actor()); }

  Ask registry() { return host_.ask(registry_address); }

 private:
  ActorHost host_{with_room_for(1)};
};

}  // namespace orrery
