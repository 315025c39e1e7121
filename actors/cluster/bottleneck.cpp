#include "cluster/bottleneck.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace orrery {
namespace {

/// A wait limits a deployment once it takes this share of the requests' time.
constexpr double limiting_share = 0.1;

/// So do timeouts or rejections, once they end this share of the attempts.
constexpr double limiting_cut = 0.01;

struct Cut {
  std::string_view cause;
  /// Completes "some of the attempts ...".
  std::string_view deed;
  double share = 0;
};

Cut most_cut_short(const ResultsReport& results) {
  const auto attempts = [&](std::size_t outcome) {
    return static_cast<double>(results.count_by_outcome[outcome] +
                               results.retries_by_outcome[outcome]);
  };
  double all = 0;
  for (std::size_t outcome = 0; outcome < outcome_count; ++outcome) {
    all += attempts(outcome);
  }
  const auto share = [&](Outcome outcome) {
    return attempts(static_cast<std::size_t>(outcome)) / all;
  };
  const Cut timeouts{"timeout", "time out", share(Outcome::timed_out)};
  const Cut rejections{"max_outstanding", "are turned away by the router",
                       share(Outcome::rejected)};
  return timeouts.share >= rejections.share ? timeouts : rejections;
}

struct Wait {
  std::string_view cause;
  /// Completes "requests spend ... of their time".
  std::string_view where;
  double mean_ms = 0;
};

std::vector<Wait> waits_of(const RunResult& run, double requests) {
  const auto part_ms = [&](ttft_part::Index part) {
    return run.results.ttft_part_sums_ns[part] / 1e6 / requests;
  };
  // The engines also count the waits of attempts that timed out.
  constexpr auto timed_out = static_cast<std::size_t>(Outcome::timed_out);
  const double waiters = requests + static_cast<double>(run.results.count_by_outcome[timed_out] +
                                                        run.results.retries_by_outcome[timed_out]);
  const auto wait_ms = [&](std::int64_t EngineTotals::*sum_us) {
    return static_cast<double>(run.engines.totals.*sum_us) / 1e3 / waiters;
  };
  const Distribution& capped = run.results.cap_wait;
  std::vector<Wait> waits{
      {"front_end", "in the front end", part_ms(ttft_part::front_end)},
      {"concurrency_cap", "waiting for a place under traffic.concurrency",
       capped.mean_ms().value_or(0) * static_cast<double>(capped.moments().count) / requests}};
  waits.push_back({"lora_slots", "waiting for a slot for their adapter (max_loras)",
                   wait_ms(&EngineTotals::adapter_wait_us)});
  const Wait for_kv{"kv_capacity", "waiting for room in the KV cache",
                    wait_ms(&EngineTotals::kv_wait_us)};
  const Wait for_seat{"seats", "waiting for a place in the batch (max_num_seqs)",
                      wait_ms(&EngineTotals::seat_wait_us)};
  const Wait for_budget{"token_budget", "waiting behind other prompts (max_num_batched_tokens)",
                        wait_ms(&EngineTotals::budget_wait_us)};
  if (run.engines.totals.transfers == 0) {
    waits.insert(waits.end(), {for_kv, for_seat, for_budget});
    return waits;
  }
  Wait for_prefill{"prefill_pool", "waiting for the prefill pool",
                   for_kv.mean_ms + for_seat.mean_ms + for_budget.mean_ms};
  std::array later{
      Wait{"kv_transfer", "waiting for their KV to move", part_ms(ttft_part::kv_transfer)},
      Wait{"decode_kv_capacity", "waiting for room in the decode pool's KV cache",
           wait_ms(&EngineTotals::decode_kv_wait_us)},
      Wait{"decode_seats", "waiting for a place in the decode pool's batch (max_num_seqs)",
           wait_ms(&EngineTotals::decode_seat_wait_us)}};
  // A prefill pool that holds KV for longer than it takes to compute is full for that reason.
  if (Wait& longest = *std::ranges::max_element(later, {}, &Wait::mean_ms);
      longest.mean_ms > part_ms(ttft_part::prefill)) {
    longest.mean_ms += for_kv.mean_ms + for_seat.mean_ms;
    for_prefill.mean_ms = for_budget.mean_ms;
  }
  waits.push_back(for_prefill);
  waits.insert(waits.end(), later.begin(), later.end());
  return waits;
}

}  // namespace

