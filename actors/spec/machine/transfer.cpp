#include "spec/machine/transfer.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace orrery {
namespace {

/// How well a value is known.
enum class Standing { absent, assumed, borrowed, own };

Standing standing_of(const Fragment& machine, const std::string& path) {
  Standing best = Standing::absent;
  for (const Supplier& supplier : suppliers_of(machine, path)) {
    const bool is_borrowed = supplier.method.starts_with(transfer_method_prefix);
    best = std::max(best, supplier.method == "assumed" ? Standing::assumed
                          : is_borrowed                ? Standing::borrowed
                                                       : Standing::own);
  }
  return best;
}

}  // namespace

Node transfer_document(const Fragment& source, const Fragment& target, const std::string& name) {
  const std::string& from = source.name.text();
  if (!name.empty() && name != target.name.text()) {
    throw InputError(
        target.name.where(),
        "the machine is " + in_quotes(target.name.text()) + ", but --name is " + in_quotes(name),
        "Leave --name out.");
  }
  if (target.name.text().empty() || target.name.text() == from) {
    throw InputError({}, "a transfer from " + in_quotes(from) + " needs another machine to go to",
                     "Name it with --name, or give its fragments with --beside.");
  }
  if (pins_of(source).empty()) {
    throw InputError(
        source.where, in_quotes(from) + " has no pins of its own, so the transfer would be refused",
        fmt::format("Give its fragment with {}, or add that: the versions that its constants were "
                    "measured on.",
                    pins_path));
  }
  Fragment transfer{.name = target.name,
                    .authors = source.authors,
                    .date = source.date,
                    .method = std::string(transfer_method_prefix) + from,
                    .notes = "The constants of " + from + ", not measured on this machine."};
  std::vector<std::string> assumed;
  for (const auto& [path, value] : source.values) {
    const Standing here = standing_of(target, path);
    const bool is_assumed = standing_of(source, path) == Standing::assumed;
    if (is_within(path, pins_path)) {
      (transfer.values[path] = value).overrides = false;
    } else if (value.field->role == MachineField::Role::constant && here != Standing::own &&
               !(is_assumed && here == Standing::assumed)) {
      (transfer.values[path] = value).overrides = here != Standing::absent;
      if (is_assumed) {
        assumed.push_back(path);
      }
    }
  }
  if (!assumed.empty()) {
    transfer.notes += fmt::format(" Only assumed there: {}.", fmt::join(assumed, ", "));
  }
  return to_document(transfer);
}

}  // namespace orrery
