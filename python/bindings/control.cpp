// The jobs that speak to a running simulation. Each returns the run's answer as JSON.

#include "jobs/control.hpp"

#include "base/json.hpp"
#include "jobs/topology_input.hpp"
#include "python/bindings/job.hpp"
#include "sdk/extensions.hpp"

namespace orrery::python {
namespace {

template <class Work>
nb::str answer_of(nb::handle caller, nb::handle request, const Work& work) {
  const auto file = field_of<std::string>(request, "control");
  return text_of(Job(caller).carry_out([&](const sdk::JobOptions& options) {
    JobContext job(options, adapted(options.extensions));
    return to_json(work(file, job).body);
  }));
}

}  // namespace

void bind_control(nb::module_& module) {
  module.def("pause", [](nb::handle caller, nb::handle request) {
    return answer_of(caller, request, jobs::pause);
  });
  module.def("resume", [](nb::handle caller, nb::handle request) {
    return answer_of(caller, request, jobs::resume);
  });
  module.def("inspect", [](nb::handle caller, nb::handle request) {
    const auto lp = field_of<OptionalText>(request, "lp");
    return answer_of(caller, request, [&](const std::string& file, JobContext& job) {
      return jobs::inspect(file, lp, job);
    });
  });
  module.def("detach", [](nb::handle caller, nb::handle request) {
    const auto pool = field_of<std::string>(request, "pool");
    return answer_of(caller, request, [&](const std::string& file, JobContext& job) {
      return jobs::detach(file, pool, job);
    });
  });
  module.def("attach", [](nb::handle caller, nb::handle request) {
    const sdk::TopologyInput pools = topology_of(request);
    const bool has_pools = pools.file || pools.text;
    return answer_of(caller, request, [&](const std::string& file, JobContext& job) {
      jobs::attach(file, has_pools ? std::optional(document_as_written(pools)) : std::nullopt, job);
      return ControlAnswer();
    });
  });
}

}  // namespace orrery::python
