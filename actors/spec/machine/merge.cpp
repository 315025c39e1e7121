#include "spec/machine/merge.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace orrery {
namespace {

bool same_value(const Node& left, const Node& right) {
  if (left.is_scalar() && right.is_scalar()) {
    return left.text() == right.text() || (as_number(left) && as_number(left) == as_number(right));
  }
  if (left.is_map() && right.is_map()) {
    return left.children().size() == right.children().size() &&
           std::ranges::all_of(left.children(), [&](const Node& entry) {
             return right.find(entry.key()) != nullptr && same_value(entry, right.at(entry.key()));
           });
  }
  return left.kind() == right.kind() &&
         std::ranges::equal(left.children(), right.children(), same_value);
}

bool agree(const Fragment::Value& left, const Fragment::Value& right) {
  return left.field->key.name == pins_path ? left.node.text() == right.node.text()
                                           : same_value(left.node, right.node);
}

void append_new(std::vector<std::string>& list, const std::vector<std::string>& more) {
  std::set<std::string> seen(list.begin(), list.end());
  for (const std::string& item : more) {
    if (seen.insert(item).second) {
      list.push_back(item);
    }
  }
}

/// "'0.8' in a.yaml", and who first supplied it if that was another file.
std::string cite(const Fragment& fragment, const std::string& path) {
  const Node& value = fragment.values.at(path).node;
  const std::vector<Supplier> suppliers = suppliers_of(fragment, path);
  const bool is_own = suppliers.empty() || suppliers.front().fragment == fragment.file;
  return fmt::format("{} in {}{}", value.is_scalar() ? in_quotes(value.text()) : "one table",
                     fragment.file, is_own ? "" : " (from " + suppliers.front().fragment + ")");
}

SpecRefusal disagreement(const Fragment& first, const Fragment& second, const std::string& path) {
  const bool is_pin = is_within(path, pins_path);
  return {is_pin ? SpecRule::pinned_stack : SpecRule::one_machine,
          {second.values.at(path).node.where(),
           fmt::format("{} is {}, but {}", path, cite(first, path), cite(second, path)),
           fmt::format("{} Or add 'overrides: [{}]' to the provenance of the one that should win.",
                       is_pin ? "Merge only fragments that were measured on one stack."
                              : "Remove it from one of them.",
                       path)}};
}

void merge_names(const std::vector<Fragment>& fragments, Fragment& merged, SpecRefusals& refusals) {
  const Fragment* first = nullptr;
  for (const Fragment& fragment : fragments) {
    if (fragment.name.is_null()) {
      continue;
    }
    if (first == nullptr) {
      first = &fragment;
      merged.name = fragment.name;
    } else if (fragment.name.text() != merged.name.text()) {
      refusals.push_back(
          {SpecRule::one_machine,
           {fragment.name.where(),
            fmt::format("{} names the machine {}, but {} names {}", first->file,
                        in_quotes(merged.name.text()), fragment.file,
                        in_quotes(fragment.name.text())),
            "Give them one name if they describe one machine. To carry constants over from "
            "another, use 'orrery spec transfer'."}});
    }
  }
}

void merge_provenance(const std::vector<Fragment>& fragments, Fragment& merged) {
  for (const Fragment& fragment : fragments) {
    append_new(merged.authors, fragment.authors);
    merged.date = std::max(merged.date, fragment.date);
    merged.method = fragment.method == fragments.front().method && merged.method != "mixed"
                        ? fragment.method
                        : "mixed";
    append_new(merged.fragments, fragment.fragments);
    append_new(merged.saved_merges, fragment.saved_merges);
    append_new(merged.mixed_files, fragment.mixed_files);
    merged.transfers.insert(merged.transfers.end(), fragment.transfers.begin(),
                            fragment.transfers.end());
    merged.malformed.insert(fragment.malformed.begin(), fragment.malformed.end());
    merged.is_legible = merged.is_legible && fragment.is_legible;
    merged.documents += fragment.documents;
  }
  for (const Fragment& fragment : fragments) {
    append_new(merged.fragments, {fragment.file});
    if (!fragment.fragments.empty()) {
      append_new(merged.saved_merges, {fragment.file});
    }
  }
}

void merge_values(const std::vector<Fragment>& fragments, Fragment& merged,
                  SpecRefusals& refusals) {
  std::map<std::string, const Fragment*> winners;
  for (const Fragment& fragment : fragments) {
    for (const auto& [path, value] : fragment.values) {
      if (value.overrides || !winners.contains(path)) {
        winners[path] = &fragment;
        merged.values[path] = value;
      }
    }
  }
  for (const Fragment& fragment : fragments) {
    for (const auto& [path, value] : fragment.values) {
      const Fragment::Value& won = winners.at(path)->values.at(path);
      if (!won.overrides && !agree(won, value)) {
        refusals.push_back(disagreement(*winners.at(path), fragment, path));
      }
      // Once an override has replaced a plain value, it is a plain value itself. Until then it
      // stays an override, also in a saved merge.
      merged.values.at(path).overrides &= value.overrides;
    }
  }
}

void merge_suppliers(const Fragment& fragment, Fragment& merged) {
  for (const Supplier& supplier : fragment.suppliers) {
    auto known = std::ranges::find_if(merged.suppliers, [&](const Supplier& other) {
      return other.fragment == supplier.fragment && other.method == supplier.method;
    });
    if (known == merged.suppliers.end()) {
      known = merged.suppliers.insert(known, {supplier.fragment, supplier.method, supplier.notes});
    }
    for (const std::string& path : supplier.paths) {
      if (fragment.values.contains(path) &&
          agree(fragment.values.at(path), merged.values.at(path))) {
        known->paths.insert(path);
      }
    }
  }
}

}  // namespace

Fragment merge_fragments(const std::vector<Fragment>& fragments, SpecRefusals& refusals) {
  Fragment merged{.documents = 0};
  if (!fragments.empty()) {
    merged.where = fragments.front().where;
  }
  merge_names(fragments, merged, refusals);
  merge_provenance(fragments, merged);
  merge_values(fragments, merged, refusals);
  for (const Fragment& fragment : fragments) {
    merge_suppliers(fragment, merged);
  }
  return merged;
}

}  // namespace orrery
