#pragma once

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <exception>

#include "orrery/job.hpp"
#include "python/bindings/bindings.hpp"

namespace orrery::python {

using OptionalText = std::optional<std::string>;
using Texts = std::vector<std::string>;

/// An attribute of a Python object. Throws InputError, naming it, if it has another type.
template <class Value>
Value field_of(nb::handle object, const char* name) {
  Value value{};
  const nb::object given = object.attr(name);
  if (!nb::try_cast(given, value)) {
    throw sdk::InputError({name}, std::string("cannot be ") + nb::repr(given).c_str(),
                          "Give a value of the type that help() shows.");
  }
  return value;
}

/// The attribute `topology`.
sdk::TopologyInput topology_of(nb::handle request);

/// A list of orrery.Problem.
nb::list list_of(const sdk::Problems& problems);

/// The fields of `orrery.results.Result`.
template <class Result>
nb::dict common_fields(const Result& result) {
  nb::dict fields;
  fields["json"] = text_of(to_json(result));
  fields["text"] = text_of(result.text);
  fields["warnings"] = list_of(result.warnings);
  return fields;
}

/// Carries out one job for an `orrery._job.Job`, which has its options and hears of its progress.
class Job {
 public:
  explicit Job(nb::handle caller);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// Calls `work(options)` without the GIL. Whatever a callback raises, such as KeyboardInterrupt,
  /// cancels the job, and is raised from here once that has ended.
  template <class Work>
  auto carry_out(const Work& work) {
    std::optional<decltype(work(options_))> result;
    try {
      const nb::gil_scoped_release released;
      result = work(options_);
    } catch (const std::exception&) {
      raised_ = raised_ ? raised_ : std::current_exception();
    }
    if (raised_) {
      std::rethrow_exception(raised_);
    }
    return std::move(*result);
  }

 private:
  template <class Call>
  void call_back(const Call& call);

  sdk::JobOptions options_;
  nb::object extensions_;
  std::exception_ptr raised_;
};

}  // namespace orrery::python
