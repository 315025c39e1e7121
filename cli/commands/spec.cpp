#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "base/document.hpp"
#include "base/json.hpp"
#include "base/node_of.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/main.hpp"
#include "cli/topology_arguments.hpp"
#include "cluster/service_actors.hpp"
#include "jobs/files/output_file.hpp"
#include "spec/machine/fragment.hpp"
#include "spec/registry_actor.hpp"

namespace orrery {
namespace {

/// The values of a flag that may be repeated, and may hold several with commas between.
std::vector<std::string> comma_separated(const Arguments& arguments, const std::string& flag) {
  std::vector<std::string> items;
  for (const std::string& value : arguments.values(flag)) {
    items.emplace_back();
    for (const char letter : value) {
      if (letter == ',') {
        items.emplace_back();
      } else if (letter != ' ' || !items.back().empty()) {
        items.back() += letter;
      }
    }
  }
  return items;
}

std::vector<std::int64_t> widths_from(const Arguments& arguments) {
  const std::string flag = "--tensor-parallel-size";
  std::vector<std::int64_t> widths;
  for (const std::string& text : comma_separated(arguments, flag)) {
    widths.push_back(as_integer(text).value_or(0));
    if (widths.back() < 1) {
      throw InputError({flag}, in_quotes(text) + " is not a width",
                       "Write whole numbers of at least 1, such as 2,8.");
    }
  }
  return widths;
}

Node stack_from(const Arguments& arguments) {
  const std::vector<std::string> values = arguments.values("--stack");
  if (values.size() == 1 && values.front().find('=') == std::string::npos) {
    return Node(values.front()).locate({"--stack"});
  }
  Node stack = Node::map().locate({"--stack"});
  for (const std::string& pair : comma_separated(arguments, "--stack")) {
    const std::string component = pair.substr(0, pair.find('='));
    if (stack.find(component) != nullptr) {
      throw InputError(stack.where(), in_quotes(component) + " is given twice", "Keep one.");
    }
    stack.append(pair.substr(std::min(pair.size(), component.size() + 1)), component);
  }
  return stack;
}

ExitStatus write_fragment(const Node& document, const Arguments& arguments) {
  const auto path = arguments.value("--out");
  if (!path) {
    print(to_yaml(document));
    return ExitStatus::done;
  }
  std::vector<std::string> inputs;
  for (const char* option : {"FILE", "--beside", "--log"}) {
    std::ranges::copy(arguments.values(option), std::back_inserter(inputs));
  }
  write_output(*path, to_yaml(document), inputs);
  return ExitStatus::done;
}

ExitStatus spec_merge(const Arguments& arguments) {
  ServiceActors services;
  return write_fragment(merge_specs(services.registry(), list_of(arguments.values("FILE"))),
                        arguments);
}

std::string validation_text(const Node& report) {
  std::string text;
  for (const Node& refusal : report.at("refusals").children()) {
    text += fmt::format("{}: {}\n  {}\n", refusal.at("rule").text(), refusal.at("what").text(),
                        refusal.at("remedy").text());
  }
  for (const Node& row : report.at("stack_differences").children()) {
    text += fmt::format("Warning: {} is pinned to {}, but the stack has {}.\n",
                        row.at("component").text(), in_quotes(row.at("pinned").text()),
                        in_quotes(row.at("given").text()));
  }
  for (const auto& [key, title] :
       {std::pair("not_asked", "Not asked"), {"asked_in_part", "Asked in part"}}) {
    for (const Node& check : report.at(key).children()) {
      text += fmt::format("{}: {}\n", title, check.text());
    }
  }
  const std::size_t refused = report.at("refusals").children().size();
  return text + (refused == 0 ? "Nothing was refused.\n" : fmt::format("Refused: {}.\n", refused));
}

ExitStatus spec_validate(const Arguments& arguments) {
  ServiceActors services;
  const Node report =
      validate_spec(services.registry(), list_of(arguments.values("FILE")), widths_from(arguments),
                    stack_from(arguments), arguments.has("--strict"));
  print(arguments.has("--json") ? to_json(report) : validation_text(report));
  return report.at("refusals").children().empty() ? ExitStatus::done : ExitStatus::refused;
}

std::string figure_text(const Node& value) {
  if (value.is_null()) {
    return "not given";
  }
  const auto number = value.kind() == Node::Kind::plain ? as_number(value) : std::nullopt;
  return number ? fmt::format("{:.12g}", *number) : value.text();
}

std::string explanation_text(const Node& explanation) {
  std::string text;
  for (const Node& row : explanation.at("fields").children()) {
    text += fmt::format("{}\n  value {}", row.at("path").text(), figure_text(row.at("value")));
    if (!row.at("value").is_null() && row.at("effective_value").is_null()) {
      text += ", with no derate";
    } else if (!row.at("value").is_null() && !row.at("derate").is_null()) {
      text += fmt::format(" x derate {} = effective value {}", figure_text(row.at("derate")),
                          figure_text(row.at("effective_value")));
    }
    for (const Node& supplier : row.at("suppliers").children()) {
      text += fmt::format("\n  supplied by {} ({})", supplier.at("fragment").text(),
                          supplier.at("method").text());
    }
    text += "\n";
  }
  return text;
}

ExitStatus spec_explain(const Arguments& arguments) {
  std::vector<std::string> words = arguments.values("FILE");
  if (words.size() < 2) {
    throw InputError(
        {}, "explain takes a spec, and then a path or a quantity",
        "Write it like 'orrery spec explain h100-sxm device.memory'. The quantities are "
        "kv-blocks, admission, collective and kv-transfer.");
  }
  const std::string subject = words.back();
  words.pop_back();
  ServiceActors services;
  const Node explanation = explain_spec(services.registry(), list_of(words), subject);
  print(arguments.has("--json") ? to_json(explanation) : explanation_text(explanation));
  return ExitStatus::done;
}

std::string utc_date() {
  const std::time_t now = std::time(nullptr);
  std::tm day{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F", gmtime_r(&now, &day))};
}

ExitStatus spec_probe_gpu(const Arguments& arguments) {
  if (!arguments.probe_gpu) {
    throw needs_python_package("--gpu");
  }
  if (arguments.has("--log") || arguments.has("--host")) {
    throw InputError({"--gpu"}, "cannot go with --log or --host", "Write a fragment for each.");
  }
  ServiceActors services;
  Node name = arguments.value("--name").value_or("my-machine");
  Node beside = Node::map();
  if (arguments.has("--beside")) {
    beside = merge_specs(services.registry(), list_of(arguments.values("--beside")));
    name = arguments.has("--name") || beside.find("name") == nullptr ? name : beside.at("name");
  } else if (Problems unknown; arguments.has("--name")) {
    collect(unknown, [&] { beside = merge_specs(services.registry(), Node::list().append(name)); });
  }
  Node document = parse_document(
      arguments.probe_gpu(arguments.value("--device").value_or("cuda"), to_json(beside)), "--gpu");
  document.set("schema_version", 1)
      .set("name", name)
      .set("provenance", Node(document.at("provenance")).set("date", utc_date()));
  SpecRefusals refusals;
  const Fragment fragment = read_fragment(document, "", refusals);
  throw_if_any(as_problems(refusals));
  return write_fragment(to_document(fragment), arguments);
}

ExitStatus spec_probe(const Arguments& arguments) {
  if (arguments.has("--gpu")) {
    return spec_probe_gpu(arguments);
  }
  for (const std::string flag : {"--device", "--beside"}) {
    if (arguments.has(flag)) {
      throw InputError({flag}, "is for timing a GPU", "Add --gpu.");
    }
  }
  ServiceActors services;
  // A log may come from another host than this one.
  const ProbeRequest request{.name = arguments.value("--name").value_or("my-machine"),
                             .date = utc_date(),
                             .host = arguments.has("--host") || !arguments.has("--log"),
                             .logs = arguments.values("--log"),
                             .overrides = arguments.has("--override")};
  return write_fragment(probe_spec(services.registry(), request), arguments);
}

ExitStatus spec_transfer(const Arguments& arguments) {
  ServiceActors services;
  const Node beside = arguments.has("--beside") ? list_of(arguments.values("--beside")) : Node();
  return write_fragment(transfer_spec(services.registry(), list_of(arguments.values("FILE")),
                                      arguments.value("--name").value_or(""), beside),
                        arguments);
}

}  // namespace

Command spec_command() {
  using Kind = Option::Kind;
  const Option files{.name = "FILE",
                     .kind = Kind::values,
                     .help = "fragments, folders of them, or a name from 'orrery list'",
                     .required = true};
  const Option out{.name = "--out",
                   .placeholder = "OUT",
                   .help = "the file to write, in place of standard output",
                   .alias = "-o"};
  const Option json{"--json", Kind::flag, "", "print JSON"};
  const Option widths{.name = "--tensor-parallel-size",
                      .kind = Kind::values,
                      .placeholder = "N,...",
                      .help = "the widths that the deployment uses",
                      .alias = "--widths"};
  return {
      .name = "spec",
      .description = "Merge, validate, explain, probe and transfer machine specs",
      .example = "orrery spec validate h100-sxm my-calibration.yaml",
      .subcommands = {
          {"merge",
           "Join the fragments of one machine",
           "orrery spec merge device.yaml host.yaml -o my-gpu.yaml",
           {files, out},
           spec_merge},
          {"validate",
           "List everything that is wrong with a spec, and what was not checked",
           "orrery spec validate h100-sxm --tensor-parallel-size 2,8 --stack cuda=12.8,nccl=2.27.3",
           {files,
            widths,
            {"--stack", Kind::values, "NAME=VERSION,...",
             "the running stack, or a YAML file of it"},
            {"--strict", Kind::flag, "", "refuse a stack that differs from the pins"},
            json},
           spec_validate},
          {"explain",
           "Show the fields behind a path or a quantity, and who supplied them",
           "orrery spec explain h100-sxm collective",
           {{.name = "FILE",
             .kind = Kind::values,
             .help = "the spec, then a path, kv-blocks, admission, collective or kv-transfer",
             .required = true},
            json},
           spec_explain},
          {"probe",
           "Write a fragment from this host, its GPU or vLLM's start-up logs",
           "orrery spec probe --name my-gpu --log tp1.log --log tp2.log -o my-gpu/startup.yaml",
           {{"--name", Kind::value, "NAME", "the machine; my-machine by default"},
            {"--log", Kind::values, "FILE", "the log of one start-up"},
            {"--host", Kind::flag, "", "count this host's cores, as is done without --log"},
            {"--gpu", Kind::flag, "", "time the GPU with PyTorch (needs the Python package)"},
            {"--device", Kind::value, "NAME", "for --gpu: cuda by default, cuda:N or cpu"},
            {"--beside", Kind::values, "FILE", "for --gpu: the spec that gives the name and peaks"},
            {"--override", Kind::flag, "", "let the figures replace those of other fragments"},
            out},
           spec_probe},
          {"transfer",
           "Carry a machine's constants over to another machine",
           "orrery spec transfer h100-sxm --beside my-gpu/datasheet.yaml -o my-gpu/transfer.yaml",
           {files,
            {"--name", Kind::value, "NAME", "the other machine"},
            {"--beside", Kind::values, "FILE",
             "its own fragments: what they give is left out, unless they only assume it"},
            out},
           spec_transfer},
      }};
}

}  // namespace orrery
