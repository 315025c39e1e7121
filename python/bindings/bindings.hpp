#pragma once

// The parts of the module orrery._core. Each is declared for type checkers in orrery/_core.pyi.

#include <nanobind/nanobind.h>

#include <string>

#include "orrery/extensions.hpp"

namespace orrery::python {

namespace nb = nanobind;

void bind_jobs(nb::module_& module);
void bind_sweep(nb::module_& module);
void bind_control(nb::module_& module);
void bind_extensions(nb::module_& module);
void bind_engines(nb::module_& module);

// These two are called with the GIL, at the start of each job and of the command. What they give is
// used, and copied, on any thread and without the GIL.

/// `given` is an `orrery._extensions.Extensions`.
sdk::Extensions extensions_from(nb::handle given);
/// Adds the adapters of orrery.engines.
void add_real_engines(sdk::Extensions& extensions);

/// Messages quote users' files, which need not be UTF-8.
inline nb::str text_of(const std::string& bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

}  // namespace orrery::python
