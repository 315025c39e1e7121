#include "cluster/topology/topology.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cluster/launch/launch_keys.hpp"
#include "cluster/topology/lifecycle_keys.hpp"
#include "lp/roles.hpp"
#include "lp/router/policy.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery {
namespace {

using Type = Key::Type;

constexpr auto longest_ns = static_cast<double>(max_simulated_time.ns());
constexpr std::int64_t lps_besides_engines = 3;

Node value_or_null(const Fields& fields, std::string_view key) {
  return fields.node(key) != nullptr ? *fields.node(key) : Node().locate(fields.where(key));
}

std::optional<Time> time_of(const Fields& fields, std::string_view key) {
  const auto ns = fields.duration_ns(key);
  return ns ? std::optional(Time::from_ns(*ns)) : std::nullopt;
}

void read_router(const Node& section, Topology& topology, Problems& problems) {
  std::string policies(router_policy_names);
  for (const auto& policy : topology.extensions.router_policies) {
    policies += " " + policy.first;
  }
  std::vector<Key> keys(router_keys().begin(), router_keys().end());
  std::ranges::find(keys, "policy", &Key::name)->choices = policies;
  const Fields router(section, keys, "router", problems);
  topology.router_policy = router.text("policy").value_or(topology.router_policy);
  topology.signal_delay = time_of(router, "signal_delay").value_or(topology.signal_delay);
  topology.router_is_dp_aware = router.boolean("dp_aware").value_or(false);
  topology.max_outstanding = router.integer("max_outstanding");
}

void check_pool_name(const std::string& name, const Location& where, Problems& problems) {
  if (!is_printable_name(name)) {
    problems.push_back(
        {where, "a pool cannot be named " + in_quotes(name), "Use 1 to 200 printable characters."});
  } else if (name.ends_with(stages_suffix) || name.ends_with(".stage") ||
             name.ends_with(ranks_suffix) || name.ends_with(".rank")) {
    problems.push_back({where, "a pool cannot be named " + in_quotes(name),
                        "Such names are those of a pipeline's stages and a real engine's ranks."});
  }
}

PoolTopology read_pool(const Node& pool, Problems& problems) {
  const std::string& name = pool.key();
  check_pool_name(name, pool.where(), problems);
  const Fields keys(pool, pool_keys(), "engines." + name, problems);
  PoolTopology read{name,
                    keys.integer("replicas").value_or(1),
                    value_or_null(keys, "machine"),
                    value_or_null(keys, "price_list"),
                    keys,
                    pool.where(),
                    time_of(keys, "joins_at"),
                    time_of(keys, "leaves_at")};
  read.model = value_or_null(keys, "model");
  if (read.leaves_at && read.leaves_at < read.joins_at) {
    keys.refuse("leaves_at", "is before joins_at", "Swap them.");
  }
  if (keys.has("launch")) {
    keys.refuse("launch", "cannot be searched",
                "Give the pool one line, and search the keys that are to differ from it.");
  }
  read_autoscale(read, problems);
  return read;
}

}  // namespace

std::vector<PoolTopology> read_pools(Node section, Problems& problems) {
  if (section.is_null()) {
    section = Node::map({{"main", section}});
  }
  const auto is_pool = [](const Node& pool) { return pool.is_map() || pool.is_null(); };
  if (!section.is_map() || section.children().empty() ||
      std::ranges::none_of(section.children(), is_pool)) {
    problems.push_back({section.where(), "engines names no pool",
                        "Put each pool's keys under its name: 'engines: {main: {replicas: 2}}'."});
    return {};
  }
  if (section.children().size() > max_pools) {
    problems.push_back({section.where(), fmt::format("there are more than {} pools", max_pools),
                        "Join like pools, and give them more replicas."});
    return {};
  }
  std::vector<PoolTopology> pools;
  for (const Node& pool : section.children()) {
    pools.push_back(read_pool(pool, problems));
  }
  std::ranges::sort(pools, {}, &PoolTopology::name);
  return pools;
}

