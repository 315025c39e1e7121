#include "sdk/extensions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "lp/engine/engine_pool.hpp"
#include "sdk/adapters.hpp"
#include "sdk/own_lp.hpp"
#include "sdk/user_code.hpp"

namespace orrery {
namespace {

/// `taken` has Orrery's own names, separated by spaces.
void check_extension(const std::string& what, const std::string& name, std::string_view taken,
                     bool has_function, Problems& problems) {
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' ||
           c == '_' || c == '.';
  };
  if (name.empty() || !std::ranges::all_of(name, is_plain) ||
      fmt::format(" {} ", taken).find(" " + name + " ") != std::string::npos) {
    problems.push_back({{},
                        fmt::format("a {} cannot be named {}", what, in_quotes(name)),
                        fmt::format("Use letters, digits, '-', '_' and '.'{}{}.",
                                    taken.empty() ? "" : ", and none of: ", taken)});
  } else if (!has_function) {
    problems.push_back(
        {{}, fmt::format("the {} {} is an empty function", what, in_quotes(name)), "Give it one."});
  }
}

}  // namespace

OwnKind adapted(const std::string& name, const sdk::LpKind& kind) {
  if (!kind.make) {
    throw user_fault("the kind " + in_quotes(name), "has no 'make'");
  }
  std::optional<Time> lookahead;
  if (kind.peer_lookahead) {
    if (kind.peer_lookahead->count() <= 0 ||
        *kind.peer_lookahead > public_view(max_simulated_time)) {
      throw user_fault("the kind " + in_quotes(name),
                       "has a peer_lookahead that is not from 1 ns to 10 years");
    }
    lookahead = Time::from_ns(kind.peer_lookahead->count());
  }
  const auto maker_for = [&kind](const EnginePool& engines, const OwnPool& pool) {
    const auto shared = std::make_shared<const OwnLp::Pool>(OwnLp::Pool{
        kind, pool.name, public_view(pool.machine, pool.model, engines.settings), engines.plan,
        pool.model.window_tokens(), pool.names, engines.aborts_on_refusal});
    return [shared](std::uint32_t member) { return std::make_unique<OwnLp>(shared, member); };
  };
  return {name, kind.serves_requests, lookahead, kind.uses_gpus, maker_for};
}

Extensions adapted(const sdk::Extensions& given) {
  Extensions extensions;
  extensions.real_engines = given.real_engines;
  extensions.take_turns = given.take_turns;
  Problems problems;
  for (const auto& policy : given.router_policies) {
    check_extension("router policy", policy.first, router_policy_names, bool(policy.second),
                    problems);
    extensions.router_policies[policy.first] = [&policy](const RequestNames& names) {
      return adapt_router_policy(policy.first, policy.second, names);
    };
  }
  for (const auto& policy : given.scheduling_policies) {
    check_extension("scheduling policy", policy.first, "fcfs priority", bool(policy.second),
                    problems);
    extensions.scheduling_policies[policy.first] = [&policy](const RequestNames& names) {
      return adapt_scheduling_policy(policy.first, policy.second, names);
    };
  }
  for (const auto& source : given.cost_sources) {
    check_extension("cost source", source.first, "price_list fitted_law analytic_law",
                    bool(source.second), problems);
    extensions.cost_sources[source.first] = [&source](const auto&... pool) {
      return adapt_cost_source(source.first, source.second, public_view(pool...));
    };
  }
  for (const auto& kind : given.lp_kinds) {
    check_extension("kind of LP", kind.first, "", true, problems);
    collect(problems, [&] { extensions.lp_kinds[kind.first] = adapted(kind.first, kind.second); });
  }
  throw_if_any(problems);
  return extensions;
}

}  // namespace orrery
