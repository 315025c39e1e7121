// The two ways to run a user's kind of LP.

#include <fmt/core.h>

#include <mutex>

#include "cli/console.hpp"
#include "cli/guest_arguments.hpp"
#include "cli/main.hpp"
#include "cluster/run/alone.hpp"
#include "host/cores.hpp"
#include "sdk/own_lp.hpp"
#include "sdk/user_code.hpp"

namespace orrery {
namespace {

Node describe_kind(const sdk::LpKind& kind) {
  if (!kind.make) {
    throw user_fault("the kind " + in_quotes(kind.name), "has no 'make'");
  }
  Node described = Node::map(
      {{"name", kind.name}, {"count", kind.count}, {"serves_requests", kind.serves_requests}});
  if (kind.peer_lookahead) {
    described.set("peer_lookahead", std::to_string(kind.peer_lookahead->count()) + "ns");
  }
  return described;
}

ExitStatus host_own_kind(const std::string& control_file, const sdk::LpKind& kind) {
  std::mutex mutex;
  Problems faults;
  const auto keep_fault = [&](const Problems& problems) {
    const std::lock_guard lock(mutex);
    faults = faults.empty() ? problems : faults;
  };
  const ServeOptions options{
      .make_own_lp =
          [&](std::uint32_t member) { return std::make_unique<OwnLp>(kind, member, keep_fault); },
      .on_start =
          [&](const Assignment& assignment, const Network& network) {
            const LpClass& joined = network.classes()[network.class_of(assignment.lps.front())];
            log_news(joining_news(joined));
          }};
  const Node request = Node::map({{"own_kind", describe_kind(kind)}});
  const sdk::JobOptions logged{.on_news = log_news};
  JobContext job(logged, {});
  connect_as_host(load_ticket(control_file), options, job)
      .serve({Control::Kind::attach, request}, options);
  throw_if_any(faults);
  return ExitStatus::done;
}

ExitStatus run_own_kind_alone(const sdk::LpKind& kind, const sdk::RunOptions& options) {
  Problems problems;
  const OwnKind checked = read_own_kind(describe_kind(kind), problems);
  if (kind.serves_requests) {
    problems.push_back({{},
                        "the kind " + in_quotes(kind.name) + " serves requests, but none is sent",
                        "Attach it to a run that has traffic."});
  }
  if (options.threads < 1 || options.threads > max_threads) {
    problems.push_back({{},
                        fmt::format("a run cannot have {} threads", options.threads),
                        fmt::format("Give from 1 to {}.", max_threads)});
  }
  throw_if_any(problems);
  const auto make_lp = [&](std::uint32_t member) {
    return std::make_unique<OwnLp>(kind, member, [](const Problems& /*thrown too*/) {});
  };
  const auto warn = [](const std::string& warning) { log_warnings({{{}, warning}}); };
  const ClockNews end = run_kind_alone(checked, {options.threads, options.seed, make_lp, warn});
  log_news(fmt::format("finished at {} s, after {} grants", seconds_text(end.time), end.grants));
  return ExitStatus::done;
}

}  // namespace

int sdk::run_alone(const LpKind& kind, const RunOptions& options) {
  return run_as_program([&] { return run_own_kind_alone(kind, options); });
}

int sdk::attach(const std::string& control_file, const LpKind& kind) {
  return run_as_program([&] { return host_own_kind(control_file, kind); });
}

}  // namespace orrery
