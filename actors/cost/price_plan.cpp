#include "cost/price_plan.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "base/problem.hpp"
#include "cost/double_pair.hpp"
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

/// Adds `count` times each of `more_ns` to the first terms. No product may overflow.
template <std::size_t terms>
void add_terms(ByTerm<std::int64_t>& sums_ns, const std::array<std::int64_t, terms>& more_ns,
               std::int64_t count) {
#pragma GCC unroll 16
  for (std::size_t index = 0; index < terms; ++index) {
    add_saturating(sums_ns[index], more_ns[index] * count);
  }
}

using IntegerPair = std::int64_t __attribute__((vector_size(2 * sizeof(std::int64_t))));

/// As `rounded_ns`, for times whose nanoseconds fit 32 bits. Processors convert those in pairs.
IntegerPair rounded_pair_ns(DoublePair seconds) {
  using Signed = std::int32_t __attribute__((vector_size(2 * sizeof(std::int32_t))));
  return __builtin_convertvector(__builtin_convertvector(seconds * 1e9 + 0.5, Signed), IntegerPair);
}

/// The GPU's time in a run whose contexts grow by a token a step, for two steps at once.
class StepPairs {
 public:
  /// `before_s` is the time of the terms before attention.
  StepPairs(const BatchView& first_step, double before_s, const DecodeLaw& law)
      : before_s_(before_s),
        law_(law),
        context_(first_step.decode_context_tokens, first_step.decode_requests),
        window_(first_step.decode_window_tokens, first_step.decode_requests_in_window) {}

  /// Whether the sums of that many steps are exact as doubles, and their times fit.
  bool can_price(std::size_t steps) const {
    const DoublePair ends{0, static_cast<double>(steps)};
    const DoublePair context = context_.after(ends);
    const DoublePair window = window_.after(ends);
    const DoublePair device_s = before_s_ + law_.attention_over(context, window);
    const DoublePair total_s = device_s + law_.host_s(device_s);
    return context[1] + window[1] < 0x1p52 && device_s[0] > 1e-6 && total_s[1] < 2;
  }
  DoublePair next_device_s() {
    return before_s_ + law_.attention_over(context_.next(), window_.next());
  }

 private:
  struct Tokens {
    Tokens(std::int64_t first, std::int64_t more) : growth(static_cast<double>(more)) {
      pair = static_cast<double>(first) + DoublePair{0, growth};
    }
    DoublePair after(DoublePair steps) const { return pair[0] + growth * steps; }
    DoublePair next() { return std::exchange(pair, pair + 2 * growth); }

    DoublePair pair{};
    double growth;
  };

  double before_s_;
  DecodeLaw law_;
  Tokens context_;
  Tokens window_;
};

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
  const std::int64_t rows =
      law.other_ranks > 0 ? 0 : std::clamp<std::int64_t>(usual_requests, 0, max_tabulated_requests);
  decode_batches_.reserve(rows);
  for (std::int64_t requests = 1; requests <= rows; ++requests) {
    decode_batches_.push_back(work_out_decode_batch({.decode_requests = requests}));
  }
}

PricePlan::DecodeBatch PricePlan::work_out_decode_batch(const BatchView& batch) const {
  const ByTerm<double> seconds = law_.seconds(batch);
  DecodeBatch known{.rest = law_.decode_law(batch), .drafting = law_.drafting_law(batch)};
  Fold fold;
  for (std::size_t index = 0; index < known.ns_by_term.size(); ++index) {
    known.ns_by_term[index] = fold.share_ns(seconds[index]);
  }
  known.sum_s = fold.sum_s;
  known.sum_ns = fold.sum_ns;
  return known;
}

const PricePlan::DecodeBatch& PricePlan::decode_batch(const BatchView& batch,
                                                      DecodeBatch& spare) const {
  if (batch.decode_requests <= usual_requests()) {
    return decode_batches_[batch.decode_requests - 1];
  }
  spare = work_out_decode_batch(batch);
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
  if (batch.prefills.empty() && batch.loaded_tokens == 0 && batch.decode_requests > 0 &&
      batch.decode_requests <= usual_requests()) {
    return price_decode_ns(decode_batches_[batch.decode_requests - 1], batch, tally);
  }
  const ByTerm<double> seconds = law_.seconds(batch);
  Fold device;
#pragma GCC unroll 16
  for (std::size_t index = 0; index < term::host; ++index) {
    if (seconds[index] != 0) {
      add_saturating(tally.ns_by_term[index], device.share_ns(seconds[index]));
    }
  }
  return close_step_ns(batch, device.sum_s + seconds[term::host], device.sum_ns, tally);
}

inline std::int64_t PricePlan::price_decode_ns(const DecodeBatch& known, const BatchView& batch,
                                               CostTally& tally) const {
  const std::int64_t context_tokens = batch.decode_context_tokens;
  const std::int64_t window_tokens = batch.decode_window_tokens;
  add_terms(tally.ns_by_term, known.ns_by_term, 1);
  Fold device{known.sum_s, known.sum_ns};
  if (law_.draft_tokens > 0) {
    add_saturating(tally.ns_by_term[term::draft],
                   device.share_ns(known.drafting.seconds(context_tokens, window_tokens)));
  }
  add_saturating(tally.ns_by_term[term::attention_decode],
                 device.share_ns(known.rest.attention_s(context_tokens, window_tokens)));
  return close_step_ns(batch, device.sum_s + known.rest.host_s(device.sum_s), device.sum_ns, tally);
}

