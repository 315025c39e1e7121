#pragma once

#include "spec/machine/fragment.hpp"

namespace orrery {

/// The document that carries `source`'s constants and pins over to the machine `target.name`.
/// It leaves out what `target` has of its own, and overrides what `target` only assumes.
/// `name`, unless it is empty, must be that name. Throws InputError.
Node transfer_document(const Fragment& source, const Fragment& target, const std::string& name);

}  // namespace orrery
