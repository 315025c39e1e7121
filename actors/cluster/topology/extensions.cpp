#include "cluster/topology/extensions.hpp"

#include <algorithm>
#include <array>

#include "base/fields.hpp"
#include "base/node_of.hpp"
#include "lp/engine/scheduler/own_scheduling.hpp"

namespace orrery {
namespace {

template <class Extension>
std::vector<std::string> names_of_extensions(const std::map<std::string, Extension>& extensions) {
  std::vector<std::string> names;
  names.reserve(extensions.size());
  for (const auto& entry : extensions) {
    names.push_back(entry.first);
  }
  return names;
}

template <class Extension>
const Extension& extension_named(const std::map<std::string, Extension>& extensions,
                                 const std::string& what, const std::string& name,
                                 const Location& where, std::vector<std::string> known = {}) {
  if (const auto found = extensions.find(name); found != extensions.end()) {
    return found->second;
  }
  std::ranges::copy(names_of_extensions(extensions), std::back_inserter(known));
  const std::string yours =
      "For one of your own, give its file as --plugin, or use the program that defines it, on "
      "every host.";
  throw InputError(where, "this program has no " + what + " " + in_quotes(name),
                   known.empty()        ? yours
                   : extensions.empty() ? suggest(name, known) + " " + yours
                                        : suggest(name, known));
}

/// Stands on the first host's ladder for a source that only a guest has, so that the result can
/// name it.
class GuestsSource : public Backend {
 public:
  Answer price(const BatchView& /*batch*/) const override {
    return Decline{"it is in another process"};
  }
};

OwnKind kind_from_outline(const Node& outline, Problems& problems) {
  static constexpr std::array<Key, 3> keys{{
      {.name = "serves_requests", .type = Key::Type::boolean},
      {.name = "peer_lookahead",
       .type = Key::Type::duration,
       .min = 1,
       .max = static_cast<double>(max_simulated_time.ns())},
      {.name = "uses_gpus", .type = Key::Type::boolean},
  }};
  const Fields fields(outline, keys, "kind", problems);
  const auto lookahead_ns = fields.duration_ns("peer_lookahead");
  return {outline.key(), fields.boolean("serves_requests").value_or(false),
          lookahead_ns ? std::optional(Time::from_ns(*lookahead_ns)) : std::nullopt,
          fields.boolean("uses_gpus").value_or(false)};
}

}  // namespace

std::unique_ptr<RouterPolicy> Extensions::router_policy(const std::string& name,
                                                        const RequestNames& names) const {
  return router_policies.contains(name) ? router_policies.at(name)(names)
                                        : make_router_policy(name);
}

OwnSource Extensions::cost_source(const std::string& name, const Location& where,
                                  const MachineSpec& machine, const ModelShape& model,
                                  const EngineSettings& settings) const {
  if (name.empty()) {
    return {};
  }
  return {name,
          extension_named(cost_sources, "cost source", name, where)(machine, model, settings)};
}

std::function<std::unique_ptr<OwnScheduling>()> Extensions::scheduling_policy(
    const std::string& name, const Location& where, const RequestNames& names) const {
  const std::vector<std::string> built_in{"fcfs", "priority"};
  if (std::ranges::count(built_in, name) > 0) {
    return {};
  }
  return [make = extension_named(scheduling_policies, "scheduling policy", name, where, built_in),
          names] { return make(names); };
}

const OwnKind& Extensions::lp_kind(const std::string& name, const Location& where) const {
  return extension_named(lp_kinds, "kind of LP", name, where);
}

Node outline_of(const Extensions& extensions) {
  Node kinds = Node::map();
  for (const auto& [name, kind] : extensions.lp_kinds) {
    const auto& lookahead = kind.peer_lookahead;
    kinds.append(
        Node::map({{"serves_requests", kind.serves_requests},
                   {"peer_lookahead", lookahead ? Node(duration_text(lookahead->ns())) : Node()},
                   {"uses_gpus", kind.uses_gpus}}),
        name);
  }
  return Node::map(
      {{"cost_sources", list_of(names_of_extensions(extensions.cost_sources))},
       {"scheduling_policies", list_of(names_of_extensions(extensions.scheduling_policies))},
       {"lp_kinds", kinds}});
}

void take_outline(const Node& outline, Extensions& extensions, Problems& problems) {
  const auto listed = [&](std::string_view key) {
    return outline.find(key) != nullptr ? outline.at(key).children() : std::vector<Node>();
  };
  extensions.cost_sources.clear();
  extensions.scheduling_policies.clear();
  extensions.lp_kinds.clear();
  for (const Node& name : listed("cost_sources")) {
    extensions.cost_sources[name.text()] = [](const auto&...) {
      return std::make_shared<const GuestsSource>();
    };
  }
  for (const Node& name : listed("scheduling_policies")) {
    extensions.scheduling_policies[name.text()] = {};
  }
  for (const Node& kind : listed("lp_kinds")) {
    extensions.lp_kinds[kind.key()] = kind_from_outline(kind, problems);
  }
}

}  // namespace orrery
