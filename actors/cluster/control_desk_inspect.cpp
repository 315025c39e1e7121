// How the control desk looks inside a run.

#include <fmt/core.h>

#include "clock/addresses.hpp"
#include "cluster/control_desk.hpp"
#include "cost/resolver_actor.hpp"
#include "lp/runtime/lp_actor.hpp"
#include "spec/registry_actor.hpp"

namespace orrery {
namespace {

constexpr auto inspection_patience = std::chrono::seconds(3);

Node seconds_or_null(Time time) {
  return time.is_finite() ? Node(time.seconds()) : Node();
}

Node describe_registry(const Deployment& deployment, const Ask& registry) {
  std::map<std::string, std::string> kinds{{deployment.model_digest, "model"},
                                           {deployment.machine_digest, "machine"}};
  for (const Pool& pool : deployment.pools) {
    kinds[pool.machine_digest] = "machine";
    if (!pool.price_list.document.is_null()) {
      kinds[pool.price_list.digest] = "price_list";
    }
  }
  Node specs = Node::list();
  for (const auto& [digest, kind] : kinds) {
    const Node document = fetch_spec(registry, digest);
    specs.append(
        Node::map({{"kind", kind},
                   {"name", document.find("name") != nullptr ? document.at("name") : Node()},
                   {"digest", digest}}));
  }
  return Node::map({{"name", "registry"}, {"specs", specs}});
}

}  // namespace

Node ControlDesk::table_of(const ClockNews& status) const {
  const Network& network = cluster_.network();
  std::map<std::string_view, LpId> ids;
  for (LpId lp = 0; lp < network.lp_count(); ++lp) {
    ids[network.name(lp)] = lp;
  }
  Node lps = Node::list();
  for (const LpStatus& lp : status.table) {
    const std::optional<Placement>& seat = cluster_.placement_of(ids.at(lp.name));
    lps.append(Node::map({{"name", lp.name},
                          {"state", lp.state},
                          {"now_s", lp.clock.seconds()},
                          {"next_s", seconds_or_null(lp.next)},
                          {"bound_s", seconds_or_null(lp.bound)},
                          {"bound_by", lp.bounded_by.empty() ? Node() : Node(lp.bounded_by)},
                          {"host", lp.host},
                          {"cpu", seat ? Node(seat->cpu) : Node()}}));
  }
  Node services = Node::list().append("registry");
  for (const Pool& pool : cluster_.deployment_.pools) {
    services.append("resolver:" + pool.name);
  }
  return Node::map({{"paused", driver_.paused_at_.has_value()},
                    {"paused_at_s", seconds_or_null(driver_.paused_at_.value_or(Time::infinity()))},
                    {"lps", lps},
                    {"services", services}});
}

Node ControlDesk::inspect(const std::string& name) {
  const Node table = table_of(driver_.ask_status());
  const Network& network = cluster_.network();
  for (LpId lp = 0; lp < network.lp_count(); ++lp) {
    if (network.name(lp) == name) {
      Node state = table.at("lps").children().at(network.rank(lp));
      const Node own = inspect_lps({lp})[0].state;
      for (const Node& entry : own.children()) {
        state.set(entry.key(), entry);
      }
      return state;
    }
  }
  if (name == "registry") {
    return describe_registry(cluster_.deployment_, cluster_.host_->ask(registry_address));
  }
  for (const Pool& pool : cluster_.deployment_.pools) {
    if (name == "resolver:" + pool.name) {
      return inspect_resolver(pool.resolver).set("name", name);
    }
  }
  std::vector<std::string> known;
  for (const Node& service : table.at("services").children()) {
    known.push_back(service.text());
  }
  for (const LpClass& lp_class : network.classes()) {
    known.push_back(lp_class.members[0]);
  }
  throw InputError({}, "the run has no actor named " + in_quotes(name), suggest(name, known));
}

Node ControlDesk::inspect_resolver(Address resolver) {
  Node pools = Node::list();
  std::vector<LpId> engines;
  for (const Pool& pool : cluster_.deployment_.pools) {
    if (pool.resolver == resolver) {
      pools.append(pool.name);
      const LpId first = cluster_.network().first_of(cluster_.roster_.find_pool(pool.name).value());
      for (LpId replica = 0; replica < pool.replicas; ++replica) {
        engines.push_back(first + replica);
      }
    }
  }
  std::vector<CostTally> tallies;
  for (const Inspection& engine : inspect_lps(engines)) {
    tallies.push_back(engine.cost);
  }
  return Node::map({{"name", Node()},
                    {"pools", pools},
                    {"cost", to_node(gather_mix(cluster_.host_->ask(resolver), tallies))}});
}

std::vector<Inspection> ControlDesk::inspect_lps(const std::vector<LpId>& lps) {
  std::map<LpId, Inspection>& answers = driver_.inspections_;
  answers.clear();
  for (const LpId lp : lps) {
    const Membership& membership = cluster_.book_.latest();
    if (membership.host_index[lp] == 0 ||
        driver_.members_.contains(membership.host_of(lp).address)) {
      cluster_.host_->send(address_of(lp), encode_inspect(driver_.paused_at_.value_or(Time())));
    } else {
      // Its host has gone, which it may once its LPs have ended and reported.
      const auto* report = std::get_if<EngineReport>(&driver_.reports_[lp]);
      answers[lp] = {.cost = report != nullptr ? report->cost : CostTally()};
    }
  }
  const auto deadline = Driver::WallClock::now() + inspection_patience;
  auto silent = lps.begin();
  driver_.wait_until([&] {
    silent = std::find_if(silent, lps.end(), [&](LpId lp) { return !answers.contains(lp); });
    return silent == lps.end() || driver_.end_ || Driver::WallClock::now() > deadline;
  });
  if (silent != lps.end()) {
    throw InputError({},
                     fmt::format("{} on host {} does not answer", cluster_.network().name(*silent),
                                 cluster_.book_.latest().host_of(*silent).name),
                     "The run may have finished, or that host may be stopped or cut off.");
  }
  std::vector<Inspection> inspections(lps.size());
  std::ranges::transform(lps, inspections.begin(), [&](LpId lp) { return answers.at(lp); });
  return inspections;
}

}  // namespace orrery
