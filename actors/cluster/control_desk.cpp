#include "cluster/control_desk.hpp"

#include <fmt/format.h>

#include "clock/addresses.hpp"

namespace orrery {
namespace {

[[noreturn]] void refuse_as_finished() {
  throw InputError({}, "the run has finished", "Use --pause-at to hold a run that is short.");
}

std::string text_under(const Node& body, std::string_view key) {
  return body.find(key) != nullptr ? body.at(key).text() : "";
}

}  // namespace

void ControlDesk::serve(Address peer, const Control& command) {
  try {
    const Node answer = carry_out(peer, command);
    if (command.kind != Control::Kind::attach) {
      driver_.send(peer, {Control::Kind::done, answer});
    }
  } catch (const InputError& error) {
    driver_.send(peer, {.problems = error.problems()});
  }
}

Node ControlDesk::carry_out(Address peer, const Control& command) {
  std::optional<Time> when;
  if (command.kind == Control::Kind::inspect) {
    return command.body.children().empty() ? table_of(driver_.ask_status())
                                           : inspect(text_under(command.body, "name"));
  }
  if (command.kind == Control::Kind::pause) {
    if (!driver_.hold()) {
      refuse_as_finished();
    }
    when = driver_.paused_at_;
  } else if (command.kind == Control::Kind::resume) {
    when = driver_.paused_at_;
    // Told to go on before it has reached its --pause-at, the run does not stop there.
    driver_.next_pause_at_ = when ? driver_.next_pause_at_ : Time::infinity();
    driver_.resume();
  } else if (command.kind == Control::Kind::attach && !driver_.members_.contains(peer)) {
    const Addition addition = check_addition(command.body);
    while_paused([&](Time now) { attach(peer, addition, now); });
  } else if (command.kind == Control::Kind::detach) {
    const std::string pool = text_under(command.body, "pool");
    check_detachable(pool);
    while_paused([&](Time now) { detach(pool, when.emplace(now)); });
  } else {
    throw InputError({}, "the run does not know this command", "");
  }
  return Node::map({{"time_s", when ? Node(seconds_text(*when)) : Node()}});
}

void ControlDesk::while_paused(const std::function<void(Time)>& change) {
  const bool was_paused = driver_.paused_at_.has_value();
  const Time planned_pause = driver_.next_pause_at_;
  if (!driver_.hold()) {
    refuse_as_finished();
  }
  const Time now = *driver_.paused_at_;
  Problems problems;
  collect(problems, [&] { change(now); });
  if (was_paused || now == planned_pause) {
    driver_.hold();
  } else {
    driver_.resume();
  }
  throw_if_any(problems);
}

ControlDesk::Addition ControlDesk::check_addition(const Node& request) {
  Addition addition{cluster_.deployment_};
  Problems problems;
  std::int64_t lps = cluster_.roster_.lp_count();
  const auto check_name = [&](const std::string& name, const Location& where) {
    if (cluster_.roster_.find_pool(name)) {
      problems.push_back({where, "the run already has a pool named " + in_quotes(name),
                          "Give the new pool another name."});
    }
  };
  std::vector<PoolTopology> pools;
  if (const Node* own_kind = request.find("own_kind")) {
    addition.own_kind = read_own_kind(*own_kind, problems);
    check_name(addition.own_kind->name, {});
    lps += addition.own_kind->count;
  } else {
    pools = read_pools(request.find("engines") != nullptr ? request.at("engines") : Node::map(),
                       problems);
  }
  for (const PoolTopology& pool : pools) {
    check_name(pool.name, pool.where);
    for (const char* const key : {"joins_at", "leaves_at"}) {
      if (pool.keys.has(key)) {
        pool.keys.refuse(key, "cannot be given to a pool that is attached",
                         "Remove it: the pool joins now, and 'orrery detach' makes it leave.");
      }
    }
    if (pool.keys.has("autoscale")) {
      pool.keys.refuse("autoscale", "cannot be given to a pool that is attached", "Remove it.");
    }
    addition.pools.push_back(pool.name);
    lps += pool.lps();
  }
  if (lps > max_lps || cluster_.roster_.classes().size() + std::max<std::size_t>(1, pools.size()) >
                           max_pools + first_pool_class) {
    problems.push_back(
        {{},
         fmt::format("the run would have over {} LPs or {} pools", max_lps, max_pools),
         "Attach fewer."});
  }
  if (addition.own_kind && addition.own_kind->serves_requests &&
      addition.deployment.pools[0].settings.role != PoolRole::both) {
    problems.push_back({{},
                        "LPs of your own cannot serve requests beside pools that have a role",
                        "Attach them to a run whose pools have none."});
  }
  throw_if_any(problems);
  Problems warnings;
  add_pools(addition.deployment, pools,
            request.find("model") != nullptr ? request.at("model") : Node(), cluster_.services_,
            problems, warnings);
  for (const Problem& warning : warnings) {
    driver_.tell(describe(warning));
  }
  throw_if_any(addition.deployment.misfits);
  throw_if_any(addition.deployment.unpriced);
  return addition;
}

void ControlDesk::attach(Address peer, Addition addition, Time now) {
  // Nothing of the run changes until every host has shown that it is awake, and the guest is ready.
  publish();
  Roster roster = cluster_.roster_;
  const auto host = static_cast<std::uint32_t>(roster.hosts.size());
  std::string name =
      "attached-" + (addition.own_kind ? addition.own_kind->name : addition.pools[0]);
  while (std::ranges::count(roster.hosts, name, &Host::name) > 0) {
    name += "'";
  }
  roster.hosts.push_back({name, peer});
  for (Pool& pool : addition.deployment.pools) {
    if (std::ranges::count(addition.pools, pool.name) > 0) {
      pool.joins_at = now;
      roster.add_pool(pool, host);
    }
  }
  if (addition.own_kind) {
    addition.own_kind->joins_at = now;
    roster.add_own_kind(*addition.own_kind, host);
    addition.deployment.own_kinds.push_back(*addition.own_kind);
    addition.pools.push_back(addition.own_kind->name);
  }
  const Membership proposed = roster.membership();
  driver_.assign(host, proposed, addition.deployment, roster);
  driver_.await_ready({host}, proposed);
  if (driver_.end_ || driver_.interrupted_at_) {
    refuse_as_finished();
  }

  cluster_.roster_ = roster;
  cluster_.deployment_ = addition.deployment;
  driver_.members_[peer] = host;
  driver_.reports_.resize(roster.lp_count());
  driver_.has_reported_.resize(roster.lp_count());
  publish();
  driver_.send(peer, {Control::Kind::start});
  driver_.tell(
      fmt::format("attached {} at {} s", fmt::join(addition.pools, ", "), seconds_text(now)));
}

ClassId ControlDesk::check_detachable(const std::string& name) const {
  const Roster& roster = cluster_.roster_;
  std::vector<std::string> staying;
  for (ClassId pool = first_pool_class; pool < roster.classes().size(); ++pool) {
    if (roster.serves_requests(pool) && !roster.classes()[pool].leaves_at) {
      staying.push_back(roster.classes()[pool].name);
    }
  }
  const std::optional<ClassId> pool = roster.find_pool(name);
  if (!pool || !roster.serves_requests(*pool)) {
    throw InputError({}, "the run has no pool of replicas named " + in_quotes(name),
                     suggest(name, staying));
  }
  if (const auto leaves_at = roster.classes()[*pool].leaves_at) {
    throw InputError(
        {},
        fmt::format("pool {} already leaves at {} s", in_quotes(name), seconds_text(*leaves_at)),
        "");
  }
  if (staying.size() == 1) {
    throw InputError({}, "pool " + in_quotes(name) + " is the only one that stays to the end",
                     "Attach another pool first.");
  }
  std::vector<Pool> afterwards = cluster_.deployment_.pools;
  for (Pool& other : afterwards) {
    if (other.name == name && !other.lifecycle.empty()) {
      throw InputError({}, "pool " + in_quotes(name) + " has autoscale or failures",
                       "Only a pool with neither can be detached.");
    }
    other.leaves_at = other.name == name ? Time() : other.leaves_at;
  }
  if (check_roles(afterwards, {})) {
    throw InputError({}, "pool " + in_quotes(name) + " is the last of its role that stays",
                     "Attach another pool with that role first.");
  }
  return *pool;
}

void ControlDesk::detach(const std::string& name, Time now) {
  const ClassId lp_class = check_detachable(name);
  if (const Time joins_at = cluster_.roster_.classes()[lp_class].joins_at.value_or(now);
      joins_at > now) {
    throw InputError(
        {}, fmt::format("pool {} joins only at {} s", in_quotes(name), seconds_text(joins_at)),
        "Detach it after that.");
  }
  cluster_.roster_.set_leaving(lp_class, now);
  for (Pool& pool : cluster_.deployment_.pools) {
    pool.leaves_at = pool.name == name ? now : pool.leaves_at;
  }
  publish();
  driver_.tell(fmt::format("detached {} at {} s", name, seconds_text(now)));
}

void ControlDesk::publish() {
  cluster_.book_.publish(cluster_.roster_.membership());
  const Membership& membership = cluster_.book_.latest();
  std::set<std::uint32_t> hosts;
  for (const auto& [peer, host] : driver_.members_) {
    hosts.insert(host);
    driver_.send(peer, {.kind = Control::Kind::update, .membership = membership});
  }
  driver_.await_answers(hosts, membership);
  driver_.answers_.clear();
}

}  // namespace orrery
