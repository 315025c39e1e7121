#include "spec/machine/validate.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace orrery {
namespace {

bool is_required(const Fragment& machine, const Key& key) {
  return key.required && (!is_within(key.name, law_section) || gives(machine, law_section));
}

void check_derate(const Fragment& machine, const Fragment::Value& peak, SpecRefusals& refusals) {
  const std::string_view path = peak.field->key.name;
  const std::string derate_path(peak.field->derate);
  const auto derate = machine.values.find(derate_path);
  if (!gives(machine, derate_path)) {
    refusals.push_back({SpecRule::derate,
                        {peak.node.where(), fmt::format("{} is a peak figure with no derate", path),
                         "Add " + derate_path + ": the share of it that is reached, in (0, 1]."}});
  } else if (derate != machine.values.end() &&
             as_number(peak.node).value_or(0) * as_number(derate->second.node).value_or(0) <
                 peak.field->key.min) {
    refusals.push_back(
        {SpecRule::shape,
         {peak.node.where(), fmt::format("{} is under a million a second once derated", path),
          "Raise it, or " + derate_path + "."}});
  }
}

void check_widths(const Fragment& machine, const SpecUse& use, Validation& result) {
  if (use.widths.empty()) {
    result.not_asked.emplace_back(
        "NO_DEFAULTS: whether the tables have the deployment's widths. Give them with "
        "--tensor-parallel-size.");
  }
  for (const MachineField& field : machine_fields()) {
    const std::string table(field.key.name);
    if (use.widths.empty() || field.table != MachineField::Table::by_width ||
        !(is_required(machine, field.key) || gives(machine, table))) {
      continue;
    }
    if (machine.malformed.contains(table)) {
      result.not_asked.push_back("NO_DEFAULTS: the widths of " + table + ", which is malformed.");
      continue;
    }
    const Node given = value_of(machine, field);
    for (const std::int64_t width : std::set(use.widths.begin(), use.widths.end())) {
      if (given.find(std::to_string(width)) == nullptr) {
        result.refusals.push_back(
            {SpecRule::no_defaults,
             {given.is_null() ? machine.where : given.where(),
              fmt::format("{} has no value at width {}", table, width),
              fmt::format("Add {}: {{{}: ...}}, measured at that width. No other width stands in "
                          "for it.",
                          table, width)}});
      }
    }
  }
}

std::string pins_text(const Pins& pins) {
  std::vector<std::string> entries;
  for (const auto& [component, version] : pins) {
    entries.push_back(component + ": " + in_quotes(version));
  }
  return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

std::string version_text(const Pins& pins, const std::string& component) {
  return pins.contains(component) ? component + " " + in_quotes(pins.at(component))
                                  : "no " + component;
}

Problem unpinned_transfer(const StatedTransfer& transfer) {
  if (transfer.fragments.empty()) {
    return {transfer.where,
            transfer.file +
                " is a transfer whose author did not say which stack the constants were "
                "measured on",
            fmt::format("Add {} to it, with the versions that they were measured on.", pins_path)};
  }
  return {transfer.where,
          fmt::format("{} is a saved merge of transfers ({}), and that merge left the pins out, if "
                      "there were any",
                      transfer.file, fmt::join(transfer.fragments, ", ")),
          fmt::format("Merge these in its place: {}", fmt::join(transfer.originals, " "))};
}

void compare_pins(const StatedTransfer& transfer, const Pins& machine, SpecRefusals& refusals) {
  Pins either = machine;
  either.insert(transfer.pins.begin(), transfer.pins.end());
  for (const auto& [component, version] : either) {
    if (!machine.contains(component) || !transfer.pins.contains(component) ||
        transfer.pins.at(component) != version) {
      refusals.push_back(
          {SpecRule::pinned_stack,
           {transfer.where,
            fmt::format("the transfer {} is pinned to {}, but the machine to {}", transfer.file,
                        version_text(transfer.pins, component), version_text(machine, component)),
            fmt::format("Use constants that were measured on the machine's stack. Or, if it runs "
                        "the transfer's, write {}: {} in the machine's own fragments.",
                        pins_path, pins_text(transfer.pins))}});
    }
  }
}

void check_transfers(const Fragment& machine, Validation& result) {
  const bool sees_machine = machine.documents > 1 && machine.is_legible &&
                            !machine.malformed.contains(std::string(pins_path));
  for (const StatedTransfer& transfer : machine.transfers) {
    if (transfer.pins.empty()) {
      result.refusals.push_back({SpecRule::pinned_stack, unpinned_transfer(transfer)});
    } else if (sees_machine) {
      compare_pins(transfer, pins_of(machine), result.refusals);
    } else {
      result.not_asked.push_back("PINNED_STACK: whether the transfer " + transfer.file +
                                 " has the machine's pins. Give the machine's own fragments too.");
    }
  }
  if (!machine.mixed_files.empty()) {
    (machine.transfers.empty() ? result.not_asked : result.asked_in_part)
        .push_back(fmt::format(
            "PINNED_STACK: whether every transfer has the machine's pins. A mixed document may "
            "hide a transfer: validate what {} was made from.",
            fmt::join(machine.mixed_files, ", ")));
  }
}

void check_stack(const Fragment& machine, const SpecUse& use, Validation& result) {
  const Pins pins = pins_of(machine);
  const std::string question = "PINNED_STACK: whether the running stack is the pinned one. ";
  if (use.stack.empty() || pins.empty()) {
    result.not_asked.push_back(
        question + (use.stack.empty() ? "Give it with --stack." : "The machine pins nothing."));
    return;
  }
  std::vector<std::string> unseen;
  for (const auto& [component, pinned] : pins) {
    const auto given = use.stack.find(component);
    if (given == use.stack.end()) {
      unseen.push_back(component);
    } else if (given->second != pinned && !use.strict) {
      result.stack_differences.push_back({component, pinned, given->second});
    } else if (given->second != pinned) {
      result.refusals.push_back(
          {SpecRule::pinned_stack,
           {machine.values.at(fmt::format("{}.{}", pins_path, component)).node.where(),
            fmt::format("the machine is pinned to {}, but the stack has {}",
                        version_text(pins, component), version_text(use.stack, component)),
            fmt::format("Run {}, or measure the constants again and pin the new version.",
                        version_text(pins, component))}});
    }
  }
  if (!unseen.empty()) {
    (unseen.size() == pins.size() ? result.not_asked : result.asked_in_part)
        .push_back(fmt::format("{}--stack does not give {}.", question, fmt::join(unseen, ", ")));
  }
}

Node sentences(const std::vector<std::string>& texts) {
  Node list = Node::list();
  for (const std::string& text : texts) {
    list.append(text);
  }
  return list;
}

}  // namespace

Pins read_stack(const Node& versions) {
  const auto is_version = [](const Node& entry) {
    return !entry.key().empty() && !entry.text().empty();
  };
  if (versions.is_scalar() || !std::ranges::all_of(versions.children(), is_version)) {
    throw InputError(
        versions.where(), "the stack is not a version for each component",
        "Write --stack cuda=12.8,nccl=2.27.3, or lines such as 'cuda: 12.8' in a file.");
  }
  Pins stack;
  for (const Node& entry : versions.children()) {
    stack[entry.key()] = entry.text();
  }
  return stack;
}

void check_complete(const Fragment& machine, SpecRefusals& refusals) {
  for (const MachineField& field : machine_fields()) {
    const std::string path(field.key.name);
    if (field.role != MachineField::Role::header && is_required(machine, field.key) &&
        !gives(machine, path)) {
      refusals.push_back({SpecRule::shape,
                          {machine.where, path + " is missing",
                           fmt::format("Add {}: {}.", path, field.key.help)}});
    } else if (!field.derate.empty() && machine.values.contains(path)) {
      check_derate(machine, machine.values.at(path), refusals);
    }
  }
}

Validation validate_machine(const Fragment& machine, const SpecUse& use, SpecRefusals refusals) {
  Validation result{std::move(refusals)};
  if (machine.is_legible) {
    check_complete(machine, result.refusals);
    check_widths(machine, use, result);
  } else {
    result.not_asked.emplace_back(
        "SHAPE, DERATE, NO_DEFAULTS: whether a field or a width is missing. A document could not "
        "be read.");
  }
  check_transfers(machine, result);
  check_stack(machine, use, result);
  return result;
}

Node to_node(const Validation& validation) {
  Node refusals = Node::list();
  for (const auto& [rule, problem] : validation.refusals) {
    refusals.append(Node::map({{"rule", rule_name(rule)},
                               {"what", describe({problem.where, problem.cause})},
                               {"remedy", problem.remedy}}));
  }
  Node differences = Node::list();
  for (const auto& [component, pinned, given] : validation.stack_differences) {
    differences.append(Node::map({{"component", component}, {"pinned", pinned}, {"given", given}}));
  }
  return Node::map({{"ok", validation.refusals.empty()},
                    {"refusals", refusals},
                    {"stack_differences", differences},
                    {"not_asked", sentences(validation.not_asked)},
                    {"asked_in_part", sentences(validation.asked_in_part)}});
}

}  // namespace orrery
