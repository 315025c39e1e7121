#pragma once

#include "orrery/evidence.hpp"
#include "orrery/job.hpp"
#include "orrery/summary_parts.hpp"

namespace orrery {
class Node;
}

namespace orrery::sdk {

/// With a target, a plan finds the fewest GPUs that serve it. Without, the most for each GPU.
struct PlanGoal {
  std::optional<double> target_rate{};
  std::optional<double> target_speedup{};
  /// By a machine's name. The empty name stands for any other. With prices, it ranks by cost.
  std::map<std::string, double> prices_per_gpu_hour{};
  /// In place of one winner: each machine's best trades of throughput against speed.
  bool frontier = false;
  /// Each in turn takes the place of the topology's `machine`.
  std::vector<std::string> machines{};
  /// The most that a candidate may have. For the frontier, the default is 72.
  std::optional<std::int64_t> max_gpus{};
  /// Drafts to try: the acceptance length by the tokens drafted. Zero tokens stands for the whole
  /// number nearest to the length.
  std::map<std::int64_t, double> acceptance_lengths{};
  /// For a changing rate: how long a replica takes to start, such as `90s`.
  std::optional<std::string> startup_delay{};

  bool has_target() const { return target_rate || target_speedup; }
};

struct PlanRequest {
  TopologyInput topology{};
  /// Each as for `--search`: `engines.main.tensor_parallel_size=2,4,8`.
  std::vector<std::string> search{};
  PlanGoal goal{};
  /// The folder for plan.json, winner.yaml, serve.sh and report.html.
  std::optional<std::string> out{};
  /// Where to write what a host that is started by hand needs.
  std::optional<std::string> control{};
  /// Whether the result gets `report_html`, with or without `out`.
  bool keep_files = false;
};

/// A key of a topology, and its value.
struct KeyValue {
  std::string key{};
  /// A name or a number as it stands, and a map or a list as JSON.
  std::string value{};
  /// The value in Orrery's own form, from which it is written to files.
  std::shared_ptr<const Node> tree{};
};

/// What one run of a candidate showed. A figure is absent if no request gave a sample for it.
struct TrialFigures {
  std::optional<double> slo_attainment{};
  std::optional<double> median_ttft_ms{};
  std::optional<double> p90_ttft_ms{};
  std::optional<double> p99_ttft_ms{};
  std::optional<double> mean_tpot_ms{};
  std::optional<double> p90_tpot_ms{};
  std::optional<double> p99_tpot_ms{};
  std::optional<double> p90_e2el_ms{};
  std::int64_t output_tokens = 0;
  /// Each cause for which requests failed, and how many did.
  Named<std::int64_t> failures{};
  /// Whether nearly all step time was priced by the first choice of cost source.
  bool admissible = false;
  std::optional<double> mean_ttft_ms{};
  std::optional<double> mean_e2el_ms{};
  std::int64_t input_tokens = 0;
  std::optional<double> output_throughput{};
  Named<double> gpu_hours_by_pool{};
  /// Of each class that has an SLO.
  Named<double> slo_attainment_by_class{};
};

/// Why a candidate's load can be no higher.
enum class LoadLimit : std::uint8_t { slo, throughput, trace_length };

/// What a fleet takes to serve traffic whose rate changes.
struct WholeTraffic {
  bool autoscales = false;
  double gpu_hours = 0;
  std::optional<double> cost{};
  /// With so many, its layout would meet the SLO even if the peak lasted.
  std::optional<std::int64_t> gpus_for_peak{};
};

/// A candidate that serves, at its highest load. The names are those of plan.json.
struct RankedCandidate {
  /// What sets it apart from the topology as written.
  std::vector<KeyValue> set{};
  std::int64_t gpus = 0;
  double max_rate = 0;
  /// `requests/s` or `conversations/s`.
  std::string rate_unit{};
  std::optional<double> max_speedup{};
  LoadLimit limited_by = LoadLimit::slo;
  /// These two are of the run that showed that it sustains `max_rate`.
  std::int64_t requests = 0;
  TrialFigures figures{};
  double goodput_per_gpu = 0;
  double output_throughput_per_gpu = 0;
  std::optional<double> tokens_per_s_per_user{};
  std::optional<double> cost_per_hour{};
  std::optional<double> cost_per_million_output_tokens{};
  /// Only the candidates near the top are searched with more seeds, and have this.
  std::vector<double> max_rate_by_seed{};
  /// Whether another seed, or the model's error, could put it first. Absent for the winner.
  std::optional<bool> ties_with_winner{};
  bool on_pareto_front = false;
  /// At `max_rate`. The throughput is that of all its GPUs.
  ExpectedRange expected_range{};
  Evidence evidence{};
  /// Where the highest load of the real deployment is likely to be.
  Range max_rate_range{};
  /// As people say it: `2 × prefill DP8 + 1 × decode DP32, MTP 2`.
  std::string layout{};
  /// Several are joined by ` + `.
  std::string machine{};
  /// Only for a rate that changes. `gpus` is then the most that it can have, and `max_rate` the
  /// traffic's own peak.
  std::optional<WholeTraffic> whole_traffic{};
};

/// A layout at one load, in a closed loop. The names are those of plan.json.
struct FrontierPoint {
  std::string machine{};
  std::string layout{};
  /// With these, `orrery run` repeats the run that gave its figures.
  std::vector<KeyValue> set{};
  std::int64_t gpus = 0;
  std::int64_t concurrency = 0;
  double tokens_per_s_per_user = 0;
  double output_throughput_per_gpu = 0;
  /// Where four real runs in five would have those two.
  Range tokens_per_s_per_user_range{};
  Range output_throughput_per_gpu_range{};
  std::optional<double> cost_per_hour{};
  std::optional<double> cost_per_million_output_tokens{};
  std::int64_t requests = 0;
  TrialFigures figures{};
  ExpectedRange expected_range{};
  Evidence evidence{};
};

struct RuledOutCandidate {
  std::vector<KeyValue> set{};
  /// invalid, does_not_fit, cannot_be_priced, misses_slo, cannot_sustain, below_target,
  /// too_many_gpus or outranked_at_peak.
  std::string reason{};
  std::string detail{};
  std::string layout{};
};

struct WinnerPool {
  std::string name{};
  std::string machine{};
  std::int64_t replicas = 0;
  std::int64_t gpus_per_replica = 0;
  /// Starts one replica. Absent if none can be written, and the notes then say why.
  std::optional<std::string> command{};
  std::vector<std::string> notes{};
};

/// How to deploy the best candidate.
struct Winner {
  std::string model{};
  std::vector<KeyValue> slo{};
  std::string router_policy{};
  std::vector<WinnerPool> pools{};
};

struct PlanResult {
  /// False if it was cancelled. It then holds the searches that were done.
  bool complete = false;
  /// The field of a candidate that decides its rank.
  std::string ranked_by{};
  PlanGoal goal{};
  /// Absent if no candidate serves.
  std::optional<Winner> winner{};
  std::optional<TraceOutline> trace{};
  /// Best first.
  std::vector<RankedCandidate> candidates{};
  std::vector<RuledOutCandidate> ruled_out{};
  /// The `set` of each.
  std::vector<std::vector<KeyValue>> not_searched{};
  /// In one sentence.
  std::string answer{};
  Problems warnings{};
  /// What `orrery plan` prints.
  std::string text{};
  /// With `goal.frontier`, in place of the winner and the candidates: by machine, and then from the
  /// slowest for a user to the fastest.
  std::vector<FrontierPoint> frontier{};
  /// How many layouts the frontier was chosen from, and how many runs that took.
  std::int64_t layouts_estimated = 0;
  std::int64_t points_simulated = 0;
  std::string report_html{};
};

/// Searches for the layout that serves the most within the topology's SLO, or meets the target;
/// or draws the frontier.
PlanResult plan(const PlanRequest& request, const JobOptions& options = {});

/// plan.json, which `orrery plan --json` prints.
std::string to_json(const PlanResult& result);

}  // namespace orrery::sdk
