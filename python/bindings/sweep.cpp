#include "jobs/sweep/sweep.hpp"

#include "base/document.hpp"
#include "base/json.hpp"
#include "jobs/plan/search/worker_pool.hpp"
#include "jobs/sweep/figures.hpp"
#include "python/bindings/job.hpp"
#include "sdk/extensions.hpp"

namespace orrery::python {
namespace {

/// `run_all` takes a list of topologies, and returns their figures. Both are JSON.
SweepRunner runner_in_python(nb::handle run_all) {
  return [run_all](const std::vector<Node>& topologies) {
    Texts texts(topologies.size());
    std::ranges::transform(topologies, texts.begin(), [](const Node& one) { return to_json(one); });
    const nb::gil_scoped_acquire held;
    std::vector<Node> figures;
    for (const std::string& text : nb::cast<Texts>(run_all(texts))) {
      figures.push_back(parse_document(text, "the figures of a run"));
    }
    return figures;
  };
}

nb::dict sweep_job(nb::handle caller, nb::handle given) {
  const sdk::SweepRequest request{
      topology_of(given), field_of<Texts>(given, "search"), field_of<std::int64_t>(given, "seeds"),
      field_of<Texts>(given, "figures"), field_of<OptionalText>(given, "control")};
  const nb::object run_all = given.attr("run_all");
  const SweepRunner runner = run_all.is_none() ? SweepRunner() : runner_in_python(run_all);
  const auto result = Job(caller).carry_out([&](const sdk::JobOptions& options) {
    JobContext job(options, adapted(options.extensions));
    return jobs::sweep(request, job, runner);
  });
  nb::dict fields = common_fields(result);
  fields["csv"] = text_of(to_csv(result));
  return fields;
}

std::string one_run_of_sweep(nb::handle caller, nb::handle given) {
  const auto topology = field_of<std::string>(given, "resolved");
  return Job(caller).carry_out([&](const sdk::JobOptions& options) {
    JobContext job(options, adapted(options.extensions));
    const std::optional<Node> figures =
        figures_of_run(parse_document(topology, "a run of the sweep"),
                       for_one_thread(job.cluster_options()), [&] { return job.keep_going({}); });
    return to_json(figures.value_or(Node()));
  });
}

}  // namespace

void bind_sweep(nb::module_& module) {
  module.def("sweep", sweep_job);
  module.def("figures_of_run", one_run_of_sweep);
}

}  // namespace orrery::python
