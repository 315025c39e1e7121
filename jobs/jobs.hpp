#pragma once

// The functions of the installed headers, which describe them.

#include "jobs/job_context.hpp"
#include "orrery/calibrate.hpp"
#include "orrery/check.hpp"
#include "orrery/conform.hpp"
#include "orrery/plan.hpp"
#include "orrery/run.hpp"
#include "orrery/serve.hpp"

namespace orrery::jobs {

sdk::CheckResult check(const sdk::CheckRequest& request, JobContext& job);
sdk::RunResult run(const sdk::RunRequest& request, JobContext& job);
sdk::RunResult serve(const sdk::ServeRequest& given, JobContext& job);
sdk::PlanResult plan(const sdk::PlanRequest& request, JobContext& job);
sdk::CompareResult compare(const sdk::CompareRequest& request, JobContext& job);
sdk::CalibrateResult calibrate(const sdk::CalibrateRequest& request, JobContext& job);
sdk::ConformResult conform(const sdk::ConformRequest& request, JobContext& job);

}  // namespace orrery::jobs
