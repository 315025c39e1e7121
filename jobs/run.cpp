#include <fmt/core.h>

#include <atomic>

#include "base/invariant.hpp"
#include "cluster/summary.hpp"
#include "jobs/files/run_files.hpp"
#include "jobs/flag_values.hpp"
#include "jobs/jobs.hpp"
#include "jobs/report/run_text.hpp"
#include "jobs/topology_input.hpp"

namespace orrery {
namespace {

/// Counts requests as they end on a worker, for the caller's thread to report.
class RunProgress {
 public:
  explicit RunProgress(const Traffic& traffic)
      : expected_(traffic.expected_requests().value_or(0)), duration_(traffic.duration) {}

  void count(const RequestRecord& record) {
    ended_.store(ended_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    now_.store(record.ended_at, std::memory_order_relaxed);
  }

  sdk::Progress so_far() const {
    const std::int64_t ended = ended_;
    const Time now = now_;
    const double of_requests =
        expected_ > 0 ? static_cast<double>(ended) / static_cast<double>(expected_) : 0;
    const double of_duration = duration_ ? now.seconds() / duration_->seconds() : 0;
    return {"requests", ended, expected_, std::min(1.0, std::max(of_requests, of_duration)),
            sdk::Time(now.ns())};
  }

 private:
  std::int64_t expected_;
  std::optional<Time> duration_;
  std::atomic<std::int64_t> ended_ = 0;
  std::atomic<Time> now_;
};

sdk::RequestResult request_result(const RequestRecord& record, const Cluster& cluster) {
  const auto span = [](const std::optional<Time>& time) {
    return time ? std::optional(sdk::Time(time->ns())) : std::nullopt;
  };
  const RequestProgress& ending = record.ending;
  return {.id = ending.request.id,
          .arrival = sdk::Time(ending.request.sent_at.ns()),
          .replica = cluster.network().name(record.replica),
          .input_tokens = ending.request.input_tokens,
          .output_tokens = ending.request.output_tokens,
          .cached_tokens = ending.cached_tokens,
          .queue = record.e2el ? span(ending.queue_time) : std::nullopt,
          .ttft = span(record.ttft),
          .tpot = span(record.tpot),
          .e2el = span(record.e2el),
          .preemptions = ending.preemptions,
          .outcome = std::string(outcome_name(ending.outcome)),
          .traffic_class = cluster.topology().class_name(ending.request.traffic_class),
          .conversation = ending.request.conversation > 0
                              ? std::optional(ending.request.conversation)
                              : std::nullopt,
          .turn = std::int64_t{ending.request.turn} + 1,
          .attempts = record.attempts};
}

Time checked_time(sdk::Time time, const std::string& flag) {
  time_in(fmt::format("{}ns", time.count()), flag);
  return Time::from_ns(time.count());
}

LpId local_lp_named(const std::string& name, const Membership& membership) {
  std::vector<std::string> names;
  for (LpId lp = 0; lp < membership.network.lp_count(); ++lp) {
    if (names.emplace_back(membership.network.name(lp)) != name) {
      continue;
    }
    if (membership.host_index[lp] != 0) {
      throw InputError({"--break-at"},
                       fmt::format("{} runs on host {}, in a process that this one cannot stop",
                                   name, membership.host_of(lp).name),
                       "Run in one process, which gives the same result. Or give only the time, "
                       "and then attach to that host's node with 'gdb -p'.");
    }
    return lp;
  }
  throw InputError({"--break-at"}, "there is no LP " + in_quotes(name), suggest(name, names));
}

/// All but the callbacks that follow the run. Throws InputError.
RunOptions run_options_for(const sdk::RunRequest& request, const Membership& membership,
                           JobContext& job) {
  RunOptions options{.uses_leases = !request.no_leases,
                     .lps = {.aborts_on_refusal = request.abort_on_refusal},
                     .on_warning =
                         [&job](const std::string& cause) {
                           job.warn({{{}, cause}});
                         },
                     .on_news = [&job](const std::string& news) { job.tell(news); }};
  if (request.pause_at) {
    if (!request.control) {
      throw InputError({"--pause-at"}, "would pause a run that nobody can resume",
                       "Add --control FILE.");
    }
    options.pause_at = checked_time(*request.pause_at, "--pause-at");
  }
  if (request.give_up_after) {
    options.give_up_after = sdk::Time(checked_time(*request.give_up_after, "--give-up-after").ns());
  }
  if (const auto& at = request.break_at; at && at->stop) {
    options.breakpoint = Breakpoint{
        checked_time(at->time, "--break-at"),
        at->lp ? std::optional(local_lp_named(*at->lp, membership)) : std::nullopt, at->stop};
  }
  return options;
}

}  // namespace

sdk::RunResult jobs::run(const sdk::RunRequest& request, JobContext& job) {
  const auto started = std::chrono::steady_clock::now();
  Cluster cluster(topology_document(request.topology), job.cluster_options(request.control));
  const Topology& topology = cluster.topology();
  job.warn(cluster.warnings());
  cluster.check_runnable();
  const std::vector<std::string> in_use = check_destinations(request, topology);
  RunOptions options = run_options_for(request, cluster.book().latest(), job);
  RunProgress progress(*topology.traffic);
  job.go_on_or_throw(progress.so_far());

  sdk::RunResult result;
  RunFiles files(request, cluster, in_use);
  files.follow(options);
  options.lps.on_request = [&](const RequestRecord& record) {
    progress.count(record);
    files.add(record);
    if (request.keep_requests) {
      result.requests.push_back(request_result(record, cluster));
    }
  };
  options.keep_going = [&] { return job.keep_going(progress.so_far()); };
  const RunResult outcome = [&] {
    try {
      return cluster.run(options);
    } catch (const InvariantError&) {
      job.warn(files.publish_timeline(false));  // It shows what led up to the fault.
      throw;
    }
  }();
  job.warn(files.publish_timeline(outcome.clock.complete));
  job.keep_going(progress.so_far());  // The last report, when there is nothing left to cancel.

  result.summary = make_summary(topology, cluster.deployment(), outcome);
  job.warn(files.publish(outcome, result.summary, std::chrono::steady_clock::now() - started));
  files.hand_over(outcome, result);
  result.ended_at = sdk::Time(outcome.clock.time.ns());
  result.loss = outcome.loss.empty() ? std::nullopt : std::optional(outcome.loss);
  result.warnings = job.take_warnings();
  result.text = run_text(topology, cluster.deployment(), result.summary);
  return result;
}

}  // namespace orrery
