// The reports of GuideLLM. Release 0.4 moved a benchmark's settings from `args` to `config`.

#include <algorithm>
#include <cmath>
#include <regex>

#include "jobs/calibrate/result_formats.hpp"
#include "lp/traffic/workload.hpp"

namespace orrery {
namespace {

/// Whether GuideLLM's description of its synthetic data asks for shared prefixes or several turns.
/// That is a map or, before release 0.7, the text that was typed.
bool asks_for_shared_prefixes(const Node& data) {
  static const std::regex asks(
      R"((prefix_tokens\W{1,4}[1-9])|(prefix_buckets\W{1,4}\[)|(turns\W{1,4}([2-9]|1\d)))");
  constexpr std::size_t longest_description = 2000;
  if (data.is_scalar()) {
    const std::string text = data.key() + "=" + data.text().substr(0, longest_description);
    return std::regex_search(text, asks);
  }
  return std::ranges::any_of(data.children(), asks_for_shared_prefixes);
}

class GuidellmReader : RunDraft {
 public:
  GuidellmReader(const Node& benchmark, const Node& report, const Location& where)
      : RunDraft(benchmark, where, BenchmarkClient::guidellm),
        benchmark_(benchmark),
        report_(report),
        totals_(gives("metrics.request_totals") ? "metrics.request_totals" : "request_totals"),
        strategy_(gives("config.strategy") ? "config.strategy" : "args.strategy") {}

  MeasuredRun read() {
    const double failed = number_or(totals_ + ".errored", 0);
    refuse_failures(failed, number_or(totals_ + ".total", failed),
                    text_in(benchmark_, "requests.errored.info.error") +
                        text_in(benchmark_, "requests.errored.error"));
    run.requests = count(totals_ + ".successful", 1, max_measured_requests);
    run.served_by.model_id =
        text_in(benchmark_, "config.backend.model") + text_in(benchmark_, "worker.backend_model");
    run.served_by.shares_prefixes =
        asks_for_shared_prefixes(value_in(report_, "config.spec.data")) ||
        asks_for_shared_prefixes(value_in(report_, "args.data")) ||
        asks_for_shared_prefixes(value_in(benchmark_, "request_loader.data"));
    read_load();
    const bool lists_all = read_requests();
    read_figures(lists_all);
    return finish();
  }

 private:
  struct Sent {
    double start_s = 0;
    double input_tokens = 0;
    double output_tokens = 0;
    CountsIn counts_in = CountsIn::none;
  };

  void read_load() {
    const std::string kind = text_in(benchmark_, strategy_ + ".type_");
    if (number_or(strategy_ + ".rampup_duration", 0) > 0) {
      refuse_ramp();
    }
    if (kind == "synchronous") {
      run.concurrency = 1;
    } else if (kind == "concurrent") {
      run.concurrency = count(strategy_ + ".streams", 1, 1e9);
    } else if (kind == "constant" || kind == "poisson") {
      run.rate = number(strategy_ + ".rate", 1e-6, 1e12);
      run.burstiness = kind == "constant" ? std::numeric_limits<double>::infinity() : 1;
    } else if (kind != "throughput") {
      refuse("the run's strategy is " + in_quotes(kind),
             "Give runs that are synchronous, concurrent, throughput, constant or poisson.");
    }
    // The other strategies have a cap, which by default the file does not state. Under a rate,
    // one that was never reached is no cap.
    const double most = number_or("metrics.request_concurrency.total.max", 0);
    const double cap = number_or(strategy_ + ".max_concurrency", run.rate ? 0 : most);
    if (!run.concurrency && cap >= 1 && cap <= 1e9 && (!run.rate || most == 0 || most >= cap)) {
      run.concurrency = std::llround(cap);
    }
  }

