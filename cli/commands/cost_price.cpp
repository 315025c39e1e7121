#include <fmt/core.h>

#include "base/json.hpp"
#include "cli/commands/cost.hpp"
#include "cli/console.hpp"
#include "cli/topology_arguments.hpp"
#include "jobs/cost/step_price.hpp"
#include "sdk/extensions.hpp"

namespace orrery {
namespace {

std::int64_t flag_count(const std::string& flag, const std::string& text, std::int64_t min) {
  const auto max = static_cast<std::int64_t>(max_context_limit);
  const std::int64_t count = as_integer(text).value_or(-1);
  if (count < min || count > max) {
    throw InputError({flag}, "cannot take " + in_quotes(text),
                     fmt::format("Write a whole number from {} to {}.", min, max));
  }
  return count;
}

std::vector<PrefillChunk> prefills_from(const Arguments& arguments) {
  std::vector<PrefillChunk> prefills;
  for (const std::string& text : arguments.values("--prefill")) {
    const std::size_t colon = text.find(':');
    prefills.push_back(
        {flag_count("--prefill", text.substr(0, colon), 1),
         colon == std::string::npos ? 0 : flag_count("--prefill", text.substr(colon + 1), 0)});
  }
  return prefills;
}

StepPriceRequest step_from(const Arguments& arguments) {
  const std::vector<PrefillChunk> prefills = prefills_from(arguments);
  if (arguments.has("--decodes") != arguments.has("--context") ||
      (!arguments.has("--decodes") && prefills.empty())) {
    throw InputError({}, "the batch needs --decodes with --context, or --prefill, or both",
                     "Write, say, --decodes 32 --context 1000 --prefill 512.");
  }
  return {topology_from(arguments),
          arguments.value("--pool"),
          prefills,
          flag_count("--decodes", arguments.value("--decodes").value_or("0"), 0),
          flag_count("--context", arguments.value("--context").value_or("1"), 1),
          flag_count("--loaded", arguments.value("--loaded").value_or("0"), 0)};
}

ExitStatus show_step_price(const Arguments& arguments) {
  const sdk::JobOptions options = job_options_from(arguments);
  JobContext job(options, adapted(options.extensions));
  const StepPrice price = price_one_step(step_from(arguments), job);
  print(arguments.has("--json") ? to_json(to_node(price)) : step_price_text(price.cost));
  return ExitStatus::done;
}

}  // namespace

Command cost_price_command() {
  using Kind = Option::Kind;
  return {"price", "Show the cost of one step, by term and provenance",
          "orrery cost price --model llama-3.1-8b --machine h100-sxm --decodes 32 --context 1000",
          with_topology_options({
              {"--pool", Kind::value, "NAME", "the pool, if the topology has several"},
              {"--decodes", Kind::value, "N", "requests that compute one token each"},
              {"--context", Kind::value, "TOKENS", "the context of each, with that token"},
              {"--prefill", Kind::values, "NEW[:CACHED]", "a chunk of a prompt; may be repeated"},
              {"--loaded", Kind::value, "TOKENS", "tokens whose KV comes from the CPU tier"},
              {"--json", Kind::flag, "", "print JSON"},
          }),
          show_step_price};
}

Command cost_command() {
  return {.name = "cost",
          .description = "Price one step, or import measured prices",
          .example = cost_price_command().example,
          .subcommands = {cost_price_command(), cost_import_command()}};
}

}  // namespace orrery
