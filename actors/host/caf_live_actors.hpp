#pragma once

#include <list>
#include <mutex>

#include "schema/actor.hpp"

namespace orrery {

/// The actors of this process. Only tools/gdb/orrery.py reads it: gdb cannot walk CAF's registry,
/// and in a core file it can start only from a global.
inline std::list<const Actor*> live_actors;

/// Keeps an actor in `live_actors`.
class LiveActorEntry {
 public:
  explicit LiveActorEntry(const Actor* actor) {
    const std::lock_guard lock(mutex_);
    place_ = live_actors.insert(live_actors.end(), actor);
  }
  LiveActorEntry(const LiveActorEntry&) = delete;
  LiveActorEntry& operator=(const LiveActorEntry&) = delete;
  ~LiveActorEntry() {
    const std::lock_guard lock(mutex_);
    live_actors.erase(place_);
  }

 private:
  static inline std::mutex mutex_;
  std::list<const Actor*>::iterator place_;
};

}  // namespace orrery
