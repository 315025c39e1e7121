#include "cli/topology_arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/document.hpp"
#include "cluster/topology/overrides.hpp"
#include "jobs/files/shared_paths.hpp"

namespace orrery {
namespace {

/// A key of the topology that has a flag. `section` is empty at the top level.
struct KeyFlag {
  std::string section;
  Key key;
  Option option;
};

/// How `vllm bench serve` spells a traffic key.
std::string alias_of(std::string_view key) {
  const std::map<std::string_view, std::string> aliases{
      {"requests", "--num-prompts"},          {"rate", "--request-rate"},
      {"concurrency", "--max-concurrency"},   {"prefix_tokens", "--random-prefix-len"},
      {"input_tokens", "--random-input-len"}, {"output_tokens", "--random-output-len"}};
  return aliases.contains(key) ? aliases.at(key) : "";
}

Option option_for(const Key& key, const std::string& group) {
  Option option{.name = "--" + std::string(key.name),
                .kind = key.type == Key::Type::boolean ? Option::Kind::toggle : Option::Kind::value,
                .placeholder = key.type == Key::Type::duration ? "TIME" : "VALUE",
                .help = std::string(key.help),
                .group = group,
                .alias = alias_of(key.name)};
  std::ranges::replace(option.name, '_', '-');
  if (!key.choices.empty()) {
    option.help += fmt::format(" [{}]", key.choices);
  }
  return option;
}

std::vector<KeyFlag> key_flags() {
  std::vector<KeyFlag> flags;
  const auto add = [&](const std::string& section, const std::string& group,
                       std::span<const Key> keys, std::initializer_list<std::string_view> except) {
    for (const Key& key : keys) {
      if (std::ranges::count(except, key.name) == 0) {
        flags.push_back({section, key, option_for(key, group)});
      }
    }
  };
  add("", "Topology", topology_keys(),
      {"version", "traffic", "router", "engines", "failures", "slo", "metrics", "hosts", "search",
       "not_replayable"});
  add("traffic", "Traffic", traffic_keys(), {"trace_digest"});
  add("router", "Router", router_keys(), {});
  add("engines", "Engine (for every pool)", pool_keys(),
      {"machine", "autoscale", "joins_at", "leaves_at"});
  add("slo", "SLO", slo_keys(), {});
  return flags;
}

std::optional<std::size_t> count_from(const Arguments& arguments, const std::string& flag,
                                      std::int64_t least, std::int64_t most) {
  const std::optional<std::string> text = arguments.value(flag);
  if (!text) {
    return std::nullopt;
  }
  const std::int64_t count = as_integer(*text).value_or(-1);
  if (count < least || count > most) {
    throw InputError({flag}, "cannot be " + in_quotes(*text),
                     fmt::format("Write a whole number from {} to {}.", least, most));
  }
  return count;
}

void apply_flag(Node& topology, const KeyFlag& flag, const std::string& text) {
  const std::string key(flag.key.name);
  // Only what can be a map, or a machine's fragments, is parsed, so that a path stays a path.
  const bool is_yaml = (flag.key.type == Key::Type::any && text.starts_with('{')) ||
                       (key == "machine" && text.starts_with('[') && text.ends_with(']'));
  const Node value = is_yaml ? parse_flag_value(text, flag.option.name)
                             : Node::plain(text).locate({flag.option.name});
  if (flag.section == "engines") {
    for (const std::string& pool : pool_names(topology)) {
      override_key(topology, {flag.section, pool, key}, value);
    }
  } else {
    override_key(topology, flag.section.empty() ? std::vector{key} : std::vector{flag.section, key},
                 value);
  }
}

}  // namespace

std::vector<Option> with_topology_options(const std::vector<Option>& own) {
  std::vector<Option> options{
      {"TOPOLOGY", Option::Kind::value, "", "a topology file; without one, flags say it all"},
      {"--set", Option::Kind::values, "KEY=VALUE", "override any key: engines.main.replicas=8"},
      threads_option(),
      {"--nodes", Option::Kind::value, "N", "spread the engines over N more local processes"},
      {"--allow-start-commands", Option::Kind::flag, "",
       "run the hosts' start commands, which 'orrery check' shows"}};
  options.insert(options.end(), own.begin(), own.end());
  for (const KeyFlag& flag : key_flags()) {
    options.push_back(flag.option);
  }
  return options;
}

Node topology_from(const Arguments& arguments) {
  const std::optional<std::string> path = arguments.value("TOPOLOGY");
  Node topology = path ? read_document(*path) : Node::map();
  Problems problems;
  // Sections and pools are set first, so that the flags reach those that there then are.
  const auto apply_assignments = [&](bool of_sections) {
    for (const std::string& assignment : arguments.values("--set")) {
      const std::string value = assignment.substr(assignment.find('=') + 1);
      if ((value.starts_with('{') || value == "null") == of_sections) {
        collect(problems, [&] { apply_assignment(topology, assignment); });
      }
    }
  };
  apply_assignments(true);
  for (const KeyFlag& flag : key_flags()) {
    if (const auto text = arguments.value(flag.option.name)) {
      collect(problems, [&] { apply_flag(topology, flag, *text); });
    }
  }
  apply_assignments(false);
  if (!path && topology.children().empty()) {
    problems.push_back({{},
                        "there is nothing to simulate",
                        "Name a topology file, or give --model and --machine."});
  }
  throw_if_any(problems);
  return with_trace_found(topology);
}

ClusterOptions cluster_options_from(const Arguments& arguments) {
  std::error_code unknown;
  return {.threads = threads_from(arguments),
          .nodes = count_from(arguments, "--nodes", 0, max_hosts - 1).value_or(0),
          .control_file = arguments.value("--control"),
          .extensions = *arguments.extensions,
          .allows_start_commands = arguments.has("--allow-start-commands"),
          .node_program = std::filesystem::read_symlink("/proc/self/exe", unknown)};
}

Option threads_option() {
  return {"--threads", Option::Kind::value, "N",
          "workers in a process (default: to suit the topology)"};
}

std::optional<std::size_t> threads_from(const Arguments& arguments) {
  return count_from(arguments, "--threads", 1, max_threads);
}

Time time_in(const std::string& text, const std::string& flag) {
  const double ns = as_duration_ns(text).value_or(-1);
  if (ns < 0 || ns > static_cast<double>(max_simulated_time.ns())) {
    throw InputError({flag}, "cannot be " + in_quotes(text),
                     "Write a duration of up to 10 years with a unit, such as 30s.");
  }
  return Time::from_ns(static_cast<std::int64_t>(ns));
}

std::optional<Time> time_from(const Arguments& arguments, const std::string& flag) {
  const std::optional<std::string> text = arguments.value(flag);
  return text ? std::optional(time_in(*text, flag)) : std::nullopt;
}

}  // namespace orrery
