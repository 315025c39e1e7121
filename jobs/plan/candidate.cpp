#include "jobs/plan/candidate.hpp"

#include <algorithm>
#include <bit>
#include <future>
#include <numeric>

#include "base/json.hpp"
#include "cluster/topology/overrides.hpp"
#include "cluster/topology/resolved_topology.hpp"
#include "host/thread_room.hpp"
#include "jobs/plan/default_space.hpp"
#include "jobs/plan/plan_traffic.hpp"
#include "spec/registry_actor.hpp"

namespace orrery {
namespace {

constexpr std::int64_t shortest_default_context = 2048;

void add_new_problems(Problems& known, const Problems& more) {
  for (const Problem& problem : more) {
    if (std::ranges::count(known, problem) == 0) {
      known.push_back(problem);
    }
  }
}

/// Finds the mistakes in candidates, and reads each file that they name just once.
class CandidateReader {
 public:
  CandidateReader(const ClusterOptions& options, const PlanGoal& goal)
      : options_(options), goal_(goal) {}

  std::vector<Dimension> default_space_of(const Node& written) {
    Problems problems;
    const Topology topology = read(written, problems);
    const Node loaded = with_specs(written, topology, problems);
    bool shares_prefixes = false;
    collect(problems, [&] { shares_prefixes = traffic_of(written, topology).shares_prefixes; });
    throw_if_any(problems);
    std::map<std::string, MachineSpec> machines;
    for (const PoolTopology& pool : topology.pools) {
      const Node* own = value_at(loaded, {"engines", pool.name, "machine"});
      machines[pool.name] = read_machine_spec(own != nullptr ? *own : loaded.at("machine"));
    }
    return default_space(written, read_model_shape(loaded.at("model")), machines,
                         shares_prefixes && (goal_.has_target() || topology.replicas() > 1));
  }

  /// The topology of its search has the specs and the traffic filled in, but is not yet resolved.
  Candidate candidate(const Node& base, const Choice& choice) {
    Candidate candidate{choice, with_choice(base, choice)};
    Problems problems;
    const Topology topology = read(candidate.written, problems);
    candidate.search.topology = with_specs(candidate.written, topology, problems);
    collect(problems, [&] {
      const PlanTraffic& traffic = traffic_of(candidate.written, topology);
      candidate.search.topology.set("traffic", traffic.section);
      candidate.search.terms = {traffic.requests_per_load,
                                traffic.section.find("trace") == nullptr};
      candidate.trace = traffic.trace;
      set_target(candidate);
    });
    throw_if_any(problems);
    return candidate;
  }

  Problems warnings;

 private:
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

  Topology read(Node written, Problems& problems) const {
    Problems warned_of_later;
    Topology topology =
        read_topology(written.erase("traffic"), problems, warned_of_later, options_.extensions);
    if (value_at(written, {"slo"}) == nullptr) {
      problems.push_back({written.where(), "there is no SLO to plan for",
                          "Add 'slo: {ttft: 500ms, tpot: 50ms}', or flags such as --ttft 500ms."});
    }
    for (const PoolTopology& pool : topology.pools) {
      if (pool.keys.has("autoscale")) {
        pool.keys.refuse("autoscale", "changes the GPUs in use, but a plan ranks fixed clusters",
                         "Remove it, and plan for the peak.");
      }
    }
    return topology;
  }

  const PlanTraffic& traffic_of(const Node& written, const Topology& topology) {
    const Node* section = value_at(written, {"traffic"});
    return once(traffics_, section != nullptr ? *section : Node(),
                [&] { return read_plan_traffic(section, topology.seed, warnings); });
  }

  Node with_specs(Node written, const Topology& topology, Problems& problems) {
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
      load(SpecKind::machine, pool.machine, {"engines", pool.name, "machine"});
      load(SpecKind::price_list, pool.price_list, {"engines", pool.name, "price_list"});
    }
    return written;
  }

