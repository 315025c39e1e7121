#pragma once

// Calling Python from Orrery's workers, which are not Python's own threads.

#include <nanobind/nanobind.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace orrery::python {

namespace nb = nanobind;

/// Holds the GIL, on any thread and to any depth. A worker keeps its Python thread state until it
/// ends, since making one takes longer than most calls. So nobody may join it with the GIL held.
class Gil {
 public:
  Gil();
  Gil(const Gil&) = delete;
  Gil& operator=(const Gil&) = delete;
  ~Gil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_;
};

/// A reference that may be copied and destroyed without the GIL. Making and using it need the GIL.
class PythonObject {
 public:
  PythonObject() = default;
  explicit PythonObject(nb::object object);

  nb::handle operator*() const { return object_.get(); }

 private:
  std::shared_ptr<PyObject> object_;
};

/// As Python would print it, on lines of its own. Needs the GIL.
std::string traceback_of(const nb::python_error& error);

/// Throws an orrery.InputError as the library's own, and does nothing for any other error.
void throw_if_input_error(const nb::python_error& error);

/// Calls `call` with the GIL. An orrery.InputError that it raises becomes the library's, and any
/// other exception a std::runtime_error with its traceback.
template <class Call>
auto with_python(const Call& call) {
  const Gil held;
  try {
    return call();
  } catch (const nb::python_error& error) {
    throw_if_input_error(error);
    throw std::runtime_error(traceback_of(error));
  }
}

}  // namespace orrery::python