std::span<const Key> topology_keys() {
  static constexpr std::array<Key, 13> keys{{
      {.name = "model",
       .help = "a name from 'orrery list', or the path of a config.json or its folder",
       .required = true},
      {.name = "machine",
       .help = "a name from 'orrery list', the path of a spec, or a list of fragments",
       .required = true},
      {.name = "version", .type = Type::integer, .help = "the version of the file format"},
      {.name = "seed", .type = Type::integer, .help = "the seed of every random stream"},
      {.name = "traffic", .help = "the requests: a trace, or generated"},
      {.name = "router", .help = "how requests are spread over replicas"},
      {.name = "engines", .help = "the pools of replicas, by name"},
      {.name = "failures", .help = "replicas that are lost or slow, and when"},
      {.name = "slo", .help = "bounds on each request's latencies"},
      {.name = "metrics", .help = "how often the engines' metrics are scraped"},
      {.name = "hosts", .help = "which LPs run in which process; never changes a result"},
      {.name = "search",
       .help = "dotted keys, and the values that a plan or a sweep tries for each"},
      {.name = "not_replayable", .type = Type::text, .help = "why a run cannot be repeated"},
  }};
  return keys;
}

std::span<const Key> router_keys() {
  static constexpr auto keys = std::to_array<Key>({
      {.name = "policy",
       .type = Type::text,
       .help = "how the router picks a replica",
       .choices = router_policy_names},
      {.name = "signal_delay",
       .type = Type::duration,
       .help = "how old the router's view of the engines is",
       .min = 1,
       .max = longest_ns},
      {.name = "dp_aware",
       .type = Type::boolean,
       .help = "whether the policy picks among data-parallel ranks"},
      {.name = "max_outstanding",
       .type = Type::integer,
       .help = "turn requests away while this many are under way",
       .min = 1},
  });
  return keys;
}

std::span<const Key> pool_keys() {
  static const std::vector<Key> keys = [] {
    std::vector<Key> all{
        {.name = "replicas",
         .type = Type::integer,
         .help = "copies of the engine behind the router",
         .min = 1,
         .max = max_lps - lps_besides_engines},
        {.name = "launch",
         .type = Type::text,
         .help = "the command that starts the engine, as you would paste it"},
        {.name = "model", .help = "the pool's model, in a fleet that serves several"},
        {.name = "served_model_name",
         .type = Type::text,
         .help = "the name by which requests ask for the pool's model"},
        {.name = "machine", .help = "the pool's machine, in a mixed fleet"},
        {.name = "price_list", .help = "the path of measured prices, from 'orrery cost import'"},
        {.name = "cost_source",
         .type = Type::text,
         .help = "a source that this program adds, to ask first"},
        {.name = "lp_kind",
         .type = Type::text,
         .help = "a kind of LP that this program adds, in place of an engine"},
        {.name = "autoscale", .help = "how the pool grows and shrinks with its load"},
        {.name = "joins_at",
         .type = Type::duration,
         .help = "when the pool joins",
         .max = longest_ns},
        {.name = "leaves_at",
         .type = Type::duration,
         .help = "when it starts to drain",
         .max = longest_ns}};
    all.insert(all.end(), engine_keys().begin(), engine_keys().end());
    return all;
  }();
  return keys;
}

std::span<const Key> metrics_keys() {
  static constexpr std::array<Key, 1> keys{{
      {.name = "interval",
       .type = Type::duration,
       .help = "the simulated time between scrapes",
       .min = 1e6,
       .max = longest_ns},
  }};
  return keys;
}

std::int64_t Topology::replicas() const {
  std::int64_t total = 0;
  for (const PoolTopology& pool : pools) {
    total += pool.replicas;
  }
  return total;
}

std::vector<std::optional<Slo>> Topology::slos() const {
  std::vector<std::optional<Slo>> all;
  if (!traffic) {
    return {slo};
  }
  for (const TrafficClass& each : traffic->classes) {
    all.push_back(each.slo ? each.slo : slo);
  }
  return all;
}

