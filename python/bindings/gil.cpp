#include "python/bindings/gil.hpp"

#include "orrery/problem.hpp"

namespace orrery::python {
namespace {

/// Python frees a foreign thread's state when its outermost hold on the GIL ends. This is that
/// hold, with the GIL itself given back.
class KeptThreadState {
 public:
  KeptThreadState() {
    if (PyGILState_GetThisThreadState() == nullptr) {
      PyGILState_Ensure();
      state_ = PyEval_SaveThread();
    }
  }
  KeptThreadState(const KeptThreadState&) = delete;
  KeptThreadState& operator=(const KeptThreadState&) = delete;
  ~KeptThreadState() {
    if (state_ != nullptr && Py_IsInitialized() != 0) {
      PyEval_RestoreThread(state_);
      PyGILState_Release(PyGILState_UNLOCKED);
    }
  }

 private:
  PyThreadState* state_ = nullptr;
};

PyGILState_STATE take_gil() {
  static thread_local const KeptThreadState kept;
  return PyGILState_Ensure();
}

std::string utf8_of(nb::handle text) {
  return nb::bytes(nb::str(text).attr("encode")("utf-8", "backslashreplace")).c_str();
}

}  // namespace

Gil::Gil() : state_(take_gil()) {}

PythonObject::PythonObject(nb::object object)
    : object_(object.release().ptr(), [](PyObject* last) {
        if (Py_IsInitialized() != 0) {
          const Gil held;
          Py_XDECREF(last);
        }
      }) {}

void throw_if_input_error(const nb::python_error& error) {
  if (!error.matches(nb::module_::import_("orrery.errors").attr("InputError"))) {
    return;
  }
  sdk::Problems problems;
  for (const nb::handle problem : error.value().attr("problems")) {
    problems.push_back({{utf8_of(problem.attr("file")), nb::cast<int>(problem.attr("line"))},
                        utf8_of(problem.attr("cause")),
                        utf8_of(problem.attr("remedy"))});
  }
  throw sdk::InputError(problems);
}

std::string traceback_of(const nb::python_error& error) {
  // An exception that C code raised is only a type and a message until this makes it an object.
  PyObject* type = error.type().inc_ref().ptr();
  PyObject* value = error.value().inc_ref().ptr();
  PyObject* frames = error.traceback().release().ptr();
  PyErr_NormalizeException(&type, &value, &frames);
  const nb::object lines =
      nb::module_::import_("traceback")
          .attr("format_exception")(nb::steal(type), nb::steal(value),
                                    frames != nullptr ? nb::steal(frames) : nb::none());
  return "\n" + utf8_of(nb::str("").attr("join")(lines).attr("rstrip")());
}

}  // namespace orrery::python
