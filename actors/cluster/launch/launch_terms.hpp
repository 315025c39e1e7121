#pragma once

#include "spec/engine/engine_settings.hpp"

// Engines count in their own ways: SGLang's batch limit, for one, is for all ranks together. A flag
// table names such a quantity by a term. Here terms become pool keys, and pool keys terms.

namespace orrery {

struct LaunchTerm {
  /// Its name, and the values that it may have.
  Key key;
  /// The key that it goes into.
  std::string_view pool_key;
};

/// A term, or a pool key as one. Throws InputError for any other name.
LaunchTerm launch_term(std::string_view name);

/// An item of `unmodelled` that starts so is no flag: it says what stands in for an unknown.
constexpr std::string_view assumption_mark = "assumed: ";

/// The pool keys that a line's facts come to. `beside` is the pool's other keys, and `model` is
/// null if it is not known. Adds what it assumes to `unmodelled`.
Node pool_keys_from(const Node& facts, const Node& beside, const ModelShape* model,
                    std::vector<std::string>& unmodelled);

/// The `pool_facts`, and the terms that are not among them.
Node launch_facts_of(const MachineSpec& machine, const ModelShape& model,
                     const EngineSettings& settings);

}  // namespace orrery
