#include "jobs/cost/step_price.hpp"

#include <fmt/core.h>

#include "base/table.hpp"
#include "jobs/topology_input.hpp"

namespace orrery {
namespace {

BatchView batch_of(const StepPriceRequest& request, const ModelShape& model) {
  const std::int64_t decodes = request.decodes;
  const std::int64_t context = request.context_tokens;
  const std::int64_t window = model.window_tokens();
  return {decodes,
          decodes * context,
          request.prefills,
          decodes * std::min(context, window),
          context < window ? decodes : 0,
          request.loaded_tokens};
}

const Pool& chosen_pool(const std::optional<std::string>& wanted, const std::vector<Pool>& pools) {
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

}  // namespace

StepPrice price_one_step(const StepPriceRequest& request, JobContext& job) {
  Cluster cluster(topology_document(request.topology), job.cluster_options());
  job.warn(cluster.warnings());
  job.warn(cluster.deployment().misfits);
  const Pool& pool = chosen_pool(request.pool, cluster.deployment().pools);
  return {pool.name, cluster.price(pool, batch_of(request, pool.model))};
}

std::string step_price_text(const StepCost& cost) {
  const auto milliseconds = [](double seconds) { return fmt::format("{:.4f}", seconds * 1e3); };
  std::vector<TableRow> rows{{"term", "ms", "share", "provenance"}};
  for (const CostTerm& part : cost.terms()) {
    rows.push_back({part.name, milliseconds(part.seconds),
                    fmt::format("{:.1f}%", 100 * part.seconds / cost.total_s()),
                    describe(part.provenance)});
  }
  rows.push_back({"total", milliseconds(cost.total_s())});
  return table_text(
      {{TableColumn::left, 24}, {TableColumn::right, 11, 1}, {TableColumn::right, 7, 1}, {}}, rows);
}

Node to_node(const StepPrice& price) {
  const StepCost& cost = price.cost;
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
  return Node::map({{"pool", price.pool},
                    {"seconds", cost.total_s()},
                    {"duration_ns", cost.duration_ns()},
                    {"terms", terms}});
}

}  // namespace orrery
