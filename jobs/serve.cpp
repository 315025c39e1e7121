#include <fmt/core.h>

#include <atomic>
#include <utility>

#include "cluster/summary.hpp"
#include "jobs/files/run_files.hpp"
#include "jobs/jobs.hpp"
#include "jobs/report/run_text.hpp"
#include "jobs/serve/endpoint.hpp"
#include "jobs/topology_input.hpp"

namespace orrery {
namespace {

constexpr double least_speed = 0.001;
constexpr double most_speed = 10'000;

/// Throws InputError.
sdk::ServeRequest checked_serve_request(sdk::ServeRequest request) {
  Problems problems;
  request.host = request.host == "localhost" ? "127.0.0.1" : request.host;
  const std::optional<bool> is_loopback = HttpServer::is_loopback(request.host);
  if (!is_loopback) {
    problems.push_back({{"--host"},
                        "cannot be " + in_quotes(request.host),
                        "Write an IP address of this machine, or 0.0.0.0 for all of them."});
  } else if (!*is_loopback && !request.api_key) {
    problems.push_back({{"--host"},
                        "lets other machines in, and so needs a key",
                        "Set ORRERY_API_KEY, or give --api-key."});
  }
  const auto is_visible = [](char letter) { return letter > ' ' && letter <= '~'; };
  if (request.api_key &&
      (request.api_key->empty() || !std::ranges::all_of(*request.api_key, is_visible))) {
    problems.push_back({{"--api-key"},
                        "is empty, or has what a header cannot carry",
                        "Use ASCII with no spaces."});
  }
  if (!(request.speed >= least_speed && request.speed <= most_speed)) {
    problems.push_back({{"--speed"},
                        fmt::format("cannot be {:g}", request.speed),
                        fmt::format("Write a number from {} to {}.", least_speed, most_speed)});
  }
  throw_if_any(problems);
  return request;
}

Cluster endpoint_cluster(const sdk::ServeRequest& request, JobContext& job) {
  Node document = topology_document(request.topology);
  if (document.find("traffic") != nullptr && !document.at("traffic").is_null()) {
    job.tell("the topology's traffic is passed over, since clients send the requests");
    document.set("traffic", Node());
  }
  ClusterOptions options = job.cluster_options(request.control);
  options.is_endpoint = true;
  // A worker mostly sleeps, and must wake on whichever core the clients leave free.
  options.binds_workers = false;
  return {document, std::move(options)};
}

}  // namespace

sdk::RunResult jobs::serve(const sdk::ServeRequest& given, JobContext& job) {
  const auto started = std::chrono::steady_clock::now();
  const sdk::ServeRequest request = checked_serve_request(given);
  Cluster cluster = endpoint_cluster(request, job);
  job.warn(cluster.warnings());
  cluster.check_runnable();
  const sdk::RunRequest outputs{.topology = request.topology,
                                .out = request.out,
                                .trace_out = request.trace_out,
                                .control = request.control};
  const std::vector<std::string> in_use = check_destinations(outputs, cluster.topology());
  job.go_on_or_throw({"requests"});

  RunFiles files(outputs, cluster, in_use);
  OutFolder* const folder = files.out_folder();
  bool has_trace = false;
  Endpoint endpoint(request, cluster, job, [&](const RecordedRequest& row) {
    if (folder != nullptr) {
      folder->file(result_file::trace).write(recorded_row(row));
      has_trace = true;
    }
  });
  std::atomic<std::int64_t> ended = 0;
  RunOptions options{.on_warning =
                         [&](const std::string& cause) {
                           job.warn({{{}, cause}});
                         },
                     .door = &endpoint.door()};
  files.follow(options);
  options.lps.on_request = [&](const RequestRecord& record) {
    ++ended;
    files.add(record);
  };
  options.on_news = [&](const std::string& news) {
    job.tell(news);
    endpoint.follow(cluster);
  };
  options.keep_going = [&] {
    const bool is_cancelled = !job.keep_going({"requests", ended});
    if (is_cancelled && endpoint.is_serving()) {
      endpoint.drain();
    }
    return !endpoint.has_failed() && (!is_cancelled || endpoint.is_serving());
  };
  const RunResult outcome = cluster.run(options);
  endpoint.finish();

  if (folder != nullptr) {
    if (const std::string trace = folder->publish_trace(outcome.clock.complete); has_trace) {
      cluster.adopt_trace(trace);
    }
  }
  sdk::RunResult result{.summary = make_summary(cluster.topology(), cluster.deployment(), outcome)};
  job.warn(files.publish(outcome, result.summary, std::chrono::steady_clock::now() - started));
  result.ended_at = sdk::Time(outcome.clock.time.ns());
  result.loss = outcome.loss.empty() ? std::nullopt : std::optional(outcome.loss);
  result.warnings = job.take_warnings();
  result.text = run_text(cluster.topology(), cluster.deployment(), result.summary);
  return result;
}

}  // namespace orrery
