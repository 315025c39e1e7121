#include "cost/price_plan.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "base/problem.hpp"
#include "cost/prices/list_prices.hpp"
#include "cost/step_cost.hpp"

namespace orrery {
namespace {

/// Bounds the time and memory of building a plan. Larger batches are worked out when they come.
constexpr std::int64_t max_tabulated_requests = 1024;

/// The first path is that of a step within the law's range, and the last that of one outside.
constexpr std::size_t law_path = 0;

/// A price list's exact and interpolated terms.
constexpr std::size_t list_paths = 2;
static_assert(2 * (1 + listed::count) + list_paths <= max_ladder_paths);

constexpr std::int64_t longest_ns = std::numeric_limits<std::int64_t>::max();

/// For times of zero or more, where saturation keeps addition associative.
void add_saturating(std::int64_t& sum_ns, std::int64_t more_ns) {
  if (__builtin_add_overflow(sum_ns, more_ns, &sum_ns)) {
    sum_ns = longest_ns;
  }
}

std::int64_t times_saturating(std::int64_t each_ns, std::size_t count) {
  std::int64_t product_ns = 0;
  return __builtin_mul_overflow(each_ns, count, &product_ns) ? longest_ns : product_ns;
}

void grow_contexts(BatchView& batch) {
  add_saturating(batch.decode_context_tokens, batch.decode_requests);
  add_saturating(batch.decode_window_tokens, batch.decode_requests_in_window);
}

/// Sums terms in order, and gives each the whole nanoseconds by which it moves the rounded sum.
/// The shares therefore add up to the rounded total.
struct Fold {
  double sum_s = 0;
  std::int64_t sum_ns = 0;