  void set_target(Candidate& candidate) const {
    SearchTerms& terms = candidate.search.terms;
    if (goal_.target_speedup && !candidate.is_sped_up()) {
      throw InputError({"--target-speedup"}, "needs a trace that has times of its own",
                       "Use --target-rate.");
    }
    terms.target = goal_.target_speedup ? goal_.target_speedup : goal_.target_rate;
    if (goal_.target_rate && candidate.is_sped_up()) {
      terms.target = *goal_.target_rate / terms.requests_per_load;
    }
  }

  const ClusterOptions& options_;
  const PlanGoal& goal_;
  ServiceActors services_;
  std::map<SpecKind, std::map<std::string, std::pair<Node, Problems>>> specs_;
  std::map<std::string, std::pair<PlanTraffic, Problems>> traffics_;
};

Exclusion exclusion_for(const char* reason, const Problems& problems) {
  return {reason, problems[0].cause + ". " + problems[0].remedy};
}

/// Works a candidate out as a run would, and rules it out if a run would refuse it.
class CandidateResolver {
 public:
  CandidateResolver(const ClusterOptions& options, const PlanGoal& goal, bool may_shorten_context)
      : options_(for_one_thread(options)), goal_(goal), may_shorten_context_(may_shorten_context) {}

  /// Returns its warnings. Throws InputError if it has no price.
  Problems resolve(Candidate& candidate) const {
    std::optional<Cluster> cluster;
    Problems problems;
    do {
      const Node without_traffic = Node(candidate.search.topology).erase("traffic");
      if (!collect(problems, [&] { cluster.emplace(without_traffic, options_); })) {
        candidate.exclusion = exclusion_for("invalid", problems);
        return {};
      }
    } while (may_shorten_context_ && shorten_context(candidate, cluster->deployment()));
    const Deployment& deployment = cluster->deployment();
    if (!deployment.misfits.empty()) {
      candidate.exclusion = exclusion_for("does_not_fit", deployment.misfits);
    } else if (!deployment.unpriced.empty()) {
      candidate.exclusion = exclusion_for("cannot_be_priced", deployment.unpriced);
    } else {
      candidate.search.topology = resolved_topology(cluster->topology(), deployment)
                                      .set("traffic", candidate.search.topology.at("traffic"));
      count_gpus(candidate, deployment);
    }
    return cluster->warnings();
  }

 private:
  /// Where only the model's whole context is too much, tries the longest that may fit.
  static bool shorten_context(Candidate& candidate, const Deployment& deployment) {
    for (const Pool& pool : deployment.pools) {
      const std::vector<std::string> path{"engines", pool.name, "max_model_len"};
      if (pool.memory.kv_tokens > shortest_default_context + pool.settings.block_size &&
          value_at(candidate.search.topology, path) == nullptr &&
          check_fit(pool.machine, pool.model, pool.settings, {})) {
        const std::uint64_t room =
            std::min(pool.memory.kv_tokens - pool.settings.block_size, pool.settings.max_model_len);
        candidate.choice.push_back({path, std::bit_floor(room)});
        override_key(candidate.search.topology, path, candidate.choice.back().value);
        return true;
      }
    }
    return false;
  }

  void count_gpus(Candidate& candidate, const Deployment& deployment) const {
    // An outage names a replica, which a smaller cluster may not have.
    const bool is_sized = goal_.has_target() &&
                          value_at(candidate.written, {"failures"}) == nullptr &&
                          std::ranges::none_of(candidate.choice, [](const Setting& setting) {
                            return setting.path.back() == "replicas";
                          });
    // A cluster that is to be sized starts as the smallest with the same ratio of pools.
    std::int64_t divisor = is_sized ? 0 : 1;
    for (const Pool& pool : deployment.pools) {
      divisor = std::gcd(divisor, pool.replicas);
    }
    SearchTerms& terms = candidate.search.terms;
    terms.replicas = 0;
    for (const Pool& pool : deployment.pools) {
      const std::int64_t replicas = pool.replicas / divisor;
      const std::int64_t gpus = replicas * pool.settings.gpus();
      override_key(candidate.search.topology, {"engines", pool.name, "replicas"}, replicas);
      terms.replicas += replicas;
      candidate.gpus += gpus;
      if (!goal_.prices_per_gpu_hour.empty()) {
        candidate.cost_per_hour = candidate.cost_per_hour.value_or(0) +
                                  static_cast<double>(gpus) * price_of(pool.machine.name);
      }
    }
    terms.most_scale = is_sized ? std::max<std::int64_t>(1, max_lps / 10 / terms.replicas) : 1;
  }

