#include "jobs/plan/space/candidate_reader.hpp"

#include "base/json.hpp"
#include "cluster/topology/overrides.hpp"
#include "spec/registry_actor.hpp"

namespace orrery {
namespace {

/// What `make` gave, or threw, the first time that it was asked for this value.
template <class Value, class Make>
const Value& once(std::map<std::string, std::pair<Value, Problems>>& known, const Node& value,
                  const Make& make) {
  const auto [entry, is_new] = known.try_emplace(value.where().file + to_json(value));
  auto& made = entry->second;
  if (is_new) {
    collect(made.second, [&] { made.first = make(); });
  }
  throw_if_any(made.second);
  return made.first;
}

std::optional<Time> tighter(const std::optional<Time>& a, const std::optional<Time>& b) {
  return a && b ? std::min(a, b) : a ? a : b;
}

}  // namespace

CandidateReader::Outline CandidateReader::outline_of(const Node& written) {
  Problems problems;
  const Topology topology = read(written, problems);
  const Node loaded = with_specs(written, topology, problems);
  Outline outline{.replicas = topology.replicas(), .slo = topology.slo.value_or(Slo())};
  collect(problems, [&] { outline.traffic = traffic_of(written, topology); });
  throw_if_any(problems);
  for (const PoolTopology& pool : topology.pools) {
    const auto spec = [&](const char* key) {
      const Node* own = value_at(loaded, {"engines", pool.name, key});
      return own != nullptr ? *own : loaded.at(key);
    };
    outline.pools[pool.name] = {read_model_shape(spec("model")),
                                read_machine_spec(spec("machine"))};
  }
  for (const Slo& slo : outline.traffic->slos) {
    outline.slo = {tighter(outline.slo.ttft, slo.ttft), tighter(outline.slo.tpot, slo.tpot),
                   tighter(outline.slo.e2el, slo.e2el)};
  }
  return outline;
}

Candidate CandidateReader::candidate(const Node& base, const Choice& choice) {
  Candidate candidate{choice, with_choice(base, choice)};
  Problems problems;
  const Topology topology = read(candidate.written, problems);
  candidate.search.topology = with_specs(candidate.written, topology, problems);
  collect(problems, [&] { candidate.traffic = traffic_of(candidate.written, topology); });
  throw_if_any(problems);
  const PlanTraffic& traffic = *candidate.traffic;
  candidate.search.topology.set("traffic", traffic.section);
  candidate.search.terms = {.requests_per_load = traffic.requests_per_load,
                            .can_lengthen = traffic.can_lengthen,
                            .target = traffic.target,
                            .sizes_pools_apart = has_several_models(candidate.written)};
  return candidate;
}

Topology CandidateReader::read(Node written, Problems& problems) const {
  Problems warned_of_later;
  Topology topology =
      read_topology(written.erase("traffic"), problems, warned_of_later, options_.extensions);
  for (const PoolTopology& pool : topology.pools) {
    if (pool.keys.has("autoscale")) {
      pool.keys.refuse("autoscale", "is what a plan finds, and so cannot be searched",
                       "Use 'orrery sweep' to compare settings of your own.");
    }
  }
  return topology;
}

std::shared_ptr<const PlanTraffic> CandidateReader::traffic_of(const Node& written,
                                                               const Topology& topology) {
  const Node* section = value_at(written, {"traffic"});
  auto traffic = once(traffics_, section != nullptr ? *section : Node(), [&] {
    return std::make_shared<const PlanTraffic>(
        read_plan_traffic(written, topology.seed, goal_, wants_scaling_, warnings));
  });
  if (!goal_.frontier && value_at(written, {"slo"}) == nullptr && traffic->slos.empty()) {
    throw InputError(written.where(), "there is no SLO to plan for",
                     "Add 'slo: {ttft: 500ms, tpot: 50ms}', or flags such as --ttft 500ms. "
                     "--frontier needs none.");
  }
  return traffic;
}

Node CandidateReader::with_specs(Node written, const Topology& topology, Problems& problems) {
  const auto load = [&](SpecKind kind, const Node& reference,
                        const std::vector<std::string>& path) {
    if (reference.is_null()) {
      return;
    }
    collect(problems, [&] {
      override_key(written, path, once(specs_[kind], reference, [&] {
                     return load_spec(services_.registry(), kind, reference,
                                      base_folder_of(reference))
                         .document;
                   }));
    });
  };
  load(SpecKind::model, topology.model, {"model"});
  load(SpecKind::machine, topology.machine, {"machine"});
  for (const PoolTopology& pool : topology.pools) {
    load(SpecKind::model, pool.model, {"engines", pool.name, "model"});
    // Requests ask for a model by the name that was written, which its spec may not have.
    const Node& model = pool.model.is_null() ? topology.model : pool.model;
    if (has_several_models(written) && model.is_scalar() && !pool.keys.has("served_model_name")) {
      override_key(written, {"engines", pool.name, "served_model_name"}, model);
    }
    load(SpecKind::machine, pool.machine, {"engines", pool.name, "machine"});
    load(SpecKind::price_list, pool.price_list, {"engines", pool.name, "price_list"});
  }
  return written;
}

bool has_several_models(const Node& topology) {
  const std::vector<std::string> pools = pool_names(topology);
  return pools.size() > 1 && std::ranges::any_of(pools, [&](const std::string& pool) {
           return value_at(topology, {"engines", pool, "model"}) != nullptr;
         });
}

}  // namespace orrery
