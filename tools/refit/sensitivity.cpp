#include "tools/refit/sensitivity.hpp"

#include <cmath>
#include <iostream>
#include <numeric>
#include <utility>

#include "base/document.hpp"
#include "base/json.hpp"
#include "cluster/cluster.hpp"
#include "cost/law/deployment_law.hpp"
#include "jobs/topology_input.hpp"
#include "spec/machine/machine_fields.hpp"
#include "spec/machine/timing_fields.hpp"
#include "spec/stack/stack.hpp"

namespace orrery::refit {
namespace {

/// The load of a run, as a simulation of it found it.
struct Load {
  /// Over all replicas.
  double decoding_requests = 0;
  double context_tokens = 0;
  /// The part of a prompt that no cache holds.
  double prompt_tokens = 0;
};

/// Appends a step's time on the GPU, the host's time beside that, and the host's time after it.
void add_step(const StepLaw& law, const BatchView& batch, std::vector<double>& parts_s) {
  const ByTerm<double> by_term = law.seconds(batch);
  const DecodeLaw host = law.decode_law(batch);
  parts_s.insert(parts_s.end(),
                 {std::accumulate(by_term.begin(), by_term.begin() + term::host, 0.0),
                  host.overlapped_host_s, host.exposed_host_s});
}

BatchView decode_step(const Pool& pool, const ModelShape& model, const Load& load) {
  const auto ranks = static_cast<double>(pool.replicas * pool.settings.data_parallel_size *
                                         pool.settings.pipeline_parallel_size);
  const auto requests = std::max<std::int64_t>(1, std::llround(load.decoding_requests / ranks));
  const std::int64_t context = std::llround(load.context_tokens);
  return {.decode_requests = requests,
          .decode_context_tokens = requests * context,
          .decode_window_tokens = requests * std::min(context, model.window_tokens())};
}

/// The parts of five things: a decode step, a step with one prompt, a step that is full of prompts,
/// and a request's service and delay in the front end.
std::vector<double> typical_parts_s(const Deployment& deployment, const MachineSpec& machine,
                                    const Load& load) {
  const auto pool_without = [&](PoolRole role) -> const Pool& {
    return *std::ranges::find_if(deployment.pools,
                                 [&](const Pool& pool) { return pool.settings.role != role; });
  };
  const auto law_of = [&](const Pool& pool) {
    return deployment_law(machine, machine.fitted_law.value_or(LawCoefficients{}), deployment.model,
                          pool.settings);
  };
  const Pool& decoder = pool_without(PoolRole::prefill);
  const Pool& prefiller = pool_without(PoolRole::decode);
  std::vector<double> parts_s;
  StepLaw law = law_of(decoder);
  BatchView step = decode_step(decoder, deployment.model, load);
  add_step(law, step, parts_s);
  if (&prefiller != &decoder) {
    law = law_of(prefiller);
    step = {};
  }
  const std::int64_t budget = prefiller.settings.max_num_batched_tokens;
  const std::int64_t prompt = std::clamp<std::int64_t>(std::llround(load.prompt_tokens), 1, budget);
  const std::vector<PrefillChunk> chunks(std::min(budget / prompt, prefiller.settings.max_num_seqs),
                                         {prompt, (std::llround(load.prompt_tokens) - prompt) / 2});
  step.prefills = {chunks.data(), 1};
  step.group_tokens = prompt + step.decode_requests * prefiller.settings.data_parallel_size;
  add_step(law, step, parts_s);
  add_step(law, {.prefills = chunks}, parts_s);
  parts_s.insert(parts_s.end(),
                 {0, 0, law.front_end.seconds(load.prompt_tokens), 0, 0, law.front_end_delay_s});
  return parts_s;
}

Node list_of_numbers(const std::vector<double>& numbers) {
  Node list = Node::list();
  for (const double number : numbers) {
    list.append(number);
  }
  return list;
}

Node sensitivities_of(const Node& question) {
  constexpr double nudge = 0.05;
  const Cluster cluster(topology_document({.text = question.at("topology").text()}),
                        {.threads = 1});
  const Deployment& deployment = cluster.deployment();
  const Pool& pool = deployment.pools.front();
  const Load load{number_at(question, "decoding_requests"), number_at(question, "context_tokens"),
                  number_at(question, "prompt_tokens")};
  MachineSpec machine = pool.machine;
  MachineSpec with_shipped_stack = under_stack(machine, pool.settings);
  Node values = Node::list();
  Node shipped = Node::list();
  Node bounds = Node::list();
  for (const Node& ratio : question.at("ratios").children()) {
    const Key& key = find_machine_field(ratio.key())->key;
    values.append(timing_field(machine, ratio.key()));
    shipped.append(timing_field(with_shipped_stack, ratio.key()));
    bounds.append(list_of_numbers({key.min, key.max}));
    scale_timing_field(machine, ratio.key(), as_number(ratio).value_or(1));
  }
  const std::vector<double> parts_s = typical_parts_s(deployment, machine, load);
  Node slopes = Node::list();
  for (const Node& ratio : question.at("ratios").children()) {
    double& value = timing_field(machine, ratio.key());
    const double before = std::exchange(value, value * std::exp(-nudge));
    std::vector<double> slope = typical_parts_s(deployment, machine, load);
    value = before;
    for (std::size_t part = 0; part < slope.size(); ++part) {
      slope[part] = slope[part] > 0 ? std::log(parts_s[part] / slope[part]) / nudge : 0;
    }
    slopes.append(list_of_numbers(slope));
  }
  return Node::map({{"facts", stack_facts(machine, pool.settings)},
                    {"month", pool.settings.engine_month},
                    {"values", values},
                    {"shipped", shipped},
                    {"bounds", bounds},
                    {"parts_s", list_of_numbers(parts_s)},
                    {"slopes", slopes}});
}

}  // namespace

void answer_sensitivities(std::istream& questions, std::ostream& answers) {
  for (std::string line; std::getline(questions, line);) {
    Problems refusals;
    std::string answer = "{}";
    collect(refusals,
            [&] { answer = to_json(sensitivities_of(parse_document(line, "question"))); });
    std::erase(answer, '\n');
    answers << answer << '\n';
  }
}

}  // namespace orrery::refit
