// The two ways to run a user's kind of LP.

#include <fmt/core.h>

#include "cli/console.hpp"
#include "cli/guest_arguments.hpp"
#include "cli/main.hpp"
#include "cluster/run/alone.hpp"
#include "host/cores.hpp"
#include "sdk/own_lp.hpp"

namespace orrery {
namespace {

ExitStatus host_own_kind(const std::string& control_file, const sdk::LpKind& kind) {
  const sdk::JobOptions logged{.on_news = log_news};
  JobContext job(logged, {.lp_kinds = {{kind.name, adapted(kind.name, kind)}}});
  const Node pool = Node::map({{"lp_kind", kind.name}, {"replicas", kind.count}});
  jobs::attach(control_file, Node::map({{"engines", Node::map({{kind.name, pool}})}}), job);
  return ExitStatus::done;
}

ExitStatus run_own_kind_alone(const sdk::LpKind& kind, const sdk::RunOptions& options) {
  const OwnKind checked = adapted(kind.name, kind);
  Problems problems;
  // Its name and size are held to the rules of any pool's.
  read_pools(Node::map({{kind.name, Node::map({{"replicas", kind.count}})}}), problems);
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
  const auto pool = std::make_shared<const OwnLp::Pool>(OwnLp::Pool{kind, kind.name});
  const auto make_lp = [&](std::uint32_t member) { return std::make_unique<OwnLp>(pool, member); };
  const auto warn = [](const std::string& warning) { log_warnings({{{}, warning}}); };
  const ClockNews end =
      run_kind_alone(checked, {kind.count, options.threads, options.seed, make_lp, warn});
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
