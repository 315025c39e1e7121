#include "cluster/topology/lifecycle_keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace orrery {
namespace {

constexpr Key time_key(std::string_view name, std::string_view help, bool required = false,
                       double least_ns = 0) {
  return {.name = name,
          .type = Key::Type::duration,
          .help = help,
          .min = least_ns,
          .max = static_cast<double>(max_simulated_time.ns()),
          .required = required};
}

constexpr std::array<Key, 6> autoscale_table{{
    {.name = "min_replicas", .type = Key::Type::integer, .min = 1, .max = max_lps},
    {.name = "max_replicas",
     .type = Key::Type::integer,
     .help = "the most replicas that the pool may have",
     .min = 1,
     .max = max_lps,
     .required = true},
    {.name = "target_outstanding",
     .type = Key::Type::positive,
     .help = "the requests that each replica should have at a time",
     .required = true},
    time_key("startup_delay", "how long a new replica takes to get ready", true),
    time_key("period", "the time between decisions", false, 1e8),
    time_key("scale_down_delay", "how long fewer replicas must have sufficed"),
}};

constexpr std::array<Key, 6> outage_table{{
    {.name = "replica",
     .type = Key::Type::text,
     .help = "the replica that is lost or slow, such as main-0",
     .required = true},
    time_key("at", "when that begins", true),
    time_key("returns_at", "when it is back"),
    {.name = "requests", .type = Key::Type::text, .choices = "retry fail"},
    {.name = "slowdown",
     .type = Key::Type::number,
     .help = "how many times as long its steps take, in place of a loss",
     .min = 1,
     .max = 1000},
    {.name = "rank",
     .type = Key::Type::integer,
     .help = "the one rank that is slow, from 0",
     .max = 1023},
}};

Time time_or(const Fields& fields, std::string_view key, Time otherwise) {
  return Time::from_ns(fields.duration_ns(key).value_or(otherwise.ns()));
}

std::string replica_name(const std::string& pool, std::int64_t member) {
  return fmt::format("{}-{}", pool, member);
}

void add_slowdown(const Fields& fields, const Outage& span, PoolTopology& pool) {
  if (fields.has("requests")) {
    return fields.refuse("requests", "is for a replica that is lost, and a slow one keeps them",
                         "Remove either it or slowdown.");
  }
  const std::int64_t ranks = pool.keys.integer("data_parallel_size").value_or(1);
  const std::int64_t count =
      ranks > 1 ? ranks : pool.keys.integer("tensor_parallel_size").value_or(1);
  const std::optional<std::int64_t> rank = fields.integer("rank");
  if (rank >= count) {
    return fields.refuse(
        "rank",
        fmt::format("is {}, but the last {}-parallel rank of pool {} is {}", *rank,
                    ranks > 1 ? "data" : "tensor", in_quotes(pool.name), count - 1),
        "Count ranks from 0, or remove the key to slow the whole replica.");
  }
  pool.lifecycle.slowdowns.push_back(
      {span.member, rank, span.at, span.returns_at, fields.number("slowdown").value()});
}

void add_outage(const Fields& fields, std::vector<PoolTopology>& pools) {
  const std::string name = fields.text("replica").value();
  const std::size_t dash = name.rfind('-');
  const auto pool = std::ranges::find(pools, name.substr(0, dash), &PoolTopology::name);
  const Outage outage{as_integer(name.substr(dash + 1)).value_or(-1), time_or(fields, "at", {}),
                      time_or(fields, "returns_at", Time::infinity()),
                      fields.text("requests") != "fail"};
  if (pool == pools.end() || outage.member >= pool->replicas ||
      name != replica_name(pool->name, outage.member)) {
    const PoolTopology& example = pool != pools.end() ? *pool : pools[0];
    return fields.refuse("replica", "names no replica: " + in_quotes(name),
                         fmt::format("Those of pool {} are {} to {}.", in_quotes(example.name),
                                     replica_name(example.name, 0),
                                     replica_name(example.name, example.replicas - 1)));
  }
  if (outage.at < pool->joins_at.value_or(Time())) {
    return fields.refuse("at", "is before " + pool->keys.path_of("joins_at"),
                         "Count both from the start of the run.");
  }
  if (outage.returns_at <= outage.at) {
    return fields.refuse("returns_at", "is not after 'at'",
                         "Count both from the start of the run.");
  }
  if (fields.has("slowdown")) {
    return add_slowdown(fields, outage, *pool);
  }
  if (fields.has("rank")) {
    return fields.refuse("rank", "needs a slowdown: a replica that loses one rank is lost whole",
                         "Add slowdown, or remove the key.");
  }
  pool->lifecycle.outages.push_back(outage);
}

void sort_outages(PoolTopology& pool, const Location& where, Problems& problems) {
  std::vector<Outage>& outages = pool.lifecycle.outages;
  std::ranges::sort(outages, {},
                    [](const Outage& outage) { return std::pair(outage.member, outage.at); });
  const auto first = std::ranges::adjacent_find(outages, [](const Outage& a, const Outage& b) {
    return a.member == b.member && b.at < a.returns_at;
  });
  if (first != outages.end()) {
    problems.push_back(
        {where,
         fmt::format("failures has {} lost at {}, before it has returned from its loss at {}",
                     in_quotes(replica_name(pool.name, first->member)),
                     duration_text(first[1].at.ns()), duration_text(first->at.ns())),
         "Give the earlier one a returns_at before the later one, or join them."});
  }
}

}  // namespace

