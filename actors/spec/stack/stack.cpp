#include "spec/stack/stack.hpp"

#include <algorithm>
#include <map>

#include "spec/engine/pool_facts.hpp"
#include "spec/machine/timing_fields.hpp"
#include "spec/registry.hpp"
#include "spec/stack/engine_month.hpp"

namespace orrery {
namespace {

/// How many months before the layer's newest runs the build is. A build outside the measured
/// months is taken to be like the nearest one.
std::int64_t age_in_months(const Node& layer, const EngineSettings& settings) {
  const auto month = [&](std::string_view key) {
    return month_number(layer.at(key).text()).value_or(0);
  };
  const std::int64_t newest = month("newest");
  return newest -
         std::clamp(month_number(settings.engine_month).value_or(newest), month("oldest"), newest);
}

void multiply_ratios(std::map<std::string, double>& products, const Node& ratios,
                     std::int64_t times) {
  for (const Node& ratio : ratios.children()) {
    double& product = products.try_emplace(ratio.key(), 1).first->second;
    const double factor = as_number(ratio).value_or(1);
    // Not `std::pow`, which has not the same bits on every host.
    for (std::int64_t time = 0; time < times; ++time) {
      product *= factor;
    }
  }
}

}  // namespace

Node stack_facts(const MachineSpec& machine, const EngineSettings& settings) {
  return Node::map({{"engine", settings.engine},
                    {"machine", machine.name},
                    {"vendor", machine.device.vendor},
                    {"architecture", machine.device.architecture}});
}

MachineSpec under_stack(MachineSpec machine, const EngineSettings& settings) {
  if (machine.bare_fields.empty()) {
    return machine;
  }
  static const Node stacks = shipped_document("configs/stacks.yaml");
  const Node facts = stack_facts(machine, settings);
  std::map<std::string, double> ratios;
  for (const Node& layer : stacks.at("layers").children()) {
    if (!applies_to(layer, facts)) {
      continue;
    }
    if (const Node* own = layer.find("ratios")) {
      multiply_ratios(ratios, *own, 1);
    }
    if (const Node* own = layer.find("ratios_per_month_of_age")) {
      multiply_ratios(ratios, *own, age_in_months(layer, settings));
    }
  }
  for (const auto& [path, ratio] : ratios) {
    if (machine.bare_fields.contains(path)) {
      scale_timing_field(machine, path, ratio);
    }
  }
  machine.bare_fields.clear();
  return machine;
}

}  // namespace orrery
