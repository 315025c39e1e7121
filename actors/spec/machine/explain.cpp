#include "spec/machine/explain.hpp"

#include <algorithm>
#include <cctype>

namespace orrery {
namespace {

/// The fields and sections that each quantity is worked out from.
std::map<std::string, std::vector<std::string>> quantity_paths() {
  return {{"kv-blocks", {"device.memory.capacity_bytes", std::string(reserve_path)}},
          {"admission",
           {"host.front_end_s_per_request", "host.front_end_s_per_token",
            "interconnect.router_relay_s"}},
          {"collective",
           {"device.count_per_node", "interconnect.nvlink_domain_gpus", "interconnect.intra_node",
            "interconnect.inter_node", "fitted_law.all_reduce", "fitted_law.exchange"}},
          {"kv-transfer",
           {"device.count_per_node", "interconnect.nvlink_domain_gpus", "interconnect.intra_node",
            "interconnect.inter_node", "fitted_law.kv_transfer"}}};
}

std::vector<std::string> paths_behind(const Fragment& machine, const std::string& subject) {
  std::string name = subject;
  std::ranges::transform(name, name.begin(), [](unsigned char letter) {
    return static_cast<char>(letter == ' ' || letter == '_' ? '-' : std::tolower(letter));
  });
  const auto quantities = quantity_paths();
  if (quantities.contains(name)) {
    return quantities.at(name);
  }
  const std::string path = machine.values.contains(subject) ? subject : normal_key(subject);
  std::vector<std::string> known;
  for (const MachineField& field : machine_fields()) {
    if (field.role == MachineField::Role::header) {
      continue;
    }
    if (path == field.key.name && !field.derate.empty()) {
      return {path, std::string(field.derate)};
    }
    if (is_within(field.key.name, path) || machine.values.contains(path)) {
      return {path};
    }
    known.emplace_back(field.key.name);
  }
  for (const auto& [quantity, paths] : quantities) {
    known.push_back(quantity);
  }
  const std::string nearest = suggest(path, known);
  throw InputError({}, in_quotes(subject) + " is neither a field of this spec nor a quantity",
                   (nearest.ends_with('?') ? nearest + " " : "") +
                       "End the command with a path such as device.memory, or with kv-blocks, "
                       "admission, collective or kv-transfer.");
}

/// The value under a path, with a number in its plainest spelling.
Node plain_value(const Fragment& machine, const std::string& path) {
  if (!machine.values.contains(path)) {
    return {};
  }
  const Node& value = machine.values.at(path).node;
  return as_number(value) && !is_within(path, pins_path) ? Node(as_number(value)) : value;
}

Node explained_row(const Fragment& machine, const MachineField& field, const std::string& path) {
  const Node value = plain_value(machine, path);
  const Node derate = plain_value(machine, std::string(field.derate));
  Node effective = field.derate.empty() ? value : Node();
  if (!value.is_null() && !derate.is_null()) {
    effective = as_number(value).value_or(0) * as_number(derate).value_or(0);
  }
  Node suppliers = Node::list();
  for (const Supplier& supplier : suppliers_of(machine, path)) {
    suppliers.append(Node::map({{"fragment", supplier.fragment}, {"method", supplier.method}}));
  }
  return Node::map({{"path", path},
                    {"value", value},
                    {"derate", derate},
                    {"effective_value", effective},
                    {"suppliers", suppliers}});
}

}  // namespace

Node explain_machine(const Fragment& machine, const std::string& subject) {
  const std::vector<std::string> wanted = paths_behind(machine, subject);
  const bool has_law = gives(machine, law_section) || is_within(wanted.front(), law_section);
  Node rows = Node::list();
  for (const MachineField& field : machine_fields()) {
    std::vector<std::string> paths = paths_of(machine, field);
    if (paths.empty() && (has_law || !is_within(field.key.name, law_section))) {
      paths.emplace_back(field.key.name);
    }
    for (const std::string& path : paths) {
      if (std::ranges::any_of(wanted, [&](const auto& each) { return is_within(path, each); })) {
        rows.append(explained_row(machine, field, path));
      }
    }
  }
  return Node::map({{"name", machine.name}, {"fields", rows}});
}

}  // namespace orrery
