#include "cluster/topology/overrides.hpp"
#include "jobs/jobs.hpp"
#include "jobs/report/conform_report.hpp"
#include "jobs/topology_input.hpp"

namespace orrery {
namespace {

/// What a run did, as far as the two schedulers are compared.
struct RunHistory {
  std::map<std::string, std::vector<sdk::Step>> steps_by_replica;
  std::map<std::uint64_t, RequestRecord> requests;
};

RunHistory history_of(Cluster& cluster, const std::string& stage, JobContext& job) {
  cluster.check_runnable();
  cluster.check_traffic();
  RunHistory history;
  RunOptions options{.keep_going = [&] { return job.keep_going({.stage = stage}); }};
  options.lps.on_request = [&](const RequestRecord& record) {
    history.requests.insert_or_assign(record.ending.request.id, record);
  };
  options.lps.on_slices = [&](LpId replica, const Slices& slices) {
    for (const Slice& slice : slices) {
      if (slice.kind == Slice::Kind::step) {
        history.steps_by_replica[cluster.network().name(replica)].push_back(
            {sdk::Time(slice.start.ns()), sdk::Time(slice.end.ns()), slice.tokens,
             static_cast<std::int64_t>(slice.requests)});
      }
    }
  };
  const RunResult result = cluster.run(options);
  if (!result.loss.empty()) {
    throw HostLostError(result.loss);
  }
  if (!result.clock.complete) {
    throw CancelledError("the comparison was interrupted");
  }
  return history;
}

bool are_alike(const sdk::Step& a, const sdk::Step& b, sdk::Time slack) {
  return a.prefill_tokens == b.prefill_tokens && a.decode_requests == b.decode_requests &&
         abs(a.start - b.start) <= slack && abs(a.end - b.end) <= slack;
}

bool are_alike(const RequestRecord& a, const RequestRecord& b, sdk::Time slack) {
  const auto are_near = [&](Time x, Time y) { return std::abs((x - y).ns()) <= slack.count(); };
  return a.ending.outcome == b.ending.outcome && are_near(a.ended_at, b.ended_at) &&
         are_near(a.ttft.value_or(Time()), b.ttft.value_or(Time())) &&
         a.ending.cached_tokens == b.ending.cached_tokens &&
         a.ending.preemptions == b.ending.preemptions;
}

std::optional<sdk::Parting> parting_of(const std::string& replica,
                                       const std::vector<sdk::Step>& modelled,
                                       const std::vector<sdk::Step>& real, sdk::Time slack) {
  constexpr std::ptrdiff_t most_shown = 3;
  const auto [ours, theirs] =
      std::mismatch(modelled.begin(), modelled.end(), real.begin(), real.end(),
                    [&](const sdk::Step& a, const sdk::Step& b) { return are_alike(a, b, slack); });
  if (ours == modelled.end() && theirs == real.end()) {
    return std::nullopt;
  }
  const std::ptrdiff_t shared = theirs - real.begin();
  return sdk::Parting{replica,
                      shared + 1,
                      {theirs - std::min(shared, most_shown), theirs},
                      ours == modelled.end() ? std::nullopt : std::optional(*ours),
                      theirs == real.end() ? std::nullopt : std::optional(*theirs)};
}

sdk::Time parts_at(const sdk::Parting& parting) {
  const sdk::Step none{sdk::Time::max()};
  return std::min(parting.modelled.value_or(none).start, parting.real.value_or(none).start);
}

sdk::ConformResult compare_histories(RunHistory modelled, RunHistory real, sdk::Time slack) {
  sdk::ConformResult result{.requests = std::ssize(real.requests)};
  for (const auto& entry : modelled.steps_by_replica) {
    real.steps_by_replica.try_emplace(entry.first);
  }
  for (const auto& [replica, steps] : real.steps_by_replica) {
    result.steps += std::ssize(steps);
    auto parting = parting_of(replica, modelled.steps_by_replica[replica], steps, slack);
    if (parting && (!result.parting || parts_at(*parting) < parts_at(*result.parting))) {
      result.parting = std::move(parting);
    }
  }
  for (const auto& [id, record] : real.requests) {
    const auto other = modelled.requests.find(id);
    if (other == modelled.requests.end() || !are_alike(other->second, record, slack)) {
      result.differing_requests.push_back(id);
    }
  }
  return result;
}

void set_pool_key(Node& topology, const std::string& pool, const std::string& key, Node value) {
  override_key(topology, {"engines", pool, key}, value.locate({"orrery conform"}));
}

/// Gives every pool the real scheduler, unless some have it already.
void choose_real_pools(Node& topology) {
  const Node* pools = topology.is_map() ? topology.find("engines") : nullptr;
  if (pools == nullptr || std::ranges::none_of(pools->children(), [](const Node& pool) {
        const Node* scheduler = pool.is_map() ? pool.find("scheduler") : nullptr;
        return scheduler != nullptr && scheduler->text() == "real";
      })) {
    for (const std::string& pool : pool_names(topology)) {
      set_pool_key(topology, pool, "scheduler", "real");
    }
  }
}

}  // namespace

sdk::ConformResult jobs::conform(const sdk::ConformRequest& request, JobContext& job) {
  Node topology = topology_document(request.topology);
  choose_real_pools(topology);
  RunHistory real;
  sdk::Time slack{};
  {
    Cluster cluster(topology, job.cluster_options());
    job.warn(cluster.warnings());
    real = history_of(cluster, "real scheduler", job);
    for (const Pool& pool : cluster.deployment().pools) {
      const EngineSettings& settings = pool.settings;
      if (settings.is_real()) {
        set_pool_key(topology, pool.name, "scheduler", "modelled");
        set_pool_key(topology, pool.name, "scheduler_cls", Node());
        set_pool_key(topology, pool.name, "engine_version", settings.engine_version);
      }
      // Ranks that are LPs ask for KV a few nanoseconds after their boundary.
      if (settings.rank_lps() > 0 && settings.role == PoolRole::decode) {
        slack = std::chrono::microseconds(1);
      }
    }
  }
  Cluster cluster(topology, job.cluster_options());
  sdk::ConformResult result =
      compare_histories(history_of(cluster, "modelled scheduler", job), std::move(real), slack);
  result.warnings = job.take_warnings();
  result.text = conform_text(result);
  return result;
}

}  // namespace orrery
