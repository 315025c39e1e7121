#pragma once

#include <functional>

#include "lp/results/slo.hpp"
#include "lp/traffic/traffic_settings.hpp"

namespace orrery {

/// What a client does about a request that is slow, or is turned away.
struct ClientPatience {
  /// For each attempt, from its send to its last token.
  Time timeout = Time::infinity();
  std::int64_t retries = 0;
  /// The pause before the first retry. It doubles with each one.
  Time retry_backoff;
};

/// Requests that are treated alike, and have results of their own.
struct TrafficClass {
  /// Empty for traffic that has no classes.
  std::string name;
  /// Without one, the topology's holds.
  std::optional<Slo> slo;
  std::int32_t priority = 0;
  ClientPatience patience;
  /// As in a Request.
  std::uint8_t model = 0;
  /// Its requests draw from this many adapters of its own, which follow `adapters_before` others.
  std::int64_t adapters = 0;
  std::int64_t adapters_before = 0;
  Location where;
};

/// One stream of requests, generated or from a trace.
struct TrafficSource {
  TrafficSettings settings;
  /// Its class's name, which gives it draws and prompts of its own. Empty outside `classes`.
  std::string name;
  /// The run's number for each that its rows have in their Labels. The first is for none.
  std::vector<std::uint16_t> classes{0};
  std::vector<std::uint8_t> models{0};
  std::vector<std::uint16_t> adapters{0};

  /// Its stream, from that of the traffic's LP.
  Random random(Random of_all) const { return name.empty() ? of_all : Random(of_all(), name); }
};

/// A model that requests ask for by name.
struct NamedModel {
  std::string name;
  Location where;
};

/// What some requests need of a pool.
struct ModelUse {
  /// As in a Request.
  std::uint8_t model = 0;
  bool has_adapters = false;
  Location where;
};

/// The `traffic:` section, checked.
struct Traffic {
  std::vector<TrafficSource> sources;
  /// In order of name. There is always one.
  std::vector<TrafficClass> classes{{}};
  /// A Request's `model` counts these from 1.
  std::vector<NamedModel> models;
  std::vector<ModelUse> uses;
  /// Requests sent before this are left out of the statistics.
  Time warmup;
  /// Of all sources together.
  std::optional<std::int64_t> requests;
  std::optional<Time> duration;

  bool has_classes() const { return !classes.front().name.empty(); }
  /// Null if there is none.
  const TrafficSettings* source_named(const std::string& name) const;
  /// The settings of traffic that has no sources but the section itself; or else null.
  const TrafficSettings* only_source() const;
  /// Whether `holds` is true of some source's settings.
  bool any(const std::function<bool(const TrafficSettings&)>& holds) const;
  bool has_timeouts() const;
  bool names_replicas() const;
  bool waits_for_replies() const;
  bool is_open_loop() const;
  /// The most requests that will be sent, where that is known.
  std::optional<std::int64_t> expected_requests() const;
  /// How many are sure to be sent at time 0.
  std::int64_t first_burst() const;
};

struct TrafficOptions {
  /// Where a relative path in this value starts.
  std::function<std::string(const Node&)> folder_of;
  /// For a trace of lengths alone, if it is given no arrivals.
  std::optional<double> default_rate;
  /// Whether a trace's `model` and `adapter` columns mean something without being named.
  bool has_several_models = false;
  bool has_lora = false;
};

std::span<const Key> traffic_keys();
std::span<const Key> traffic_class_keys();

/// Checks the section, and every trace whole, so that nothing fails mid-run. The result is usable
/// only if no problem was added.
Traffic read_traffic(const Node& section, const TrafficOptions& options, Problems& problems,
                     Problems& warnings);

/// The section with its defaults filled in. Reading it back gives the same requests.
Node to_node(const Traffic& traffic);

/// A `traffic:` section in which each `trace` has the value that `change` gives for the map that it
/// is in: the section itself, or a class.
Node with_traces_changed(Node section, const std::function<Node(const Node&)>& change);

}  // namespace orrery
