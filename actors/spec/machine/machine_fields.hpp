#pragma once

#include <span>

#include "base/fields.hpp"
#include "spec/machine/machine_spec.hpp"

namespace orrery {

constexpr std::string_view pins_path = "device.software_pinned_to";
constexpr std::string_view calibration_path = "calibration";
constexpr std::string_view reserve_path =
    "device.runtime_constants.driver_and_collective_reserve_bytes";
/// An optional section: its required fields are required only once one of its fields is given.
constexpr std::string_view law_section = "fitted_law";
constexpr std::string_view bare_path = "fitted_law.bare";
constexpr std::string_view transfer_method_prefix = "transferred-from:";

/// One field of a machine spec. The key's name is its dotted path.
struct MachineField {
  enum class Role {
    /// Measured or assumed, and carried over by a transfer.
    constant,
    /// True of this machine alone, such as a data sheet's figure.
    own,
    /// About the fragment, not the machine.
    header,
  };
  /// A table merges entry by entry.
  enum class Table { none, by_width, by_component };

  Key key;
  /// For a peak figure: the field that derates it.
  std::string_view derate;
  /// Stores a value that suits the key. Null for a field that is only kept in the document.
  void (*store)(MachineSpec&, const Node&) = nullptr;
  /// Checks what the key's type cannot, and reports to `fields.refuse`. It sees one fragment.
  void (*check)(const Fields& fields, std::string_view path) = nullptr;
  Role role = Role::constant;
  Table table = Table::none;
};

/// Every field, in the order of a spec file.
std::span<const MachineField> machine_fields();

/// Null if no field has this path.
const MachineField* find_machine_field(std::string_view path);

/// Whether there are fields under this path.
bool is_machine_section(std::string_view path);

}  // namespace orrery
