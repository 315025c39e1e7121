#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/topology_arguments.hpp"
#include "cluster/service_actors.hpp"
#include "spec/registry_actor.hpp"

namespace orrery {
namespace {

ExitStatus list(const Arguments& /*arguments*/) {
  ServiceActors services;
  std::string text;
  for (const auto& [title, kind] : {std::pair("Machines", SpecKind::machine),
                                    {"Models", SpecKind::model},
                                    {"Engines", SpecKind::engine}}) {
    text += fmt::format("{}\n", title);
    for (const ShippedSpec& spec : list_specs(services.registry(), kind)) {
      text += fmt::format("  {:<20} {}\n", spec.name, spec.summary);
    }
  }
  print(text);
  return ExitStatus::done;
}

}  // namespace

Command list_command() {
  return {"list", "List the machines, models and engines that ship", "orrery list", {}, list};
}

}  // namespace orrery
