#include "python/bindings/bindings.hpp"

namespace orrery::python {

sdk::Extensions extensions_from(nb::handle /*given*/) {
  return {};
}

void bind_extensions(nb::module_& /*module*/) {}

}  // namespace orrery::python
