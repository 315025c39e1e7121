// The installed functions: each adapts the caller's extensions, and hands over to jobs/.

#include "jobs/jobs.hpp"

#include "base/json.hpp"
#include "cluster/summary.hpp"
#include "jobs/report/benchmark_report.hpp"
#include "jobs/report/check_report.hpp"
#include "jobs/report/conform_report.hpp"
#include "jobs/report/plan_json.hpp"
#include "jobs/sweep/sweep.hpp"
#include "jobs/sweep/sweep_report.hpp"
#include "sdk/extensions.hpp"

namespace orrery::sdk {

CheckResult check(const CheckRequest& request, const JobOptions& options) {
  JobContext job(options, adapted(options.extensions));
  return jobs::check(request, job);
}

RunResult run(const RunRequest& request, const JobOptions& options) {
  JobContext job(options, adapted(options.extensions));
  return jobs::run(request, job);
}

RunResult serve(const ServeRequest& request, const JobOptions& options) {
  JobContext job(options, adapted(options.extensions));
  return jobs::serve(request, job);
}

PlanResult plan(const PlanRequest& request, const JobOptions& options) {
  JobContext job(options, adapted(options.extensions));
  return jobs::plan(request, job);
}

SweepResult sweep(const SweepRequest& request, const JobOptions& options) {
  JobContext job(options, adapted(options.extensions));
  return jobs::sweep(request, job);
}

CompareResult compare(const CompareRequest& request, const JobOptions& options) {
  JobContext job(options, adapted(options.extensions));
  return jobs::compare(request, job);
}

CalibrateResult calibrate(const CalibrateRequest& request, const JobOptions& options) {
  JobContext job(options, adapted(options.extensions));
  return jobs::calibrate(request, job);
}

ConformResult conform(const ConformRequest& request, const JobOptions& options) {
  JobContext job(options, adapted(options.extensions));
  return jobs::conform(request, job);
}

std::string to_json(const ConformResult& result) {
  return orrery::to_json(to_node(result));
}

std::string to_json(const CheckResult& result) {
  return orrery::to_json(to_node(result));
}

std::string to_json(const RunResult& result) {
  return orrery::to_json(to_node(result.summary));
}

std::string to_json(const PlanResult& result) {
  return orrery::to_json(to_node(result));
}

std::string to_json(const SweepResult& result) {
  return orrery::to_json(to_node(result));
}

std::string to_csv(const SweepResult& result) {
  return sweep_csv(result);
}

std::string to_json(const CompareResult& result) {
  return orrery::to_json(to_node(result));
}

std::string to_json(const CalibrateResult& result) {
  return orrery::to_json(to_node(result));
}

}  // namespace orrery::sdk