inline std::int64_t PricePlan::close_step_ns(const BatchView& batch, double total_s,
                                             std::int64_t device_ns, CostTally& tally) const {
  const std::int64_t duration_ns = step_duration_ns(total_s);
  add_saturating(tally.ns_by_term[term::host], duration_ns - device_ns);
  const std::size_t path = law_.range.covers(batch) ? law_path : paths_.size() - 1;
  add_saturating(tally.ns_by_path[path], duration_ns);
  ++tally.steps_by_path[path];
  return duration_ns;
}

template <class Visit>
void PricePlan::price_one_by_one(const DecodeRun& run, std::size_t steps, CostTally& tally,
                                 const Visit& visit) const {
  BatchView batch = run.first_step;
  DecodeBatch spare;
  const DecodeBatch* const known =
      prices_steps_whole(batch) ? nullptr : &decode_batch(batch, spare);
  for (std::size_t step = 0; step < steps; ++step) {
    if (!run.contexts.empty()) {
      batch.decode_context_tokens = run.contexts[step].context_tokens;
      batch.decode_window_tokens = run.contexts[step].window_tokens;
    }
    visit(step, known != nullptr ? price_decode_ns(*known, batch, tally) : price_ns(batch, tally));
    add_saturating(batch.decode_context_tokens, batch.decode_requests);
    add_saturating(batch.decode_window_tokens, batch.decode_requests_in_window);
  }
}

void PricePlan::price_decode_run(const BatchView& first_step, std::size_t steps,
                                 DecodeRun& run) const {
  if (first_step.decode_requests <= 0 || !first_step.prefills.empty()) {
    throw std::logic_error("a decode run needs decode requests and no prefills");
  }
  // A last step that has no partner is priced with the one after it.
  if (run.duration_buffer_ns.size() <= steps) {
    run.duration_buffer_ns.resize(steps + 1);
  }
  std::int64_t* const durations_ns = run.duration_buffer_ns.data();
  run.first_step = first_step;
  run.steps = steps;
  if (run.contexts.empty() && law_.draft_tokens == 0 && !prices_steps_whole(first_step)) {
    DecodeBatch spare;
    const DecodeBatch& known = decode_batch(first_step, spare);
    const DecodeLaw rest = known.rest;
    if (StepPairs pairs(first_step, known.sum_s, rest); pairs.can_price(steps)) {
      IntegerPair total_ns{};
      for (std::size_t step = 0; step < steps; step += 2) {
        const DoublePair device_s = pairs.next_device_s();
        const IntegerPair pair_ns = rounded_pair_ns(device_s + rest.host_s(device_s));
        std::memcpy(durations_ns + step, &pair_ns, sizeof pair_ns);
        total_ns += pair_ns;
      }
      run.total_ns = total_ns[0] + total_ns[1] - (steps % 2 == 0 ? 0 : durations_ns[steps]);
      run.is_paired = true;
      return;
    }
  }
  run.total_ns = 0;
  run.is_paired = false;
  CostTally not_yet_taken;
  price_one_by_one(run, steps, not_yet_taken, [&](std::size_t step, std::int64_t duration_ns) {
    durations_ns[step] = duration_ns;
    add_saturating(run.total_ns, duration_ns);
  });
}

void PricePlan::tally_decode_run(const DecodeRun& run, std::size_t first_steps,
                                 CostTally& tally) const {
  if (first_steps > run.steps) {
    throw std::logic_error("more steps were tallied than the decode run has");
  }
  if (first_steps == 0) {
    return;
  }
  const std::int64_t* const durations_ns = run.duration_buffer_ns.data();
  if (!run.is_paired) {
    return price_one_by_one(run, first_steps, tally, [&](std::size_t step, std::int64_t again_ns) {
      if (again_ns != durations_ns[step]) {
        throw InputError(
            {}, "the cost source " + in_quotes(own_.name) + " gave two prices for one batch",
            "Make its answer follow from its arguments alone.");
      }
    });
  }
  DecodeBatch spare;
  const DecodeBatch& known = decode_batch(run.first_step, spare);
  const auto steps = static_cast<std::int64_t>(first_steps);
  StepPairs pairs(run.first_step, known.sum_s, known.rest);
  IntegerPair device_pair_ns{};
  IntegerPair total_pair_ns{};
  for (std::int64_t step = 0; step + 1 < steps; step += 2) {
    device_pair_ns += rounded_pair_ns(pairs.next_device_s());
    total_pair_ns += IntegerPair{durations_ns[step], durations_ns[step + 1]};
  }
  const bool is_odd = steps % 2 != 0;
  const std::int64_t device_ns =
      device_pair_ns[0] + device_pair_ns[1] + (is_odd ? rounded_ns(pairs.next_device_s()[0]) : 0);
  const std::int64_t total_ns =
      total_pair_ns[0] + total_pair_ns[1] + (is_odd ? durations_ns[steps - 1] : 0);
  add_terms(tally.ns_by_term, known.ns_by_term, steps);
  add_saturating(tally.ns_by_term[term::attention_decode], device_ns - known.sum_ns * steps);
  add_saturating(tally.ns_by_term[term::host], total_ns - device_ns);
  const std::int64_t covered =
      std::min(steps, law_.range.covered_steps(run.first_step.decode_requests,
                                               run.first_step.decode_context_tokens));
  const std::int64_t outside_ns =
      covered == 0 ? total_ns
                   : std::accumulate(durations_ns + covered, durations_ns + steps, std::int64_t{0});
  add_saturating(tally.ns_by_path[law_path], total_ns - outside_ns);
  tally.steps_by_path[law_path] += covered;
  add_saturating(tally.ns_by_path[paths_.size() - 1], outside_ns);
  tally.steps_by_path[paths_.size() - 1] += steps - covered;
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
