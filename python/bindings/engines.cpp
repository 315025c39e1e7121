#include "python/bindings/bindings.hpp"

namespace orrery::python {

void add_real_engines(sdk::Extensions& /*extensions*/) {}

void bind_engines(nb::module_& /*module*/) {}

}  // namespace orrery::python