std::span<const Key> autoscale_keys() {
  return autoscale_table;
}

std::span<const Key> outage_keys() {
  return outage_table;
}

void read_autoscale(PoolTopology& pool, Problems& problems) {
  const Node* section = pool.keys.node("autoscale");
  if (section == nullptr) {
    return;
  }
  const Fields fields(*section, autoscale_table, pool.keys.path_of("autoscale"), problems);
  if (!fields.is_valid()) {
    return;
  }
  Autoscale autoscale{.min_replicas = fields.integer("min_replicas").value_or(1),
                      .max_replicas = fields.integer("max_replicas").value(),
                      .target_outstanding = fields.number("target_outstanding").value(),
                      .startup_delay = time_or(fields, "startup_delay", {})};
  autoscale.first_replicas = pool.keys.integer("replicas").value_or(autoscale.min_replicas);
  autoscale.period = time_or(fields, "period", autoscale.period);
  autoscale.scale_down_delay = time_or(fields, "scale_down_delay", autoscale.scale_down_delay);
  if (autoscale.max_replicas < autoscale.min_replicas) {
    fields.refuse("max_replicas", "is less than min_replicas", "Swap them.");
  } else if (autoscale.first_replicas < autoscale.min_replicas ||
             autoscale.first_replicas > autoscale.max_replicas) {
    pool.keys.refuse("replicas", "is outside the bounds of autoscale",
                     fmt::format("Start with {} to {} replicas.", autoscale.min_replicas,
                                 autoscale.max_replicas));
  }
  pool.lifecycle.autoscale = autoscale;
  pool.replicas = autoscale.max_replicas;
}

void read_failures(const Node& section, std::vector<PoolTopology>& pools, Problems& problems) {
  if (!section.is_list()) {
    return problems.push_back({section.where(), "failures is not a list",
                               "Write it like 'failures: [{replica: main-0, at: 30s}]'."});
  }
  for (const Node& entry : section.children()) {
    const Fields fields(entry, outage_table, "failures", problems);
    if (fields.is_valid() && !pools.empty()) {
      add_outage(fields, pools);
    }
    if (problems.size() > most_problems) {
      return;
    }
  }
  for (PoolTopology& pool : pools) {
    sort_outages(pool, section.where(), problems);
    std::ranges::stable_sort(pool.lifecycle.slowdowns, {}, &Slowdown::at);
  }
}

Node to_node(const Autoscale& autoscale) {
  return Node::map({{"min_replicas", autoscale.min_replicas},
                    {"max_replicas", autoscale.max_replicas},
                    {"target_outstanding", autoscale.target_outstanding},
                    {"startup_delay", duration_text(autoscale.startup_delay.ns())},
                    {"period", duration_text(autoscale.period.ns())},
                    {"scale_down_delay", duration_text(autoscale.scale_down_delay.ns())}});
}

Node to_node(const Outage& outage, const std::string& pool) {
  Node entry = Node::map(
      {{"replica", replica_name(pool, outage.member)}, {"at", duration_text(outage.at.ns())}});
  if (outage.returns_at.is_finite()) {
    entry.set("returns_at", duration_text(outage.returns_at.ns()));
  }
  return entry.set("requests", outage.retries ? "retry" : "fail");
}

Node to_node(const Slowdown& slowdown, const std::string& pool) {
  Node entry =
      to_node(Outage{slowdown.member, slowdown.at, slowdown.returns_at}, pool).erase("requests");
  if (slowdown.rank) {
    entry.set("rank", *slowdown.rank);
  }
  return entry.set("slowdown", slowdown.factor);
}

}  // namespace orrery
