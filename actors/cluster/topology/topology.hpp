#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "cluster/topology/extensions.hpp"
#include "cluster/topology/hosts.hpp"
#include "lp/results/results_lp.hpp"
#include "lp/router/lifecycle.hpp"
#include "lp/traffic/traffic.hpp"

namespace orrery {

constexpr std::int64_t topology_version = 1;
constexpr std::int64_t max_lps = 100'000;
constexpr std::size_t max_pools = 256;

struct PoolTopology {
  std::string name;
  /// The most that it can have.
  std::int64_t replicas = 1;
  /// Null for the topology's own machine.
  Node machine;
  /// Null for none.
  Node price_list;
  /// The engine's keys, which get their defaults once the machine and the model are known.
  Fields keys;
  Location where;
  std::optional<Time> joins_at;
  std::optional<Time> leaves_at;
  Lifecycle lifecycle;
  /// Null for the topology's own model.
  Node model;

  bool is_real() const { return keys.text("scheduler") == "real"; }
  /// With the later stages of its pipelines, and the ranks of a real engine.
  std::int64_t lps() const {
    const std::int64_t ranks = is_real() ? keys.integer("data_parallel_size").value_or(1) : 1;
    return replicas *
           (keys.integer("pipeline_parallel_size").value_or(1) + (ranks > 1 ? ranks : 0));
  }
};

/// A topology file, checked as far as it can be without the specs that it names.
struct Topology {
  Node model;
  Node machine;
  std::int64_t seed = 0;
  /// May be left out of a topology that is only checked.
  std::optional<Traffic> traffic;
  std::string router_policy = "round-robin";
  Time signal_delay = Time::from_ns(1'000'000);
  /// Whether the router picks among data-parallel ranks, and not only among replicas.
  bool router_is_dp_aware = false;
  std::optional<std::int64_t> max_outstanding;
  /// In order of name.
  std::vector<PoolTopology> pools;
  /// For the classes that have none of their own.
  std::optional<Slo> slo;
  std::optional<Time> metrics_interval;
  Hosts hosts;
  /// What its names may refer to, besides what Orrery has.
  Extensions extensions;
  /// Whether real clients send its requests. Its traffic then has no sources.
  bool is_endpoint = false;

  std::int64_t replicas() const;
  bool router_reads_load() const;
  bool router_reads_reports() const;
  RequestNames request_names() const;
  bool is_closed_loop() const { return is_endpoint || (traffic && traffic->waits_for_replies()); }
  bool clients_can_abort() const { return is_endpoint || (traffic && traffic->has_timeouts()); }
  /// Whether the router must know where each request is, and when it has ended.
  bool router_follows_requests() const {
    return max_outstanding || clients_can_abort() || (traffic && traffic->names_replicas());
  }
  /// The SLO that holds for each class, if one does.
  std::vector<std::optional<Slo>> slos() const;
  bool has_slo() const;
  std::string class_name(std::size_t index) const {
    return traffic ? traffic->classes.at(index).name : "";
  }
  /// Whether engines may get their requests late: see "A head start" in docs/clock.md.
  bool allows_head_starts() const {
    return (router_reads_load() || is_closed_loop()) && !router_reads_reports() &&
           !router_follows_requests() && warmup() == Time();
  }
  Time warmup() const { return traffic ? traffic->warmup : Time(); }
};

std::span<const Key> topology_keys();
std::span<const Key> router_keys();
std::span<const Key> pool_keys();
std::span<const Key> metrics_keys();

/// Whatever could be read. `problems` must outlive the result, whose pools report to it.
Topology read_topology(const Node& document, Problems& problems, Problems& warnings,
                       const Extensions& extensions = {});

/// How `traffic` is read beside this `engines` section.
TrafficOptions traffic_options(const Node& engines);

/// The pools under an `engines` key, in order of name.
std::vector<PoolTopology> read_pools(Node section, Problems& problems);

/// Where a relative path in this value starts: at its file or, for a flag, at the working folder.
std::string base_folder_of(const Node& value);

}  // namespace orrery
