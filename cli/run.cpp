#include "base/invariant.hpp"
#include "base/json.hpp"
#include "cli/break_at.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/interrupt.hpp"
#include "cli/progress.hpp"
#include "cli/topology_arguments.hpp"
#include "cluster/summary.hpp"
#include "jobs/files/perfetto_file.hpp"
#include "jobs/files/result_folder.hpp"
#include "jobs/report/run_text.hpp"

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

/// The paths among the topology's values; some may be names, and no files.
std::vector<std::string> files_named_by(const Arguments& arguments, const Topology& topology) {
  std::vector<std::string> paths{arguments.value("TOPOLOGY").value_or(""),
                                 topology.traffic->trace ? topology.traffic->trace->path : ""};
  std::vector<Node> references{topology.model, topology.machine};
  for (const PoolTopology& pool : topology.pools) {
    references.insert(references.end(), {pool.machine, pool.price_list});
  }
  for (const Node& reference : references) {
    for (const Node& item : reference.is_list() ? reference.children() : std::vector{reference}) {
      paths.push_back(item.text().starts_with('/') ? item.text()
                                                   : base_folder_of(item) + "/" + item.text());
    }
  }
  return paths;
}

/// Returns the files that the run reads, and those that it writes besides the result folder.
std::vector<std::string> check_destinations(const Arguments& arguments, const Topology& topology) {
  const auto out = arguments.value("--out");
  std::vector<std::string> files;
  for (const char* const flag : {"--timeline", "--trace-out", "--control"}) {
    if (const auto path = arguments.value(flag)) {
      const auto is_same = [&](const std::string& other) { return is_same_path(*path, other); };
      const auto is_in_out = [&](const std::string& name) { return is_same(*out + "/" + name); };
      if (path->empty() ||
          (out && std::ranges::any_of(file_names_of(ResultKind::run), is_in_out)) ||
          std::ranges::any_of(files, is_same)) {
        throw InputError({flag}, "needs a file of its own", "Give it another name.");
      }
      files.push_back(*path);
    }
  }
  if (arguments.has("--pause-at") && !arguments.has("--control")) {
    throw InputError({"--pause-at"}, "would pause a run that nobody can resume",
                     "Add --control FILE.");
  }
  std::vector<std::string> in_use = files_named_by(arguments, topology);
  for (const std::string& input : in_use) {
    for (const std::string& file : files) {
      refuse_to_overwrite(input, file);
    }
  }
  in_use.insert(in_use.end(), files.begin(), files.end());
  return in_use;
}

/// Publishes the file of `--timeline` or `--trace-out`.
void publish_recording(OutputFile& file, bool is_complete) {
  if (is_complete) {
    file.publish();
  } else if (const std::string other = file.publish_incomplete(); !other.empty()) {
    log_warnings({{{other}, "has what was recorded, so as not to replace an earlier file"}});
  }
}

/// Runs the cluster, recording its grants if a timeline is asked for.
RunResult run_with_timeline(Cluster& cluster, RunOptions options,
                            const std::optional<std::string>& path) {
  if (!path) {
    return cluster.run(options);
  }
  OutputFile timeline(*path);
  CsvRows rows(cluster.book());
  timeline.write(CsvRows::timeline_header);
  options.on_grant = [&](const Grant& grant) { timeline.write(rows.row(grant)); };
  try {
    RunResult result = cluster.run(options);
    publish_recording(timeline, result.clock.complete);
    return result;
  } catch (const InvariantError&) {
    publish_recording(timeline, false);  // This is when it is needed most.
    throw;
  }
}

RunResult simulate(Cluster& cluster, const Arguments& arguments,
                   std::optional<ResultFolder>& folder, std::optional<PerfettoFile>& trace) {
  ProgressBar progress(*cluster.topology().traffic);
  const auto on_request = [&](const RequestRecord& record) {
    progress.count(record);
    if (folder) {
      folder->add(record);
    }
    if (trace) {
      trace->add(record);
    }
  };
  LpOptions lps{.on_request = on_request, .aborts_on_refusal = aborts_on_refusal(arguments)};
  if (folder) {
    lps.on_scrape = [&](const Scrape& scrape) { folder->add(scrape); };
  }
  if (trace) {
    lps.on_slices = [&](LpId lp, const Slices& slices) { trace->add(lp, slices); };
  }
  const std::optional<Time> patience = time_from(arguments, "--give-up-after");
  const auto keep_going = [&] {
    progress.draw();
    return !was_interrupted();
  };
  const RunOptions options{
      .uses_leases = !arguments.has("--no-leases"),
      .lps = lps,
      .on_warning =
          [](const std::string& warning) {
            log_warnings({{{}, warning}});
          },
      .on_news = log_news,
      .keep_going = keep_going,
      .pause_at = time_from(arguments, "--pause-at").value_or(Time::infinity()),
      .breakpoint = breakpoint_from(arguments, cluster.book().latest()),
      .give_up_after =
          patience ? std::optional(std::chrono::nanoseconds(patience->ns())) : std::nullopt};
  return run_with_timeline(cluster, options, arguments.value("--timeline"));
}

ExitStatus run(const Arguments& arguments) {
  const auto started = std::chrono::steady_clock::now();
  Cluster cluster(topology_from(arguments), cluster_options_from(arguments));
  const Topology& topology = cluster.topology();
  log_warnings(cluster.warnings());
  cluster.check_runnable();
  const std::vector<std::string> in_use = check_destinations(arguments, topology);

  catch_interrupts();
  std::optional<ResultFolder> folder;
  if (const auto out = arguments.value("--out")) {
    folder.emplace(*out, cluster, in_use);
  }
  std::optional<PerfettoFile> trace;
  if (const auto path = arguments.value("--trace-out")) {
    trace.emplace(*path, cluster.book());
  }
  const RunResult result = simulate(cluster, arguments, folder, trace);
  warn_of_missed_breakpoint(arguments, result.clock.time);
  const Node summary = make_summary(topology, cluster.deployment(), result);
  if (folder) {
    log_warnings(folder->publish(result, summary, std::chrono::steady_clock::now() - started));
  }
  if (trace) {
    publish_recording(trace->finish(), result.clock.complete);
  }
  print(arguments.has("--json")
            ? to_json(summary)
            : deployment_text(topology, cluster.deployment()) + benchmark_text(topology, summary) +
                  memory_text(cluster.deployment()) + cost_text(summary.at("cost")));
  if (!result.loss.empty()) {
    log_errors({{{}, result.loss, "The result holds only the requests that had ended."}});
    return ExitStatus::host_lost;
  }
  if (!result.clock.complete) {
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
      run};
}

}  // namespace orrery