bool Topology::has_slo() const {
  return std::ranges::any_of(slos(),
                             [](const std::optional<Slo>& each) { return each.has_value(); });
}

bool Topology::router_reads_reports() const {
  return extensions.router_policy(router_policy)->reads_reports();
}

RequestNames Topology::request_names() const {
  RequestNames names;
  if (traffic) {
    std::ranges::transform(traffic->classes, std::back_inserter(names.classes),
                           &TrafficClass::name);
    std::ranges::transform(traffic->models, std::back_inserter(names.models), &NamedModel::name);
  }
  return names;
}

bool Topology::router_reads_load() const {
  return extensions.router_policy(router_policy)->reads_load();
}

TrafficOptions traffic_options(const Node& engines) {
  TrafficOptions options{base_folder_of};
  for (const Node& pool : engines.children()) {
    for (const Node& entry : pool.children()) {
      const std::string key = normal_key(entry.key());
      options.has_several_models |=
          (key == "model" || key == "served_model_name") && !entry.is_null();
      options.has_lora |= key == "enable_lora" && as_boolean(entry).value_or(false);
    }
  }
  return options;
}

Topology read_topology(const Node& document, Problems& problems, Problems& warnings,
                       const Extensions& extensions) {
  const Fields top(document, topology_keys(), "", problems);
  if (top.integer("version").value_or(topology_version) != topology_version) {
    top.refuse(
        "version", "is not one that this Orrery reads",
        fmt::format("It reads version {}. A later one needs a newer Orrery.", topology_version));
  }
  Topology topology{.model = value_or_null(top, "model"),
                    .machine = value_or_null(top, "machine"),
                    .seed = top.integer("seed").value_or(0),
                    .extensions = extensions};
  if (const Node* traffic = top.node("traffic")) {
    topology.traffic =
        read_traffic(*traffic, traffic_options(value_or_null(top, "engines")), problems, warnings);
  }
  read_router(value_or_null(top, "router"), topology, problems);
  topology.pools = read_pools(value_or_null(top, "engines"), problems);
  std::int64_t engine_lps = 0;
  for (const PoolTopology& pool : topology.pools) {
    engine_lps += pool.lps();
    warn_of_unmodelled(pool.keys, warnings);
  }
  if (engine_lps + lps_besides_engines > max_lps) {
    top.refuse("engines",
               fmt::format("has {} replicas, later stages and real ranks in all", engine_lps),
               fmt::format("A run has at most {} LPs, and {} of them are not engines.", max_lps,
                           lps_besides_engines));
  }
  if (!topology.pools.empty() && std::ranges::all_of(topology.pools, [](const PoolTopology& pool) {
        return pool.leaves_at.has_value();
      })) {
    top.refuse("engines", "has no pool that stays to the end", "Remove leaves_at from one.");
  }
  if (const Node* failures = top.node("failures")) {
    read_failures(*failures, topology.pools, problems);
  }
  if (const Node* hosts = top.node("hosts")) {
    topology.hosts = read_hosts(*hosts, problems);
  }
  if (top.has("search")) {
    warnings.push_back({top.where("search"), "search is not used: the topology is taken as written",
                        "'orrery plan' and 'orrery sweep' try its values."});
  }
  if (const auto reason = top.text("not_replayable")) {
    problems.push_back({top.where("not_replayable"), "this run cannot be replayed: " + *reason,
                        "Remove the key to run the rest of it, which gives another result."});
  }
  topology.metrics_interval = time_of(
      Fields(value_or_null(top, "metrics"), metrics_keys(), "metrics", problems), "interval");
  if (const Node* slo = top.node("slo")) {
    topology.slo = read_slo(*slo, "slo", problems);
  }
  return topology;
}

std::string base_folder_of(const Node& value) {
  const std::size_t slash = value.where().file.rfind('/');
  return value.where().line == 0 || slash == std::string::npos
             ? "."
             : value.where().file.substr(0, std::max<std::size_t>(slash, 1));
}

}  // namespace orrery
