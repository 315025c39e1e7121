#include "cluster/topology/extensions.hpp"

namespace orrery {

std::unique_ptr<RouterPolicy> Extensions::router_policy(const std::string& name) const {
  return router_policies.contains(name) ? router_policies.at(name)() : make_router_policy(name);
}

OwnSource Extensions::cost_source(const std::string& name, const Location& where,
                                  const MachineSpec& machine, const ModelShape& model,
                                  const EngineSettings& settings) const {
  if (name.empty()) {
    return {};
  }
  if (cost_sources.contains(name)) {
    return {name, cost_sources.at(name)(machine, model, settings)};
  }
  std::vector<std::string> known;
  known.reserve(cost_sources.size());
  for (const auto& source : cost_sources) {
    known.push_back(source.first);
  }
  throw InputError(
      where, "this program has no cost source " + in_quotes(name),
      known.empty() ? "Use the program that defines it, on every host." : suggest(name, known));
}

}  // namespace orrery
