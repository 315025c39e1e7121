// AIPerf's profile_export_aiperf.json, and the records in profile_export.jsonl beside it. Its
// settings have the load under `loadgen` in older releases, and under `phases` in newer ones.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include "base/json_reader.hpp"
#include "jobs/calibrate/result_formats.hpp"
#include "lp/traffic/workload.hpp"

namespace orrery {
namespace {

bool is_true(const Node& json, std::string_view path) {
  return as_boolean(value_in(json, path)).value_or(false);
}

/// Whether one of these paths has a number above `least`.
bool has_number_above(const Node& json, std::initializer_list<std::string_view> keys,
                      double least) {
  return std::ranges::any_of(
      keys, [&](std::string_view key) { return number_in(json, key).value_or(least) > least; });
}

class AiperfReader : RunDraft {
 public:
  AiperfReader(const Node& summary, const Location& where)
      : RunDraft(summary, where, BenchmarkClient::aiperf),
        summary_(summary),
        config_(value_in(summary, "input_config")) {}

  MeasuredRun read() {
    const double failed = number_or("error_request_count.avg", 0);
    refuse_failures(failed, failed + number_or("request_count.avg", 0),
                    text_in(summary_, "error_summary.error_details.message"));
    if (is_true(summary_, "was_cancelled") ||
        !as_boolean(value_in(summary_, "is_complete")).value_or(true)) {
      refuse("the run was cancelled, or its records are incomplete", "Repeat the run.");
    }
    run.requests = count("request_count.avg", 1, max_measured_requests);
    read_server();
    read_load();
    for (const auto& [lengths, key] : {std::pair(&run.inputs, "input_sequence_length"),
                                       {&run.outputs, "output_sequence_length"}}) {
      *lengths = lengths_from(std::string(key) + ".avg", key, key);
    }
    // Its inter-token latency is a mean over each answer, which others call TPOT.
    add_latency("ttft", "time_to_first_token", {"mean", "median", "p99"});
    add_latency("tpot", "inter_token_latency", {"mean", "median", "p99"});
    add_latency("itl", "inter_chunk_latency", {"median", "p99"});
    add_latency("e2el", "request_latency", {"mean"});
    add_figure("output_throughput", "output_token_throughput.avg");
    const double s_per_unit = ms_per_unit("request_latency") / 1000;
    correct_rate(number_or("benchmark_duration.avg", 0) * ms_per_unit("benchmark_duration") / 1000,
                 number_or("request_latency.p50", 0) * s_per_unit,
                 number_or("request_latency.p99", 0) * s_per_unit);
    return finish();
  }

 private:
  void read_server() {
    ServedBy& served = run.served_by;
    const std::vector<Node>& names = value_in(config_, "endpoint.model_names").children();
    served.model_id = names.empty() ? text_in(config_, "models.items.name") : names[0].text();
    if (const double length = number_or("spec_decode_acceptance_length.avg", 0); length > 1) {
      served.acceptance_length = length;
      served.has_drafts = true;
    }
    const double cached_tokens = number_or("usage_prompt_cache_read_tokens.avg", 0);
    served.shares_prefixes =
        cached_tokens > most_cached_share * number_or("input_sequence_length.avg", 0) ||
        has_number_above(config_, {"datasets.turns.mean", "input.conversation.turn.mean"}, 1) ||
        has_number_above(
            config_,
            {"datasets.prefix_prompts.length", "datasets.prefix_prompts.shared_system_length",
             "input.prompt.prefix_prompt.length",
             "input.prompt.prefix_prompt.shared_system_prompt_length"},
            0);
  }

  /// The settings of the one phase that was measured.
  const Node& measured_load() {
    const std::vector<Node>& phases = value_in(config_, "phases").children();
    const auto is_measured = [](const Node& phase) {
      return !is_true(phase, "exclude_from_results") && text_in(phase, "kind") != "warmup" &&
             text_in(phase, "name") != "warmup";
    };
    if (std::ranges::count_if(phases, is_measured) > 1) {
      refuse("the figures are of several phases together", "Give runs of one measured phase each.");
    }
    const auto phase = std::ranges::find_if(phases, is_measured);
    return phase != phases.end() ? *phase : value_in(config_, "loadgen");
  }

