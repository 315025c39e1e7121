#pragma once

#include <string>

#include "spec/engine/engine_settings.hpp"

// The files of configs/engines state start-up rules and command lines in terms of these facts.

namespace orrery {

/// A flat map of the pool's keys, and of what follows from them, the model and the machine.
/// A fact that is unknown, or does not apply, is empty text.
Node pool_facts(const MachineSpec& machine, const ModelShape& model,
                const EngineSettings& settings);

/// Those of them that defaults may follow from.
Node layout_facts(const MachineSpec& machine, const ModelShape& model,
                  const EngineSettings& settings);

/// Whether each fact under the entry's `when` meets its condition: a value, a list of which one
/// must hold, `{not: CONDITION}`, or a range with `from` or `below`, which no unknown fact is in.
/// Throws InputError for a name that is no fact.
bool applies_to(const Node& entry, const Node& facts);

/// The text under the entry's `key`, if any, with each `<fact>` replaced by its value, as `quote`
/// writes it.
std::string text_with_facts(const Node& entry, std::string_view key, const Node& facts,
                            std::string (*quote)(const std::string&) = nullptr);

}  // namespace orrery