  double price_of(const std::string& machine) const {
    for (const std::string& name : {machine, std::string()}) {
      if (goal_.prices_per_gpu_hour.contains(name)) {
        return goal_.prices_per_gpu_hour.at(name);
      }
    }
    throw InputError({"--price-per-gpu-hour"}, "gives no price for " + in_quotes(machine),
                     "Add one as MACHINE=PRICE.");
  }

  ClusterOptions options_;
  const PlanGoal& goal_;
  bool may_shorten_context_;
};

/// Returns each one's warnings.
std::vector<Problems> resolve_all(std::vector<Candidate>& candidates,
                                  const CandidateResolver& resolver, std::size_t threads,
                                  const PlanWatch& watch) {
  std::vector<Problems> warnings(candidates.size());
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::min(threads, candidates.size()));
  try {
    for (std::future<void>& worker : workers) {
      worker = std::async(std::launch::async, [&] {
        for (std::size_t index = next++; index < candidates.size(); index = next++) {
          warnings[index] = resolver.resolve(candidates[index]);
        }
      });
    }
  } catch (const std::system_error&) {
    next = candidates.size();
    throw no_room_for_threads();
  }
  for (std::future<void>& worker : workers) {
    while (worker.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
      const std::size_t done = std::min<std::size_t>(next, candidates.size());
      if (!watch.keep_going("candidates checked", done, candidates.size())) {
        next = candidates.size();
        throw CancelledError("interrupted before the search had begun");
      }
    }
    worker.get();
  }
  return warnings;
}

/// A misspelt name would leave its machine at the price of the others.
void warn_of_unused_prices(const std::vector<Candidate>& candidates, const PlanGoal& goal,
                           Problems& warnings) {
  std::vector<std::string> machines;
  const auto note = [&](const Node* machine) {
    if (machine != nullptr) {
      const std::string name = read_machine_spec(*machine).name;
      machines.insert(machines.end(), std::ranges::count(machines, name) == 0 ? 1 : 0, name);
    }
  };
  for (const auto& [name, price] : goal.prices_per_gpu_hour) {
    if (name.empty()) {
      continue;
    }
    for (std::size_t next = 0;
         next < candidates.size() && std::ranges::count(machines, name) == 0;) {
      const Node& topology = candidates[next++].search.topology;
      note(value_at(topology, {"machine"}));
      for (const std::string& pool : pool_names(topology)) {
        note(value_at(topology, {"engines", pool, "machine"}));
      }
    }
    if (std::ranges::count(machines, name) == 0) {
      warnings.push_back({{"--price-per-gpu-hour"},
                          "names " + in_quotes(name) + ", which no candidate uses",
                          suggest(name, machines)});
    }
  }
}

}  // namespace

std::vector<Candidate> make_candidates(const Node& topology, const PlanGoal& goal,
                                       const ClusterOptions& options, const PlanWatch& watch) {
  const bool has_search = value_at(topology, {"search"}) != nullptr;
  const Node base = Node(topology).erase("search").erase("hosts");
  CandidateReader reader(options, goal);
  std::vector<Candidate> candidates;
  Problems mistakes;
  for (const Choice& choice :
       combinations(has_search ? read_search(topology) : reader.default_space_of(base))) {
    Problems problems;
    collect(problems, [&] { candidates.push_back(reader.candidate(base, choice)); });
    add_new_problems(mistakes, problems);
  }
  throw_if_any(mistakes);
  Problems warnings = reader.warnings;
  warn_of_unused_prices(candidates, goal, warnings);
  for (const Problems& more : resolve_all(candidates, {options, goal, !has_search},
                                          options.threads.value_or(usable_cpu_count()), watch)) {
    add_new_problems(warnings, more);
  }
  std::ranges::for_each(warnings, watch.on_warning);
  return candidates;
}

}  // namespace orrery
