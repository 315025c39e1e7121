#include <fmt/core.h>

#include <algorithm>

#include "base/json.hpp"
#include "cli/console.hpp"
#include "cli/cost.hpp"
#include "cli/topology_arguments.hpp"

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

BatchView batch_from(const Arguments& arguments, std::span<const PrefillChunk> prefills,
                     const ModelShape& model) {
  if (arguments.has("--decodes") != arguments.has("--context") ||
      (!arguments.has("--decodes") && prefills.empty())) {
    throw InputError({}, "the batch needs --decodes with --context, or --prefill, or both",
                     "Write, say, --decodes 32 --context 1000 --prefill 512.");
  }
  const std::int64_t decodes =
      flag_count("--decodes", arguments.value("--decodes").value_or("0"), 0);
  const std::int64_t context =
      flag_count("--context", arguments.value("--context").value_or("1"), 1);
  const std::int64_t window = model.window_tokens();
  return {decodes,
          decodes * context,
          prefills,
          decodes * std::min(context, window),
          context < window ? decodes : 0,
          flag_count("--loaded", arguments.value("--loaded").value_or("0"), 0)};
}

const Pool& chosen_pool(const Arguments& arguments, const std::vector<Pool>& pools) {
  const auto wanted = arguments.value("--pool");
  std::vector<std::string> names;
  for (const Pool& pool : pools) {
    if (wanted ? pool.name == *wanted : pools.size() == 1) {
      return pool;
    }
    names.push_back(pool.name);
  }
  throw InputError({"--pool"},
                   wanted ? "there is no pool " + in_quotes(*wanted)
                          : "is needed, because the topology has several pools",
                   suggest(wanted.value_or(""), names));
}

Node step_cost_node(const Pool& pool, const StepCost& cost) {
  Node terms = Node::list();
  for (const CostTerm& part : cost.terms()) {
    const Provenance& provenance = part.provenance;
    Node refusals = Node::list();
    for (const Refusal& refusal : provenance.refusals()) {
      refusals.append(Node::map({{"source", refusal.source()}, {"reason", refusal.reason()}}));
    }
    terms.append(
        Node::map({{"name", part.name},
                   {"seconds", part.seconds},
                   {"species", species_names[static_cast<std::size_t>(provenance.species())]},
                   {"detail", provenance.detail()},
                   {"source", provenance.source()},
                   {"refusals", refusals}}));
  }
  return Node::map({{"pool", pool.name},
                    {"seconds", cost.total_s()},
                    {"duration_ns", cost.duration_ns()},
                    {"terms", terms}});
}

std::string step_cost_text(const StepCost& cost) {
  std::string text = fmt::format("{:<24}{:>12}{:>8}  provenance\n", "term", "ms", "share");
  for (const CostTerm& part : cost.terms()) {
    text += fmt::format("{:<24}{:>12.4f}{:>7.1f}%  {}\n", part.name, part.seconds * 1e3,
                        100 * part.seconds / cost.total_s(), describe(part.provenance));
  }
  return text + fmt::format("{:<24}{:>12.4f}\n", "total", cost.total_s() * 1e3);
}

ExitStatus price_one_step(const Arguments& arguments) {
  const std::vector<PrefillChunk> prefills = prefills_from(arguments);
  Cluster cluster(topology_from(arguments), cluster_options_from(arguments));
  log_warnings(cluster.warnings());
  log_warnings(cluster.deployment().misfits);
  const Pool& pool = chosen_pool(arguments, cluster.deployment().pools);
  const StepCost cost =
      cluster.price(pool, batch_from(arguments, prefills, cluster.deployment().model));
  print(arguments.has("--json") ? to_json(step_cost_node(pool, cost)) : step_cost_text(cost));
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
          price_one_step};
}

Command cost_command() {
  return {.name = "cost",
          .description = "Price one step, or import measured prices",
          .example = cost_price_command().example,
          .subcommands = {cost_price_command(), cost_import_command()}};
}

}  // namespace orrery