  /// A request is in the statistics if it succeeded and overlaps the time that was measured, and
  /// in that of TTFT if its first token is within that time.
  std::vector<Sent> listed(const std::string& status) const {
    const double from_s = number_or("start_time", 0);
    const double to_s = number_or("end_time", 1e10);
    std::vector<Sent> all;
    for (const Node& request : value_in(benchmark_, "requests." + status).children()) {
      const auto at = [&](const char* key) { return number_in(request, key).value_or(0); };
      const double start_s = std::max(at("request_start_time"), at("start_time"));
      Sent sent{start_s, at("prompt_tokens"), at("output_tokens")};
      if (status != "successful") {
        // It was cut off, and would have gone on. One that never began has no prompt.
        sent.input_tokens = sent.input_tokens > 0 ? sent.input_tokens : mean_of("prompt");
        sent.output_tokens = std::max(sent.output_tokens, mean_of("output"));
      } else if (start_s + at("request_latency") >= from_s && start_s <= to_s) {
        sent.counts_in = start_s + at("time_to_first_token_ms") / 1000 >= from_s
                             ? CountsIn::all
                             : CountsIn::all_but_ttft;
      }
      if (start_s > 0 && start_s < 1e10 && (status == "successful" || start_s < to_s) &&
          std::min(sent.input_tokens, sent.output_tokens) >= 0 &&
          std::max(sent.input_tokens, sent.output_tokens) <= max_token_count) {
        all.push_back(sent);
      }
    }
    return all;
  }

  double mean_of(const std::string& side) const {
    return std::round(number_or("metrics." + side + "_token_count.successful.mean", 1));
  }

  MeasuredLengths statistics_of(const std::string& side) {
    const std::string path = "metrics." + side + "_token_count.successful";
    return lengths_from(path + ".mean", path, path + ".percentiles");
  }

  /// Returns whether the run now has every request that loaded the server.
  bool read_requests() {
    run.inputs = statistics_of("prompt");
    run.outputs = statistics_of("output");
    const double made = number_or("scheduler_metrics.requests_made.successful",
                                  number_or("run_stats.requests_made.successful", 0));
    std::vector<Sent> all = listed("successful");
    const auto counts = [](const Sent& sent) { return sent.counts_in != CountsIn::none; };
    // The list may be a sample, and release 0.3 leaves the warm-up out of it.
    if (std::ranges::count_if(all, counts) != run.requests) {
      return made <= static_cast<double>(run.requests) &&
             number_or(totals_ + ".incomplete", 0) == 0;
    }
    const bool has_warm_up = made <= static_cast<double>(all.size());
    std::ranges::copy(listed("incomplete"), std::back_inserter(all));
    std::ranges::stable_sort(all, {}, &Sent::start_s);
    run.requests = std::ssize(all);
    run.inputs = run.outputs = {};
    for (const Sent& sent : all) {
      run.start_times_s.push_back(sent.start_s);
      run.counts_in.push_back(sent.counts_in);
      run.inputs.each_tokens.push_back(sent.input_tokens);
      run.inputs.total_tokens += std::llround(sent.input_tokens);
      run.outputs.each_tokens.push_back(sent.output_tokens);
      run.outputs.total_tokens += std::llround(sent.output_tokens);
    }
    if (std::ranges::count(run.counts_in, CountsIn::all) == run.requests) {
      run.counts_in.clear();
    }
    return has_warm_up;
  }

  /// GuideLLM's inter-token latency is a mean over each answer, which others call TPOT. Its own
  /// time per output token includes the first token, and is not used.
  void read_figures(bool lists_all) {
    const std::string ttft = "metrics.time_to_first_token_ms.successful";
    const std::string tpot = "metrics.inter_token_latency_ms.successful";
    // Without the requests around those that it counts, a replay's first burst and its drain would
    // be in these, and not in the measured ones.
    if (lists_all) {
      add_figure("mean_ttft_ms", ttft + ".mean");
    }
    add_figure("median_ttft_ms", ttft + ".median");
    if (lists_all) {
      add_figure("p99_ttft_ms", ttft + ".percentiles.p99");
    }
    add_figure("mean_tpot_ms", tpot + ".mean");
    add_figure("median_tpot_ms", tpot + ".median");
    add_figure("p99_tpot_ms", tpot + ".percentiles.p99");
    add_figure("mean_e2el_ms", "metrics.request_latency.successful.mean", 1000);
    if (lists_all) {
      // The tokens of requests that were cut off are the server's work too.
      const std::string rate = "metrics.output_tokens_per_second.";
      const bool has_total = !run.counts_in.empty() && number_or(rate + "total.mean", 0) > 0;
      add_figure("output_throughput", rate + (has_total ? "total.mean" : "successful.mean"));
    }
  }

  const Node& benchmark_;
  const Node& report_;
  std::string totals_;
  std::string strategy_;
};

}  // namespace

MeasuredRun read_guidellm_run(const Node& benchmark, const Node& report, const Location& where) {
  return GuidellmReader(benchmark, report, where).read();
}

}  // namespace orrery
