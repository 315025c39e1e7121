#pragma once

#include "spec/engine/engine_settings.hpp"

namespace orrery {

/// The settings that `fields`, of `engine_keys()`, states. It leaves out `speculative`, whose
/// default depends on the model.
EngineSettings settings_from(const Fields& fields);

}  // namespace orrery
