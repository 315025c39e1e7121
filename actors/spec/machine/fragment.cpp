#include "spec/machine/fragment.hpp"

#include <algorithm>
#include <array>

namespace orrery {
namespace {

void set_dotted(Node& map, std::string_view path, const Node& value) {
  const std::size_t dot = path.find('.');
  if (dot == std::string_view::npos) {
    map.set(path, value);
    return;
  }
  const Node* existing = map.find(path.substr(0, dot));
  Node section = existing != nullptr ? *existing : Node::map();
  map.set(path.substr(0, dot), {});  // While it shares the section's entries, they would be copied.
  set_dotted(section, path.substr(dot + 1), value);
  map.set(path.substr(0, dot), std::move(section));
}

template <class Texts>
Node text_list(const Texts& texts) {
  Node list = Node::list();
  for (const std::string& text : texts) {
    list.append(text);
  }
  return list;
}

Node without_blanks(const Node& map) {
  Node kept = Node::map();
  for (const Node& entry : map.children()) {
    if (!entry.text().empty() || !entry.children().empty()) {
      kept.append(entry, entry.key());
    }
  }
  return kept;
}

Node provenance_section(const Fragment& fragment) {
  std::string authors;
  for (const std::string& author : fragment.authors) {
    authors += (authors.empty() ? "" : ", ") + author;
  }
  Node overrides = Node::list();
  for (const auto& [path, value] : fragment.values) {
    if (value.overrides) {
      overrides.append(path);
    }
  }
  Node suppliers = Node::list();
  for (const Supplier& supplier : fragment.suppliers) {
    if (!fragment.fragments.empty() && !supplier.paths.empty()) {
      suppliers.append(without_blanks(Node::map({{"fragment", supplier.fragment},
                                                 {"method", supplier.method},
                                                 {"notes", supplier.notes},
                                                 {"fields", text_list(supplier.paths)}})));
    }
  }
  return without_blanks(Node::map({{"authored_by", authors},
                                   {"date", fragment.date},
                                   {"method", fragment.method},
                                   {"notes", fragment.notes},
                                   {"overrides", overrides},
                                   {"fragments", text_list(fragment.fragments)},
                                   {"saved_merges", text_list(fragment.saved_merges)},
                                   {"suppliers", suppliers}}));
}

}  // namespace

std::string_view rule_name(SpecRule rule) {
  constexpr auto names = std::to_array<std::string_view>(
      {"SHAPE", "VERSION", "SEPARATION", "DERATE", "NO_DEFAULTS", "ONE_MACHINE", "PINNED_STACK"});
  return names.at(static_cast<std::size_t>(rule));
}

Problems as_problems(const SpecRefusals& refusals) {
  Problems problems;
  for (const SpecRefusal& refusal : refusals) {
    problems.push_back(refusal.problem);
    problems.back().cause += " [" + std::string(rule_name(refusal.rule)) + "]";
  }
  return problems;
}

bool is_within(std::string_view path, std::string_view section) {
  return path.starts_with(section) &&
         (path.size() == section.size() || path[section.size()] == '.');
}

bool gives(const Fragment& fragment, std::string_view section) {
  return std::ranges::any_of(fragment.values,
                             [&](const auto& value) { return is_within(value.first, section); }) ||
         std::ranges::any_of(fragment.malformed, [&](const std::string& path) {
           return is_within(path, section) || is_within(section, path);
         });
}

Pins pins_of(const Fragment& fragment) {
  Pins pins;
  for (const auto& [path, value] : fragment.values) {
    if (value.field->key.name == pins_path) {
      pins[value.entry] = value.node.text();
    }
  }
  return pins;
}

std::vector<Supplier> suppliers_of(const Fragment& fragment, const std::string& path) {
  std::vector<Supplier> found;
  for (const Supplier& supplier : fragment.suppliers) {
    if (supplier.paths.contains(path)) {
      found.push_back({supplier.fragment, supplier.method});
    }
  }
  return found;
}

std::vector<std::string> paths_of(const Fragment& fragment, const MachineField& field) {
  std::vector<std::string> paths;
  for (auto at = fragment.values.lower_bound(std::string(field.key.name));
       at != fragment.values.end() && at->first.starts_with(field.key.name); ++at) {
    if (at->second.field == &field) {
      paths.push_back(at->first);
    }
  }
  if (field.table == MachineField::Table::by_width) {
    std::ranges::stable_sort(paths, {}, &std::string::size);
  }
  return paths;
}

Node value_of(const Fragment& fragment, const MachineField& field) {
  if (field.table == MachineField::Table::none) {
    const auto found = fragment.values.find(std::string(field.key.name));
    return found == fragment.values.end() ? Node() : found->second.node;
  }
  Node table = Node::map();
  for (const std::string& path : paths_of(fragment, field)) {
    const Fragment::Value& value = fragment.values.at(path);
    table.append(value.node, value.entry).locate(value.node.where());
  }
  return table.children().empty() ? Node() : table;
}

Node to_document(const Fragment& fragment) {
  Node document = Node::map({{"schema_version", 1},
                             {"name", fragment.name},
                             {"provenance", provenance_section(fragment)}});
  for (const MachineField& field : machine_fields()) {
    if (const Node value = value_of(fragment, field); !value.is_null()) {
      set_dotted(document, field.key.name, value);
    }
  }
  return document.locate(fragment.where);
}

}  // namespace orrery