  void read_load() {
    const Node& load = measured_load();
    const auto gives_any = [&](std::initializer_list<std::string_view> keys) {
      return std::ranges::any_of(keys, [&](auto key) { return !value_in(load, key).is_null(); });
    };
    const std::string kind = text_in(load, "type") + text_in(load, "arrival_pattern") +
                             text_in(load, "request_rate_mode");
    if (kind == "fixed_schedule" || kind == "user_centric" || gives_any({"user_centric_rate"}) ||
        is_true(config_, "input.fixed_schedule") ||
        has_number_above(
            load, {"prefill_concurrency", "request_cancellation_rate", "cancellation.rate"}, 0)) {
      refuse("the run follows a schedule or users, limits its prefills, or cancels requests",
             "Give runs with only --concurrency, --request-rate or both.");
    }
    if (gives_any({"concurrency_ramp", "rate_ramp", "rate_series", "concurrency_ramp_duration",
                   "request_rate_ramp_duration"})) {
      refuse_ramp();
    }
    RunDraft settings(load, run.where, run.client);
    for (const char* const key : {"rate", "request_rate"}) {
      run.rate = settings.gives(key) ? settings.number(key, 1e-6, 1e12) : run.rate;
    }
    for (const char* const key : {"smoothness", "arrival_smoothness"}) {
      run.burstiness = settings.gives(key) ? settings.number(key, 1e-3, 1e12) : run.burstiness;
    }
    run.burstiness = kind == "constant" ? std::numeric_limits<double>::infinity() : run.burstiness;
    if (settings.gives("concurrency") || !run.rate) {
      // A setting that was left at its default is not saved.
      run.concurrency = settings.gives("concurrency") ? settings.count("concurrency", 1, 1e9) : 1;
    }
    // Newer releases divide by all of a run's time limit, even if its last answer came earlier.
    const double limit_s = settings.number_or("duration", 0);
    const double divisor_s =
        number_or("total_osl.avg", 0) / number_or("output_token_throughput.avg", 1);
    if (!run.concurrency && divisor_s > 0.99 * limit_s && limit_s < 1e8) {
      run.least_duration_s = std::max(0.0, limit_s);
    }
    if (!config_.is_map() || !settings.is_sound()) {
      refuse("'input_config' does not give the run's concurrency or rate");
    }
  }

  double ms_per_unit(const std::string& key) {
    static const std::map<std::string, double> ms_by_unit{
        {"", 1}, {"ns", 1e-6}, {"us", 1e-3}, {"ms", 1}, {"sec", 1e3}};
    const auto unit = ms_by_unit.find(text_in(summary_, key + ".unit"));
    if (unit == ms_by_unit.end()) {
      refuse(fmt::format("'{}.unit' is not ns, us, ms or sec", key));
      return 1;
    }
    return unit->second;
  }

  void add_latency(const std::string& latency, const std::string& key,
                   std::initializer_list<std::string> statistics) {
    for (const std::string& statistic : statistics) {
      add_figure(fmt::format("{}_{}_ms", statistic, latency),
                 key + (statistic == "mean"     ? ".avg"
                        : statistic == "median" ? ".p50"
                                                : ".p99"),
                 ms_per_unit(key));
    }
  }

  const Node& summary_;
  const Node& config_;
};

}  // namespace

MeasuredRun read_aiperf_run(const Node& summary, const Location& where) {
  return AiperfReader(summary, where).read();
}

void add_aiperf_records(const std::string& summary_path, MeasuredRun& run) {
  // With --profile-export-prefix, the summary's name has no `_aiperf` in newer releases.
  std::string path = std::filesystem::path(summary_path).replace_extension();
  path = path.substr(0, path.size() - (path.ends_with("_aiperf") ? 7 : 0)) + ".jsonl";
  std::vector<std::array<double, 3>> records;
  const auto add = [&](const Node& record) {
    const auto at = [&](const char* key) { return number_in(record, key).value_or(-1); };
    const std::array values{at("metadata.request_start_ns") / 1e9,
                            at("metrics.input_sequence_length.value"),
                            at("metrics.output_sequence_length.value")};
    if (text_in(record, "metadata.benchmark_phase") != "warmup" && std::ranges::min(values) >= 0 &&
        values[0] < 1e10 && std::max(values[1], values[2]) <= max_token_count) {
      records.push_back(values);
    }
  };
  // The summary's percentiles do without them.
  Problems unreadable;
  const JsonReader reader{[](const std::string& /*key*/) { return true; }, add};
  if (!collect(unreadable, [&] { reader.read(path); })) {
    return;
  }
  std::ranges::sort(records);
  MeasuredRun detailed = run;
  double output_tokens = 0;
  for (const auto& [start_s, input, output] : records) {
    detailed.start_times_s.push_back(start_s);
    detailed.inputs.each_tokens.push_back(input);
    detailed.outputs.each_tokens.push_back(output);
    output_tokens += output;
  }
  if (std::ssize(records) == run.requests &&
      std::abs(output_tokens / static_cast<double>(run.outputs.total_tokens) - 1) < 0.01) {
    run = std::move(detailed);
  }
}

}  // namespace orrery