  std::int64_t share_ns(double term_s) {
    const std::int64_t before_ns = sum_ns;
    sum_s += term_s;
    sum_ns = rounded_ns(sum_s);
    return sum_ns - before_ns;
  }
};

/// A user's source may give another reason for every step, so only this many are kept.
constexpr std::size_t most_own_reasons = 32;

void count_decline(const std::string& source, const std::string& reason, OwnTally& tally) {
  const auto find = [&](const std::string& wanted) {
    return std::ranges::find_if(tally.refusals, [&](const RefusalCount& known) {
      return known.refusal.reason() == wanted;
    });
  };
  const bool has_room =
      tally.refusals.size() < most_own_reasons || find(reason) != tally.refusals.end();
  const std::string kept = has_room ? reason : "other reasons";
  if (const auto known = find(kept); known != tally.refusals.end()) {
    ++known->count;
  } else {
    tally.refusals.push_back({{source, kept}, 1});
  }
}

}  // namespace

PricePlan::PricePlan(const StepLaw& law, std::vector<Provenance> paths, std::int64_t usual_requests,
                     std::shared_ptr<const ListPrices> list)
    : law_(law), paths_(std::move(paths)), list_(std::move(list)) {
  if (paths_.size() < (list_ ? 1 + listed::count + list_paths : 1) ||
      paths_.size() > max_ladder_paths) {
    throw std::invalid_argument("a plan has too few ways through the ladder, or too many");
  }
  const std::int64_t rows = std::clamp<std::int64_t>(usual_requests, 0, max_tabulated_requests);
  decode_batches_.reserve(rows);
  for (std::int64_t requests = 1; requests <= rows; ++requests) {
    decode_batches_.push_back(work_out_decode_batch(requests));
  }
}

PricePlan::DecodeBatch PricePlan::work_out_decode_batch(std::int64_t requests) const {
  const ByTerm<double> seconds = law_.seconds({.decode_requests = requests});
  DecodeBatch batch{};
  Fold fold;
  for (std::size_t index = 0; index < batch.ns_by_term.size(); ++index) {
    batch.ns_by_term[index] = fold.share_ns(seconds[index]);
  }
  batch.sum_s = fold.sum_s;
  batch.sum_ns = fold.sum_ns;
  batch.rest = law_.decode_law({.decode_requests = requests});
  return batch;
}

const PricePlan::DecodeBatch& PricePlan::decode_batch(std::int64_t requests,
                                                      DecodeBatch& spare) const {
  if (requests <= usual_requests()) {
    return decode_batches_[requests - 1];
  }
  spare = work_out_decode_batch(requests);
  return spare;
}

std::int64_t PricePlan::price_listed_ns(const BatchView& batch, CostTally& tally) const {
  const ListedStep step = list_->price(law_, batch);
  const std::size_t exact_path = law_paths();
  const std::size_t by_law = (step.gap ? (1 + *step.gap) * exact_path + list_paths : 0) +
                             (law_.range.covers(batch) ? law_path : exact_path - 1);
  const std::array path_by_origin{by_law, exact_path, exact_path + 1};
  std::size_t step_path = exact_path;
  Fold fold;
  for (std::size_t index = 0; index < term::count; ++index) {
    if (step.seconds[index] > 0) {
      const std::size_t path = path_by_origin[static_cast<std::size_t>(step.origins[index])];
      const std::int64_t share_ns = fold.share_ns(step.seconds[index]);
      add_saturating(tally.ns_by_term[index], share_ns);
      add_saturating(tally.ns_by_path[path], share_ns);
      step_path = step_path == by_law || path == exact_path ? step_path : path;
    }
  }
  const std::int64_t duration_ns = step_duration_ns(fold.sum_s);
  add_saturating(tally.ns_by_term[term::host], duration_ns - fold.sum_ns);
  add_saturating(tally.ns_by_path[step_path], duration_ns - fold.sum_ns);
  ++tally.steps_by_path[step_path];
  if (tally.first_refused_path < 0 && paths_[step_path].refused()) {
    tally.first_refused_path = static_cast<std::int8_t>(step_path);
  }
  return duration_ns;
}

PricePlan PricePlan::below(OwnSource own) && {
  own_ = std::move(own);
  return std::move(*this);
}

std::int64_t PricePlan::price_ns(const BatchView& batch, CostTally& tally) const {
  const std::int64_t duration_ns =
      own_.backend ? price_own_ns(batch, tally) : price_built_in_ns(batch, tally);
  return has_surcharge(batch) ? with_surcharge_ns(batch, duration_ns, tally) : duration_ns;
}

std::size_t PricePlan::law_paths() const {
  return list_ ? (paths_.size() - list_paths) / (1 + listed::count) : paths_.size();
}

std::int64_t PricePlan::with_surcharge_ns(const BatchView& batch, std::int64_t duration_ns,
                                          CostTally& tally) const {
  const auto add = [&](term::Index index, double seconds) {
    const std::int64_t more_ns = rounded_ns(seconds);
    add_saturating(tally.ns_by_term[index], more_ns);
    // No law was fitted on these terms.
    add_saturating(tally.ns_by_path[law_paths() - 1], more_ns);
    add_saturating(duration_ns, more_ns);
  };
  if (batch.lora.adapters > 0) {
    add(term::lora, law_.lora.seconds(batch.lora));
    add(term::lora_load, law_.lora.load_s(batch.lora));
  }
  add(term::slowdown, (batch.slowdown - 1) * static_cast<double>(duration_ns) / 1e9);
  return duration_ns;
}

std::int64_t PricePlan::price_own_ns(const BatchView& batch, CostTally& tally) const {
  const Answer answer = own_.backend->price(batch);
  if (const auto* decline = std::get_if<Decline>(&answer)) {
    count_decline(own_.name, decline->reason, tally.own);
    return price_built_in_ns(batch, tally);
  }
  const auto add = [&](const CostTerm& part, std::int64_t share_ns) {
    const auto index = std::ranges::find(term::names, part.name) - term::names.begin();
    add_saturating(tally.ns_by_term.at(index), share_ns);
    add_saturating(tally.own.ns_by_species[static_cast<std::size_t>(part.provenance.species())],
                   share_ns);
  };
  const auto& cost = std::get<StepCost>(answer);
  Fold fold;
  for (const CostTerm& part : cost.terms()) {
    add(part, fold.share_ns(part.seconds));
  }
  add(cost.terms().back(), cost.duration_ns() - fold.sum_ns);
  ++tally.own.steps;
  return cost.duration_ns();
}

std::int64_t PricePlan::price_built_in_ns(const BatchView& batch, CostTally& tally) const {
  if (list_) {
    return price_listed_ns(batch, tally);
  }
  Fold device;
  double host_s = 0;
  if (batch.prefills.empty() && !prices_steps_whole(batch) && batch.decode_requests > 0 &&
      batch.decode_requests <= usual_requests()) {
    const DecodeBatch& known = decode_batches_[batch.decode_requests - 1];
    for (std::size_t index = 0; index < known.ns_by_term.size(); ++index) {
      add_saturating(tally.ns_by_term[index], known.ns_by_term[index]);
    }
    device = {known.sum_s, known.sum_ns};
    add_saturating(tally.ns_by_term[term::attention_decode],
                   device.share_ns(known.rest.attention_s(batch.decode_context_tokens,
                                                          batch.decode_window_tokens)));
    host_s = known.rest.host_s(device.sum_s);
  } else {
    const ByTerm<double> seconds = law_.seconds(batch);
    for (std::size_t index = 0; index < term::host; ++index) {
      if (seconds[index] != 0) {
        add_saturating(tally.ns_by_term[index], device.share_ns(seconds[index]));
      }
    }
    host_s = seconds[term::host];
  }
  const std::int64_t duration_ns = step_duration_ns(device.sum_s + host_s);
  add_saturating(tally.ns_by_term[term::host], duration_ns - device.sum_ns);
  const std::size_t path = law_.range.covers(batch) ? law_path : paths_.size() - 1;
  add_saturating(tally.ns_by_path[path], duration_ns);
  ++tally.steps_by_path[path];
  return duration_ns;
}

void PricePlan::price_decode_run(const BatchView& first_step, std::size_t steps,
                                 DecodeRun& run) const {
  const std::int64_t requests = first_step.decode_requests;
  if (requests <= 0 || !first_step.prefills.empty()) {
    throw std::logic_error("a decode run needs decode requests and no prefills");
  }
  if (run.duration_buffer_ns.size() < steps) {
    run.duration_buffer_ns.resize(steps);
    run.device_buffer_ns.resize(steps);
  }
  run.first_step = first_step;
  run.steps = steps;
  if (prices_steps_whole(first_step)) {
    BatchView batch = first_step;
    CostTally not_yet_taken;
    for (std::size_t step = 0; step < steps; ++step, grow_contexts(batch)) {
      run.duration_buffer_ns[step] = price_ns(batch, not_yet_taken);
    }
    return;
  }

  DecodeBatch spare;
  const DecodeBatch& batch = decode_batch(requests, spare);
  const double before_attention_s = batch.sum_s;
  const DecodeLaw rest = batch.rest;
  std::int64_t context_tokens = first_step.decode_context_tokens;
  std::int64_t window_tokens = first_step.decode_window_tokens;
  for (std::size_t step = 0; step < steps; ++step) {
    const double device_s = before_attention_s + rest.attention_s(context_tokens, window_tokens);
    run.device_buffer_ns[step] = rounded_ns(device_s);
    run.duration_buffer_ns[step] = step_duration_ns(device_s + rest.host_s(device_s));
    add_saturating(context_tokens, requests);
    add_saturating(window_tokens, first_step.decode_requests_in_window);
  }
}

void PricePlan::tally_decode_run(const DecodeRun& run, std::size_t first_steps,
                                 CostTally& tally) const {
  if (first_steps > run.steps) {
    throw std::logic_error("more steps were tallied than the decode run has");
  }
  if (first_steps == 0 || prices_steps_whole(run.first_step)) {
    BatchView batch = run.first_step;
    for (std::size_t step = 0; step < first_steps; ++step, grow_contexts(batch)) {
      if (price_ns(batch, tally) != run.duration_buffer_ns[step]) {
        throw InputError(
            {}, "the cost source " + in_quotes(own_.name) + " gave two prices for one batch",
            "Make its answer follow from its arguments alone.");
      }
    }
    return;
  }
  const std::int64_t requests = run.first_step.decode_requests;
  DecodeBatch spare;
  const DecodeBatch& batch = decode_batch(requests, spare);
  for (std::size_t index = 0; index < batch.ns_by_term.size(); ++index) {
    add_saturating(tally.ns_by_term[index], times_saturating(batch.ns_by_term[index], first_steps));
  }
  // 128-bit sums cannot overflow, which keeps checks out of the loop.
  __int128 device_ns = 0;
  __int128 total_ns = 0;
  for (std::size_t step = 0; step < first_steps; ++step) {
    device_ns += run.device_buffer_ns[step];
    total_ns += run.duration_buffer_ns[step];
  }
  const auto add = [](std::int64_t& sum_ns, __int128 more_ns) {
    add_saturating(sum_ns, static_cast<std::int64_t>(std::min<__int128>(more_ns, longest_ns)));
  };
  add(tally.ns_by_term[term::attention_decode], device_ns - __int128{batch.sum_ns} * first_steps);
  add(tally.ns_by_term[term::host], total_ns - device_ns);
  const std::size_t covered = std::min<std::size_t>(
      first_steps, law_.range.covered_steps(requests, run.first_step.decode_context_tokens));
  __int128 outside_ns = 0;
  for (std::size_t step = covered; step < first_steps; ++step) {
    outside_ns += run.duration_buffer_ns[step];
  }
  add(tally.ns_by_path[law_path], total_ns - outside_ns);
  tally.steps_by_path[law_path] += static_cast<std::int64_t>(covered);
  add(tally.ns_by_path[paths_.size() - 1], outside_ns);
  tally.steps_by_path[paths_.size() - 1] += static_cast<std::int64_t>(first_steps - covered);
}

std::int64_t PricePlan::front_end_ns(std::int64_t input_tokens) const {
  return rounded_ns(law_.front_end.seconds(static_cast<double>(input_tokens))) +
         front_end_delay_ns();
}

std::int64_t PricePlan::front_end_delay_ns() const {
  return rounded_ns(law_.front_end_delay_s);
}

std::optional<std::string> PricePlan::first_refusal(const CostTally& tally) const {
  if (!tally.own.refusals.empty()) {
    return describe(tally.own.refusals.front().refusal);
  }
  if (tally.first_refused_path >= 0) {
    return describe(paths_.at(tally.first_refused_path).refusals().front());
  }
  for (std::size_t path = 0; path < paths_.size(); ++path) {
    if (tally.steps_by_path[path] > 0 && paths_[path].refused()) {
      return describe(paths_[path].refusals().front());
    }
  }
  return std::nullopt;
}

}  // namespace orrery
