#include "jobs/plan/space/candidate_resolver.hpp"

#include <algorithm>
#include <bit>
#include <future>
#include <numeric>

#include "cluster/topology/overrides.hpp"
#include "cluster/topology/resolved_topology.hpp"
#include "host/thread_room.hpp"

namespace orrery {
namespace {

constexpr std::int64_t shortest_default_context = 2048;

Exclusion exclusion_for(const char* reason, const Problems& problems) {
  return {reason, problems[0].cause + ". " + problems[0].remedy};
}

/// Works a candidate out as a run would, and rules it out if a run would refuse it.
class CandidateResolver {
 public:
  CandidateResolver(const ClusterOptions& options, const PlanGoal& goal, const ResolveTerms& terms)
      : options_(for_one_thread(options)), goal_(goal), terms_(terms) {}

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
    } while (terms_.may_shorten_context && shorten_context(candidate, cluster->deployment()));
    const Deployment& deployment = cluster->deployment();
    if (!deployment.misfits.empty()) {
      candidate.exclusion = exclusion_for("does_not_fit", deployment.misfits);
    } else if (!deployment.unpriced.empty()) {
      candidate.exclusion = exclusion_for("cannot_be_priced", deployment.unpriced);
    } else {
      candidate.search.topology = resolved_topology(cluster->topology(), deployment)
                                      .set("traffic", candidate.search.topology.at("traffic"));
      count_pools(candidate, deployment);
      // Such a pool costs nothing, and may take any load, so that no search would end.
      const bool has_free_replicas = std::ranges::any_of(deployment.pools, [](const Pool& pool) {
        return pool.serves_requests() && pool.gpus() == 0;
      });
      candidate.exclusion =
          has_free_replicas
              ? Exclusion{"invalid", "it has replicas without GPUs, by which a plan ranks"}
              : exclusion_for_size(candidate, goal_);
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
        override_key(candidate.written, path, candidate.choice.back().value);
        override_key(candidate.search.topology, path, candidate.choice.back().value);
        return true;
      }
    }
    return false;
  }

  void count_pools(Candidate& candidate, const Deployment& deployment) const {
    // An outage names a replica, which a smaller cluster may not have.
    const bool is_sized = candidate.search.terms.target &&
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
    terms.pools.clear();
    for (const Pool& pool : deployment.pools) {
      const std::int64_t replicas = pool.replicas / divisor;
      override_key(candidate.search.topology, {"engines", pool.name, "replicas"}, replicas);
      terms.pools.push_back({replicas, pool.gpus()});
      candidate.pools.push_back(
          {pool.name, pool.machine.name, replicas, pool.gpus(), price_of(pool.machine.name)});
      if (terms_.wants_paces && pool.own_kind) {
        throw InputError(candidate.written.where(),
                         "pool " + in_quotes(pool.name) +
                             " has an lp_kind, whose pace the frontier cannot estimate",
                         "Try its loads with 'orrery sweep --search traffic.concurrency=1,8,64'.");
      }
      if (terms_.wants_paces) {
        candidate.pools.back().pace = pace_of(pool, pool.model, candidate.traffic->mix);
      }
    }
    terms.most_scale =
        is_sized ? std::max<std::int64_t>(1, max_lps / 10 / TrialOrder().replicas(terms)) : 1;
  }

  std::optional<double> price_of(const std::string& machine) const {
    if (goal_.prices_per_gpu_hour.empty()) {
      return std::nullopt;
    }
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
  ResolveTerms terms_;
};

}  // namespace

void add_new_problems(Problems& known, const Problems& more) {
  for (const Problem& problem : more) {
    if (std::ranges::count(known, problem) == 0) {
      known.push_back(problem);
    }
  }
}

Problems resolve_candidates(std::span<Candidate> candidates, const ResolveTerms& terms,
                            const PlanGoal& goal, const ClusterOptions& options,
                            const PlanWatch& watch) {
  const CandidateResolver resolver(options, goal, terms);
  std::vector<Problems> warnings(candidates.size());
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(
      std::min(options.threads.value_or(usable_cpu_count()), candidates.size()));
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
  Problems all;
  for (const Problems& more : warnings) {
    add_new_problems(all, more);
  }
  return all;
}

}  // namespace orrery
