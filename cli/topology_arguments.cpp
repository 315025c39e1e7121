#include "cli/topology_arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/console.hpp"
#include "jobs/flag_values.hpp"
#include "jobs/topology_input.hpp"

namespace orrery {
namespace {

/// How `vllm bench serve` spells a traffic key.
std::string alias_of(std::string_view key) {
  static const std::map<std::string_view, std::string> aliases{
      {"requests", "--num-prompts"},          {"rate", "--request-rate"},
      {"concurrency", "--max-concurrency"},   {"prefix_tokens", "--random-prefix-len"},
      {"input_tokens", "--random-input-len"}, {"output_tokens", "--random-output-len"}};
  return aliases.contains(key) ? aliases.at(key) : "";
}

Option option_for(const KeyFlag& flag) {
  static const std::map<std::string, std::string> groups{{"", "Topology"},
                                                         {"traffic", "Traffic"},
                                                         {"router", "Router"},
                                                         {"engines", "Engine (for every pool)"},
                                                         {"slo", "SLO"}};
  const Key& key = flag.key;
  Option option{.name = flag.flag(),
                .kind = key.type == Key::Type::boolean ? Option::Kind::toggle : Option::Kind::value,
                .placeholder = key.type == Key::Type::duration ? "TIME" : "VALUE",
                .help = std::string(key.help),
                .group = groups.at(flag.section),
                .alias = alias_of(key.name)};
  if (!key.choices.empty()) {
    option.help += fmt::format(" [{}]", key.choices);
  }
  return option;
}

}  // namespace

std::vector<Option> with_topology_options(const std::vector<Option>& own) {
  std::vector<Option> options{
      {"TOPOLOGY", Option::Kind::value, "", "a topology file; without one, flags say it all"},
      {"--set", Option::Kind::values, "KEY=VALUE", "override any key: engines.main.replicas=8"},
      threads_option(),
      {"--nodes", Option::Kind::value, "N", "spread the engines over N more local processes"},
      plugin_option(),
      {"--allow-start-commands", Option::Kind::flag, "",
       "run the hosts' start commands, which 'orrery check' shows"}};
  options.insert(options.end(), own.begin(), own.end());
  std::ranges::transform(key_flags(), std::back_inserter(options), option_for);
  return options;
}

sdk::TopologyInput topology_from(const Arguments& arguments) {
  sdk::TopologyInput input{.file = arguments.value("TOPOLOGY"), .set = arguments.values("--set")};
  for (const KeyFlag& flag : key_flags()) {
    if (const auto text = arguments.value(flag.flag())) {
      input.flags.emplace(flag.key.name, *text);
    }
  }
  return input;
}

std::vector<Option> with_benchmark_options(std::vector<Option> own) {
  own.push_back({"--random-range-ratio", Option::Kind::value, "R",
                 "as given to 'vllm bench serve', which does not save it"});
  own.push_back({"--json", Option::Kind::flag, "", "print JSON"});
  std::vector<Option> options = with_topology_options(own);
  std::erase_if(options, [](const Option& option) { return option.group == "Traffic"; });
  options.front() = {"FILE", Option::Kind::values, "",
                     "a topology file, unless flags say it all; and results of vLLM's or SGLang's "
                     "benchmark, GuideLLM or AIPerf, or their folder"};
  return options;
}

sdk::CompareRequest benchmarks_from(const Arguments& arguments) {
  sdk::CompareRequest request{topology_from(arguments), arguments.values("FILE")};
  if (const auto text = arguments.value("--random-range-ratio")) {
    request.random_range_ratio = as_number(*text);
    if (!request.random_range_ratio) {
      throw InputError({"--random-range-ratio"}, "cannot be " + in_quotes(*text),
                       "Write the number that the benchmark was given.");
    }
  }
  return request;
}

sdk::JobOptions job_options_from(const Arguments& arguments) {
  const std::vector<std::string>& own = arguments.own_command;
  return {.threads = threads_from(arguments),
          .nodes = nodes_in(arguments.value("--nodes").value_or("0")),
          .node_program = own.front(),
          .allow_start_commands = arguments.has("--allow-start-commands"),
          .extensions = *arguments.extensions,
          .on_warning = [](const Problem& warning) { log_warnings({warning}); },
          .on_news = log_news,
          .node_arguments = {own.begin() + 1, own.end()}};
}

Option threads_option() {
  return {"--threads", Option::Kind::value, "N",
          "workers in a process (default: to suit the topology)"};
}

std::optional<std::size_t> threads_from(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.value("--threads");
  return text ? std::optional(threads_in(*text)) : std::nullopt;
}

}  // namespace orrery
