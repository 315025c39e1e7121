#include "spec/evidence/machine_origin.hpp"

#include <algorithm>

#include "spec/registry.hpp"

namespace orrery {
namespace {

bool bears_on_time(std::string_view path) {
  constexpr auto others = std::to_array<std::string_view>(
      {"host.cores", "device.memory.capacity_bytes", reserve_path, pins_path, calibration_path});
  return std::ranges::none_of(others, [&](auto other) { return is_within(path, other); });
}

bool is_calibrated(const Fragment& machine, const std::string& path) {
  return std::ranges::any_of(machine.suppliers, [&](const Supplier& supplier) {
    return supplier.method == "fitted" && supplier.paths.contains(path) &&
           supplier.notes.find(calibration_mark) != std::string::npos;
  });
}

bool is_mostly_transferred(const Fragment& machine) {
  std::int64_t lead = 0;
  for (const Supplier& supplier : machine.suppliers) {
    const std::int64_t count = std::ranges::count_if(supplier.paths, bears_on_time);
    lead += supplier.method.starts_with(transfer_method_prefix) ? count
            : supplier.method == "fitted"                       ? -count
                                                                : 0;
  }
  return lead > 0;
}

bool holds_the_same(const Fragment& one, const Fragment& other, const std::string& path) {
  if (!one.values.contains(path) || !other.values.contains(path)) {
    return false;
  }
  const Node& left = one.values.at(path).node;
  const Node& right = other.values.at(path).node;
  return left.text() == right.text() || (as_number(left) && as_number(left) == as_number(right));
}

}  // namespace

MachineOrigin origin_of(const Fragment& given) {
  const Fragment* const shipped = shipped_fragments(given.name.text());
  if (shipped == nullptr) {
    return MachineOrigin::written;
  }
  MachineOrigin origin = is_mostly_transferred(*shipped) || is_mostly_transferred(given)
                             ? MachineOrigin::transferred
                             : MachineOrigin::shipped;
  for (const Fragment* const side : {&given, shipped}) {
    for (const auto& [path, value] : side->values) {
      if (!holds_the_same(given, *shipped, path) && bears_on_time(path) &&
          !is_calibrated(given, path)) {
        const bool is_of_gpu = is_within(path, "device") || is_within(path, law_section);
        origin = std::max(origin, is_of_gpu ? MachineOrigin::written : MachineOrigin::altered);
      }
    }
  }
  return origin;
}

std::optional<OwnRuns> own_runs_of(const Node& machine) {
  const Node* const record = machine.find(calibration_path);
  if (record == nullptr) {
    return std::nullopt;
  }
  Problems none;
  const Fields fields(Node::map().set(calibration_path, *record), std::array{Key{calibration_path}},
                      "", none);
  return read_own_runs(fields, calibration_path);
}

}  // namespace orrery
