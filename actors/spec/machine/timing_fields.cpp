#include "spec/machine/timing_fields.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "spec/machine/machine_fields.hpp"

namespace orrery {

double& timing_field(MachineSpec& machine, std::string_view path) {
  const std::map<std::string_view, double*> general{
      {"host.front_end_s_per_request", &machine.host.front_end_s_per_request},
      {"host.front_end_s_per_token", &machine.host.front_end_s_per_token},
      {"host.step_s", &machine.host.step_s},
      {"host.step_s_per_request", &machine.host.step_s_per_request},
      {"device.kernel_launch_s", &machine.device.kernel_launch_s},
      {"device.memory.derate", &machine.device.memory.derate},
      {"device.compute.derate", &machine.device.compute.derate},
      {"interconnect.intra_node.link_latency_s", &machine.intra_node.link_latency_s},
      {"interconnect.intra_node.derate", &machine.intra_node.derate},
      {"interconnect.inter_node.link_latency_s", &machine.inter_node.link_latency_s},
      {"interconnect.inter_node.derate", &machine.inter_node.derate}};
  if (const auto found = general.find(path); found != general.end()) {
    return *found->second;
  }
  for (const LawField& field : law_fields()) {
    if (field.key.name == path) {
      if (!machine.fitted_law) {
        machine.fitted_law = LawCoefficients{};
      }
      return machine.fitted_law.value().*field.member;
    }
  }
  throw std::invalid_argument(std::string(path) + " is not a timing field");
}

double timing_value(MachineSpec machine, std::string_view path) {
  return timing_field(machine, path);
}

void scale_timing_field(MachineSpec& machine, std::string_view path, double ratio) {
  double& value = timing_field(machine, path);
  const Key& key = find_machine_field(path)->key;
  value = std::clamp(value * ratio, key.min, key.max);
}

}  // namespace orrery