sdk::Named<double> ttft_breakdown_of(const ResultsReport& results) {
  constexpr std::array<std::string_view, ttft_part::count> names{"front_end", "queue", "prefill",
                                                                 "kv_transfer", "decode_queue"};
  const std::optional<double> mean_ms = results.ttft.mean_ms();
  if (!mean_ms) {
    return {};
  }
  const auto requests = static_cast<double>(results.ttft.moments().count);
  // Whole multiples of the mean's last bit add up without rounding.
  const double grain_ms = std::nextafter(*mean_ms, HUGE_VAL) - *mean_ms;
  sdk::Named<double> parts{{"router", *mean_ms}};
  const auto add = [&](std::string_view name, double sum_ns) {
    const double part_ms = sum_ns / requests / 1e6;
    parts.emplace_back(name, std::min(parts[0].second, std::round(part_ms / grain_ms) * grain_ms));
    parts[0].second -= parts.back().second;
  };
  for (std::size_t part = 0; part < ttft_part::count; ++part) {
    add(names[part], results.ttft_part_sums_ns[part]);
  }
  if (results.retry_wait_sum_ns > 0) {
    add("earlier_attempts", results.retry_wait_sum_ns);
  }
  return parts;
}

std::optional<sdk::Limit> limit_of(const Topology& topology, const RunResult& run,
                                   const sdk::Summary& summary) {
  const sdk::Named<double>& terms = summary.cost.seconds_by_term;
  if (!summary.e2el.mean_ms || terms.empty()) {
    return std::nullopt;
  }
  const auto& [term, seconds] =
      *std::ranges::max_element(terms, {}, [](const auto& one) { return one.second; });
  sdk::Limit limit{.step_term = term, .step_term_share = seconds / summary.cost.seconds};
  std::vector<Wait> waits = waits_of(run, static_cast<double>(summary.completed));
  const double whole_ms = *summary.e2el.mean_ms + waits[1].mean_ms;
  waits.push_back({"router", "on their way to a replica", summary.ttft_breakdown_ms[0].second});
  waits.push_back({"retries", "in attempts that came to nothing, and in the pauses after them",
                   run.results.retry_wait_sum_ns / 1e6 / static_cast<double>(summary.completed)});
  const Wait longest = std::ranges::max(waits, {}, &Wait::mean_ms);
  if (const double share = std::min(1.0, longest.mean_ms / whole_ms); share >= limiting_share) {
    limit.cause = longest.cause;
    limit.wait_share = share;
    limit.text = fmt::format("Requests spend {:.0f}% of their time {}", 100 * share, longest.where);
  } else if (const auto [cause, deed, cut] = most_cut_short(run.results); cut >= limiting_cut) {
    limit.cause = cause;
    limit.text = fmt::format("{:.0f}% of the attempts {}", 100 * cut, deed);
  } else if (!topology.traffic || topology.traffic->is_open_loop()) {
    limit.cause = "offered_load";
    limit.text = "The deployment keeps up with its traffic";
  } else {
    limit.cause = "step_time";
    limit.text = "Requests hardly wait, so the clients go as fast as the steps";
  }
  limit.text += fmt::format(". The largest part of the steps is {} ({:.0f}%).", term,
                            100 * limit.step_term_share);
  return limit;
}

Node to_node(const std::optional<sdk::Limit>& limit) {
  return !limit ? Node()
                : Node::map({{"cause", limit->cause},
                             {"wait_share", limit->wait_share},
                             {"step_term", limit->step_term},
                             {"step_term_share", limit->step_term_share},
                             {"text", limit->text}});
}

}  // namespace orrery
