#pragma once

#include "base/fields.hpp"
#include "cluster/topology/extensions.hpp"

namespace orrery {

/// A pool's keys, with the installed engine's version if its scheduler is real. Keys that such a
/// pool cannot have are refused. Throws InputError if the engine is missing or untested.
Fields with_installed_engine(const Fields& pool, const Extensions& extensions);

/// The engine of a pool with a real scheduler, or else empty functions. Throws InputError unless
/// this process has the version that the settings name.
sdk::RealEngine real_engine_for(const EngineSettings& settings, const Extensions& extensions);

}  // namespace orrery
