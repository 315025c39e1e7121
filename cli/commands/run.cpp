#include <utility>

#include "cli/break_at.hpp"
#include "cli/console.hpp"
#include "cli/progress.hpp"
#include "cli/topology_arguments.hpp"
#include "jobs/flag_values.hpp"

namespace orrery {
namespace {

bool aborts_on_refusal(const Arguments& arguments) {
  const std::string choice = arguments.value("--on-refusal").value_or("continue");
  if (choice != "continue" && choice != "abort") {
    throw InputError({"--on-refusal"}, "cannot be " + in_quotes(choice),
                     suggest(choice, {"continue", "abort"}));
  }
  return choice == "abort";
}

sdk::RunRequest run_request_from(const Arguments& arguments) {
  const auto time = [&](const std::string& flag) {
    const std::optional<std::string> text = arguments.value(flag);
    return text ? std::optional(sdk::Time(time_in(*text, flag).ns())) : std::nullopt;
  };
  const std::optional<std::string> break_at = arguments.value("--break-at");
  return {.topology = topology_from(arguments),
          .out = arguments.value("--out"),
          .trace_out = arguments.value("--trace-out"),
          .timeline = arguments.value("--timeline"),
          .control = arguments.value("--control"),
          .pause_at = time("--pause-at"),
          .break_at = break_at ? std::optional(break_at_in(*break_at)) : std::nullopt,
          .give_up_after = time("--give-up-after"),
          .abort_on_refusal = aborts_on_refusal(arguments),
          .no_leases = arguments.has("--no-leases")};
}

ExitStatus run_topology(const Arguments& arguments) {
  const sdk::RunRequest request = run_request_from(arguments);
  ProgressLine progress;
  sdk::JobOptions options = progress.following(job_options_from(arguments));
  if (request.break_at) {
    // Asked at the first report, so that faults of the input are told first.
    options.on_progress = [report = options.on_progress,
                           is_first = true](const sdk::Progress& so_far) mutable {
      if (std::exchange(is_first, false)) {
        require_debugger();
      }
      return report(so_far);
    };
  }
  const sdk::RunResult result = sdk::run(request, options);
  progress.wipe();
  if (const auto text = arguments.value("--break-at")) {
    warn_of_missed_breakpoint(*text, result.ended_at);
  }
  print(output_for(arguments, result));
  if (result.loss) {
    log_errors({{{}, *result.loss, "The result holds only the requests that had ended."}});
    return ExitStatus::host_lost;
  }
  if (!result.summary.complete) {
    log_warnings({{{}, "interrupted: the result holds only the requests that had ended"}});
    return ExitStatus::interrupted;
  }
  return ExitStatus::done;
}

}  // namespace

Command run_command() {
  using Kind = Option::Kind;
  return {
      "run", "Simulate a topology and print the result",
      "orrery run --model llama-3.1-8b --machine h100-sxm --requests 1000 --rate 8 --out results",
      with_topology_options({
          {"--out", Kind::value, "DIR", "write report.html, summary.json, requests.csv and more"},
          {"--trace-out", Kind::value, "FILE", "write steps, transfers and requests for Perfetto"},
          {"--json", Kind::flag, "", "print summary.json and nothing else"},
          {"--on-refusal", Kind::value, "continue|abort", "when a cost source declines a step"},
          {"--timeline", Kind::value, "FILE", "record every grant of the clock, as CSV"},
          {"--control", Kind::value, "FILE",
           "listen, and write there what inspect and attach need"},
          {"--pause-at", Kind::value, "TIME",
           "pause at that simulated time, until 'orrery resume'"},
          {"--break-at", Kind::value, "TIME[:LP]", "under gdb, stop at that simulated time"},
          {"--give-up-after", Kind::value, "TIME", "of wall time, on a host that holds the run"},
          {"--no-leases", Kind::flag, "", "ask the clock at every event; the result is the same"},
      }),
      run_topology};
}

}  // namespace orrery
