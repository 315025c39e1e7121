#include "tests/cluster/control/seeded_cluster.hpp"

#include <fmt/core.h>

#include "base/document.hpp"
#include "base/json.hpp"
#include "cluster/summary.hpp"

namespace orrery::test {
namespace {

/// A run of the tests' small topologies takes thousands.
constexpr std::int64_t most_seeded_steps = 5'000'000;

/// Each host and each resolver reads the machine, and a shipped one would take most of a seed's
/// time.
Node on_bare_machine(const std::string& yaml) {
  static const Node machine = parse_document(R"(
schema_version: 1
name: bare
provenance: {authored_by: Orrery, date: 2026-01-01, method: assumed}
host: {cores: 8, front_end_s_per_request: 1e-3, front_end_s_per_token: 2e-6, step_s: 1e-3}
device:
  count_per_node: 8
  memory: {capacity_bytes: 80000000000, bandwidth_bytes_per_s: 3e12, derate: 0.8}
  compute: {bf16_flops: 1e15, derate: 0.8}
  runtime_constants: {driver_and_collective_reserve_bytes: {1: 1000000000}}
interconnect:
  intra_node: {link_bandwidth_bytes_per_s: 4e11, link_latency_s: 5e-6, derate: 0.8}
  inter_node: {link_bandwidth_bytes_per_s: 5e10, link_latency_s: 3e-5, derate: 0.8}
  router_relay_s: 1e-4
)",
                                             "bare.yaml");
  return parse_document(yaml, "t.yaml").set("model", "llama-3.1-8b").set("machine", machine);
}

void run_for_outcome(Cluster& cluster, RunOptions options, RunOutcome& outcome) {
  options.lps.on_request = [&](const RequestRecord& record) {
    // By name, since a pool has other numbers if it is attached than if it is declared.
    outcome.requests += fmt::format(
        "{} {} {} {} {}\n", record.ending.request.id, cluster.network().name(record.replica),
        record.ending.first_token_at.ns(), record.ended_at.ns(), record.attempts);
  };
  outcome.result = cluster.run(options);
  if (outcome.result->clock.complete) {
    outcome.summary =
        to_json(to_node(make_summary(cluster.topology(), cluster.deployment(), *outcome.result)));
  }
}

}  // namespace

RunOutcome run_on_one_host(const std::string& yaml) {
  Cluster cluster(on_bare_machine(yaml), {.threads = 1, .binds_workers = false});
  RunOutcome outcome;
  run_for_outcome(cluster, {}, outcome);
  return outcome;
}

SeededCluster::SeededCluster(std::uint64_t seed, const std::string& yaml, RunOptions options,
                             bool is_steered)
    : cluster_(
          on_bare_machine(yaml),
          {.threads = 1 + seed % 2,
           .control_file = is_steered ? std::optional("unused") : std::nullopt,
           .binds_workers = false,
           .node_program = "unused",
           .make_host_io = [this](const MembershipBook& book) { return network_.listen(book); }}),
      network_(seed) {
  options.keep_going = [this] { return !is_interrupted_; };
  options.on_news = options.on_warning = [this](const std::string& news) { news_ += news + "\n"; };
  launch([this, options](Exit& /*exit*/) { run_for_outcome(cluster_, options, outcome_); });
}

SeededCluster::ProcessId SeededCluster::node(const std::string& host, bool has_cores) {
  return serve({Control::Kind::serve, Node::map({{"host", host}})}, has_cores);
}

SeededCluster::ProcessId SeededCluster::attach(const std::string& pools, bool has_cores) {
  return serve({Control::Kind::attach, parse_document("engines: " + pools, "more.yaml")},
               has_cores);
}

SeededCluster::ProcessId SeededCluster::command(Control::Kind kind, Node body) {
  return launch([this, request = Control{kind, std::move(body)}](Exit& exit) {
    exit.answer = Guest(network_.connect(), 1).request(request).body;
  });
}

SeededCluster::ProcessId SeededCluster::serve(Control request, bool has_cores) {
  return launch([this, first = std::move(request), has_cores](Exit& exit) {
    const auto on_start = [&](const Assignment& assignment, const Network& lps) {
      for (const Assignment::PoolOrder& pool : assignment.pools) {
        exit.joined_at = lps.classes()[pool.lp_class].joins_at;
      }
    };
    Guest(network_.connect(has_cores), 2)
        .serve(first, {.binds_workers = false, .on_start = on_start});
  });
}

SeededCluster::ProcessId SeededCluster::launch(std::function<void(Exit&)> main) {
  return network_.launch([body = std::move(main), &exit = exits_.emplace_back()] {
    const auto end = [&](Exit::Kind kind, const char* message) {
      exit.kind = kind;
      exit.message = message;
    };
    try {
      body(exit);
      end(Exit::Kind::done, "");
    } catch (const InputError& error) {
      end(Exit::Kind::refused, error.what());
    } catch (const HostLostError& error) {
      end(Exit::Kind::host_lost, error.what());
    } catch (const CancelledError& error) {
      end(Exit::Kind::cancelled, error.what());
    } catch (const std::exception& error) {
      end(Exit::Kind::crashed, error.what());
    }
  });
}

void SeededCluster::interrupt() {
  is_interrupted_ = true;
  network_.stir();
}

bool SeededCluster::run_until(const std::function<bool()>& is_reached,
                              SeededNetwork::Duration silence) {
  for (std::int64_t steps = 0; !is_reached(); ++steps) {
    if (steps == most_seeded_steps) {
      throw std::runtime_error("the processes exchange frames without end");
    }
    if (network_.silence() > silence || !network_.step()) {
      return false;
    }
  }
  return true;
}

bool SeededCluster::finish() {
  run_until([] { return false; });
  return exits_[first_host].kind != Exit::Kind::none;
}

}  // namespace orrery::test
