#include "spec/machine/machine_spec.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "spec/machine/validate.hpp"

namespace orrery {
namespace {

/// Specs that were stored before `device.vendor` existed name an AMD GPU as `mi300x` does.
std::string vendor_implied_by(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  const auto is_named = [&](const char* family) { return name.find(family) != std::string::npos; };
  return is_named("mi2") || is_named("mi3") || is_named("mi4") ? "amd" : "";
}

std::string architecture_implied_by(const MachineSpec::Device& device) {
  const double capability = device.compute_capability.value_or(0);
  if (device.vendor == "amd") {
    return capability == 9.4 ? "cdna3" : capability == 9.5 ? "cdna4" : "";
  }
  constexpr auto first_capabilities = std::to_array<std::pair<double, const char*>>(
      {{12, "blackwell-rtx"}, {10, "blackwell"}, {9, "hopper"}, {8.9, "ada"}, {8, "ampere"}});
  for (const auto& [first, architecture] : first_capabilities) {
    if (capability >= first) {
      return architecture;
    }
  }
  return "";
}

/// The fields that fragments with `bare: true` give. Any other fragment, such as a calibration,
/// describes a machine as its engine runs on it.
std::set<std::string> bare_fields_of(const Fragment& machine) {
  std::set<std::string> bare;
  if (!as_boolean(value_of(machine, *find_machine_field(bare_path))).value_or(false)) {
    return bare;
  }
  for (const Supplier& supplier : machine.suppliers) {
    if (supplier.paths.contains(std::string(bare_path))) {
      bare.insert(supplier.paths.begin(), supplier.paths.end());
    }
  }
  return bare;
}

}  // namespace

MachineSpec read_machine_spec(const Node& document) {
  return to_machine_spec(read_complete_fragment(document));
}

Fragment read_complete_fragment(const Node& document) {
  SpecRefusals refusals;
  Fragment machine = read_fragment(document, document.where().file, refusals);
  if (machine.is_legible) {
    check_complete(machine, refusals);
  }
  throw_if_any(as_problems(refusals));
  return machine;
}

MachineSpec to_machine_spec(const Fragment& machine) {
  MachineSpec spec{.name = machine.name.text()};
  for (const MachineField& field : machine_fields()) {
    if (const Node value = value_of(machine, field); !value.is_null() && field.store != nullptr) {
      field.store(spec, value);
    }
  }
  if (spec.device.vendor.empty()) {
    spec.device.vendor = vendor_implied_by(spec.name);
  }
  if (spec.device.architecture.empty()) {
    spec.device.architecture = architecture_implied_by(spec.device);
  }
  for (const LawField& field : law_fields()) {
    if (const auto value = as_number(value_of(machine, *find_machine_field(field.key.name)))) {
      spec.fitted_law = spec.fitted_law.value_or(LawCoefficients{});
      spec.fitted_law.value().*field.member = *value;
    }
  }
  spec.bare_fields = bare_fields_of(machine);
  return spec;
}

}  // namespace orrery
