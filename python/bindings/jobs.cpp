// Each function takes an `orrery._job.Job` and a request, whose attributes are named as the fields
// of the library's request. It returns the arguments of a class of orrery.results.

#include "jobs/flag_values.hpp"
#include "orrery/calibrate.hpp"
#include "orrery/check.hpp"
#include "orrery/plan.hpp"
#include "orrery/run.hpp"
#include "python/bindings/job.hpp"

namespace orrery::python {
namespace {

std::optional<sdk::Time> time_of(nb::handle request, const char* name) {
  const auto text = field_of<OptionalText>(request, name);
  return text ? std::optional(sdk::Time(time_in(*text, name).ns())) : std::nullopt;
}

nb::dict check_job(nb::handle caller, nb::handle given) {
  const sdk::CheckRequest request{topology_of(given)};
  const auto result = Job(caller).carry_out([&](auto& options) { return check(request, options); });
  nb::dict fields = common_fields(result);
  fields["misfits"] = list_of(result.misfits);
  return fields;
}

nb::dict run_job(nb::handle caller, nb::handle given) {
  const sdk::RunRequest request{.topology = topology_of(given),
                                .out = field_of<OptionalText>(given, "out"),
                                .trace_out = field_of<OptionalText>(given, "trace_out"),
                                .timeline = field_of<OptionalText>(given, "timeline"),
                                .control = field_of<OptionalText>(given, "control"),
                                .pause_at = time_of(given, "pause_at"),
                                .give_up_after = time_of(given, "give_up_after"),
                                .abort_on_refusal = field_of<bool>(given, "abort_on_refusal"),
                                .keep_files = true};
  const auto result = Job(caller).carry_out([&](auto& options) { return run(request, options); });
  if (result.loss) {
    throw sdk::HostLostError(*result.loss);
  }
  nb::dict fields = common_fields(result);
  fields["requests_csv"] = text_of(result.requests_csv);
  fields["report_html"] = text_of(result.report_html);
  return fields;
}

nb::dict plan_job(nb::handle caller, nb::handle given) {
  const sdk::PlanRequest request{
      .topology = topology_of(given),
      .search = field_of<Texts>(given, "search"),
      .goal = {.target_rate = field_of<std::optional<double>>(given, "target_rate"),
               .target_speedup = field_of<std::optional<double>>(given, "target_speedup"),
               .prices_per_gpu_hour =
                   field_of<std::map<std::string, double>>(given, "price_per_gpu_hour"),
               .frontier = field_of<bool>(given, "frontier"),
               .machines = field_of<Texts>(given, "machines"),
               .max_gpus = field_of<std::optional<std::int64_t>>(given, "max_gpus"),
               .acceptance_lengths =
                   field_of<std::map<std::int64_t, double>>(given, "acceptance_length"),
               .startup_delay = field_of<OptionalText>(given, "startup_delay")},
      .out = field_of<OptionalText>(given, "out"),
      .control = field_of<OptionalText>(given, "control"),
      .keep_files = true};
  const auto result = Job(caller).carry_out([&](auto& options) { return plan(request, options); });
  nb::dict fields = common_fields(result);
  fields["report_html"] = text_of(result.report_html);
  return fields;
}

sdk::CompareRequest benchmarks_of(nb::handle given) {
  return {topology_of(given), field_of<Texts>(given, "files"),
          field_of<std::optional<double>>(given, "random_range_ratio")};
}

nb::dict compare_job(nb::handle caller, nb::handle given) {
  const sdk::CompareRequest request = benchmarks_of(given);
  return common_fields(
      Job(caller).carry_out([&](auto& options) { return compare(request, options); }));
}

nb::dict calibrate_job(nb::handle caller, nb::handle given) {
  const sdk::CalibrateRequest request{benchmarks_of(given), field_of<OptionalText>(given, "out")};
  const auto result =
      Job(caller).carry_out([&](auto& options) { return calibrate(request, options); });
  nb::dict fields = common_fields(result);
  fields["fragment"] = text_of(result.fragment);
  return fields;
}

}  // namespace

void bind_jobs(nb::module_& module) {
  module.def("check", check_job);
  module.def("run", run_job);
  module.def("plan", plan_job);
  module.def("compare", compare_job);
  module.def("calibrate", calibrate_job);
}

}  // namespace orrery::python
