#include "jobs/calibrate/demands.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lp/traffic/open_traffic.hpp"

namespace orrery {
namespace {

/// Lengths with quantiles are drawn from 1 to this, as shares of the requests.
constexpr std::int64_t quantile_steps = 1'000'000;

Lengths lengths_to_draw(const MeasuredRun& run, const MeasuredLengths& measured) {
  if (!measured.quantiles.empty()) {
    return {.min = 1, .max = quantile_steps};
  }
  // vLLM's range ratio is the spread. SGLang's, r, means from r times a length up to that length.
  double spread =
      run.range_ratio.value_or(has_unknown_spread(run, measured) ? run.guessed_spread : 0);
  if (run.client == BenchmarkClient::sglang && run.range_ratio) {
    spread = (1 - spread) / (1 + spread);
  }
  const double mean =
      std::round(static_cast<double>(measured.total_tokens) / static_cast<double>(run.requests));
  return {.min = std::max<std::int64_t>(1, std::llround(std::floor(mean * (1 - spread)))),
          .max = std::max<std::int64_t>(1, std::llround(std::ceil(mean * (1 + spread))))};
}

double length_at(const std::vector<std::pair<double, double>>& quantiles, double share) {
  const auto above = std::ranges::find_if(
      quantiles, [&](const std::pair<double, double>& point) { return point.first >= share; });
  const auto& [share_below, length_below] = *std::prev(above);
  return length_below +
         (above->second - length_below) * (share - share_below) / (above->first - share_below);
}

/// Gives the demands the saved lengths or else scales the drawn ones, to add up as measured.
void match_lengths(std::vector<Demand>& demands, std::int64_t Demand::*tokens,
                   const MeasuredLengths& measured) {
  std::vector<double> shares = measured.each_tokens;
  for (std::size_t index = shares.size(); index < demands.size(); ++index) {
    const auto drawn = static_cast<double>(demands[index].*tokens);
    shares.push_back(
        measured.quantiles.empty() ? drawn : length_at(measured.quantiles, drawn / quantile_steps));
  }
  const double scale = static_cast<double>(measured.total_tokens) /
                       std::max(1.0, std::accumulate(shares.begin(), shares.end(), 0.0));
  double owed = 0;
  for (std::size_t index = 0; index < demands.size(); ++index) {
    owed += shares[index] * scale;
    demands[index].*tokens = std::clamp<std::int64_t>(std::llround(owed), 1, max_token_count);
    owed -= static_cast<double>(demands[index].*tokens);
  }
}

}  // namespace

bool has_unknown_spread(const MeasuredRun& run, const MeasuredLengths& lengths) {
  const double mean = static_cast<double>(lengths.total_tokens) / static_cast<double>(run.requests);
  const auto is_near_multiple = [&](double step) {
    return std::abs(std::remainder(mean, step)) < 3;
  };
  // Prompts of one round length come out a token or two apart, once they are text.
  const bool was_fixed = run.outputs.total_tokens % run.requests == 0 && mean > 32 &&
                         (is_near_multiple(64) || is_near_multiple(100));
  return !run.range_ratio && lengths.each_tokens.empty() && lengths.quantiles.empty() &&
         lengths.total_tokens % run.requests != 0 && !was_fixed;
}

std::vector<Demand> demands_of(const MeasuredRun& run, std::int64_t seed) {
  TrafficSettings traffic;
  traffic.requests = run.requests;
  traffic.rate = run.rate;
  traffic.burstiness = run.burstiness;
  traffic.input_tokens = lengths_to_draw(run, run.inputs);
  traffic.output_tokens = lengths_to_draw(run, run.outputs);
  std::vector<Demand> demands;
  const auto workload = open_workload(traffic, Random(seed, "traffic"));
  while (const std::optional<Demand> demand = workload->next()) {
    demands.push_back(*demand);
  }
  match_lengths(demands, &Demand::input_tokens, run.inputs);
  match_lengths(demands, &Demand::output_tokens, run.outputs);
  // Under a cap, a request's start also holds its wait for the server, which is to be predicted.
  if (run.rate && !run.concurrency && !run.start_times_s.empty()) {
    const double origin_s = std::ranges::min(run.start_times_s) - 1 / *run.rate;
    for (std::size_t index = 0; index < demands.size(); ++index) {
      demands[index].at = Time::from_seconds(run.start_times_s[index] - origin_s);
    }
    std::ranges::stable_sort(demands, {}, &Demand::at);
  }
  if (demands.back().at > max_simulated_time) {
    throw InputError(run.where, "the run's requests span more than 10 years", "Check its rate.");
  }
  return demands;
}

}  // namespace orrery
