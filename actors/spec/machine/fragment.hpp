#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "spec/machine/machine_fields.hpp"

namespace orrery {

enum class SpecRule { shape, version, separation, derate, no_defaults, one_machine, pinned_stack };

/// The rule as users see it, such as `PINNED_STACK`.
std::string_view rule_name(SpecRule rule);

struct SpecRefusal {
  SpecRule rule = SpecRule::shape;
  Problem problem;
};

using SpecRefusals = std::vector<SpecRefusal>;

/// The refusals as errors, each of which names its rule.
Problems as_problems(const SpecRefusals& refusals);

/// A version for each component of a software stack.
using Pins = std::map<std::string, std::string>;

/// The file in which some values were first written.
struct Supplier {
  std::string fragment;
  std::string method;
  std::string notes;
  std::set<std::string> paths;
};

/// A fragment whose constants were carried over from another machine. Its pins are kept apart
/// from the merged values, so that they can be checked against the machine's own.
struct StatedTransfer {
  std::string file;
  Location where;
  Pins pins;
  /// For a saved merge: all that it was merged from, and those that are not merges themselves.
  std::vector<std::string> fragments;
  std::vector<std::string> originals;
};

/// Part of a machine spec, or several parts merged.
struct Fragment {
  struct Value {
    const MachineField* field = nullptr;
    /// The width or component, in a field that is a table.
    std::string entry;
    Node node;
    /// Whether it replaces what other fragments give.
    bool overrides = false;
  };

  /// What messages and merges call it.
  std::string file;
  Location where;
  /// Null if it names no machine.
  Node name;
  std::vector<std::string> authors;
  std::string date;
  std::string method;
  std::string notes;
  std::vector<std::string> fragments;
  /// Those of `fragments` that were merges themselves.
  std::vector<std::string> saved_merges;
  std::vector<Supplier> suppliers;
  /// By dotted path. Each entry of a table has a path of its own.
  std::map<std::string, Value> values;

  /// Fields that were given but refused, and so are not missing.
  std::set<std::string> malformed;
  /// False if a document could not be read at all.
  bool is_legible = true;
  std::size_t documents = 1;
  std::vector<StatedTransfer> transfers;
  /// Documents whose method is `mixed`, which may hide a transfer.
  std::vector<std::string> mixed_files;
};

/// Whether `path` is `section` or lies inside it.
bool is_within(std::string_view path, std::string_view section);

/// Whether a fragment gives a field, or a part of a section, even if it is malformed.
bool gives(const Fragment& fragment, std::string_view section);

Pins pins_of(const Fragment& fragment);
std::vector<Supplier> suppliers_of(const Fragment& fragment, const std::string& path);
/// The paths that it gives for a field: one, or a table's entries in their natural order.
std::vector<std::string> paths_of(const Fragment& fragment, const MachineField& field);
/// A field's value, with a table put together again. Null if it is not given.
Node value_of(const Fragment& fragment, const MachineField& field);

/// Reads what is well formed in a document, and adds the rest to `refusals`.
Fragment read_fragment(const Node& document, const std::string& file, SpecRefusals& refusals);

/// The document that `read_fragment` reads back.
Node to_document(const Fragment& fragment);

}  // namespace orrery
