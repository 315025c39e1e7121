#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cost/batch_view.hpp"
#include "cost/cost_tally.hpp"
#include "cost/law/step_law.hpp"
#include "cost/own_source.hpp"
#include "cost/provenance.hpp"

namespace orrery {

class ListPrices;

/// The sums in which consecutive decode-only steps of one batch differ. See `BatchView`.
struct DecodeContexts {
  std::int64_t context_tokens = 0;
  std::int64_t window_tokens = 0;
};

/// The prices of such steps. An engine keeps one and reuses it.
struct DecodeRun {
  BatchView first_step;
  std::size_t steps = 0;
  /// Of all the steps, or else the largest integer.
  std::int64_t total_ns = 0;
  /// Whether the plan priced its steps two at a time.
  bool is_paired = false;
  /// It only grows, so that pricing allocates nothing. The first `steps` entries are valid.
  std::vector<std::int64_t> duration_buffer_ns;
  /// Those of each step, for the engine to fill in. Empty if every context grows by a token a step.
  std::vector<DecodeContexts> contexts;

  std::span<const std::int64_t> durations_ns() const { return {duration_buffer_ns.data(), steps}; }
};

/// The ladder, compiled for one deployment. It never changes, so threads may share it, and it
/// prices with no allocation, string or virtual call, unless a user's own source stands above it.
class PricePlan {
 public:
  /// `paths` are the provenances that a step can get, in this order:
  /// - the law's: one for every step, or one for steps within its range and one for the others;
  /// - with a `list`: that of its exact terms, that of its interpolated terms, and then, for each
  /// of
  ///   its tables, the law's again as the fallback for a step that this table cannot price.
  /// The costs of decode batches of up to `usual_requests` are worked out in advance.
  PricePlan(const StepLaw& law, std::vector<Provenance> paths, std::int64_t usual_requests,
            std::shared_ptr<const ListPrices> list = nullptr);

  /// A plan that asks `own` first, and falls back on this one for the steps that it declines.
  PricePlan below(OwnSource own) &&;

  /// The step's duration: the ladder's `StepCost`, and what adapters and slow GPUs add to any
  /// source's. Adds the step to the tally.
  std::int64_t price_ns(const BatchView& batch, CostTally& tally) const;

  /// Prices `steps` steps that differ only in their contexts, exactly as `price_ns` would.
  /// `first_step` must have decode requests and no prefills.
  void price_decode_run(const BatchView& first_step, std::size_t steps, DecodeRun& run) const;
  /// Adds the first steps of a run that this plan priced to the tally, exactly as `price_ns` would.
  void tally_decode_run(const DecodeRun& run, std::size_t first_steps, CostTally& tally) const;

  /// A request's time in the front end if it is alone, and the part of that which holds no server.
  std::int64_t front_end_ns(std::int64_t input_tokens) const;
  std::int64_t front_end_delay_ns() const;

  /// "source: reason" of the first refusal that the tallied steps met, if they met any.
  std::optional<std::string> first_refusal(const CostTally& tally) const;

  const StepLaw& law() const { return law_; }
  /// Null if no price list answers.
  const ListPrices* list() const { return list_.get(); }
  /// The ways through the ladder that a step can take.
  const std::vector<Provenance>& paths() const { return paths_; }
  std::int64_t usual_requests() const { return static_cast<std::int64_t>(decode_batches_.size()); }

 private:
  /// What a decode-only step costs whatever its context: the terms before the drafter's.
  struct DecodeBatch {
    std::array<std::int64_t, term::draft> ns_by_term;
    double sum_s;
    std::int64_t sum_ns;
    DecodeLaw rest;
    DraftingLaw drafting;
  };

  std::int64_t price_own_ns(const BatchView& batch, CostTally& tally) const;
  std::int64_t price_built_in_ns(const BatchView& batch, CostTally& tally) const;
  static bool has_surcharge(const BatchView& batch) {
    return batch.lora.adapters > 0 || batch.slowdown != 1;
  }
  /// Adds what adapters and slow GPUs cost to a step of `duration_ns`.
  std::int64_t with_surcharge_ns(const BatchView& batch, std::int64_t duration_ns,
                                 CostTally& tally) const;
  /// How many of the paths are the law's own.
  std::size_t law_paths() const;
  /// Whether a `DecodeBatch` is not enough to price this step, which only decodes.
  bool prices_steps_whole(const BatchView& batch) const {
    return list_ || own_.backend || batch.loaded_tokens > 0 || has_surcharge(batch);
  }
  std::int64_t price_decode_ns(const DecodeBatch& known, const BatchView& batch,
                               CostTally& tally) const;
  /// Adds the host's term and the step itself to the tally. Returns the step's duration.
  std::int64_t close_step_ns(const BatchView& batch, double total_s, std::int64_t device_ns,
                             CostTally& tally) const;
  /// Prices the first steps of a run one at a time, and calls `visit(step, duration_ns)`.
  template <class Visit>
  void price_one_by_one(const DecodeRun& run, std::size_t steps, CostTally& tally,
                        const Visit& visit) const;
  /// Prices one step from the price list, or from the law where the list has a gap.
  std::int64_t price_listed_ns(const BatchView& batch, CostTally& tally) const;
  DecodeBatch work_out_decode_batch(const BatchView& batch) const;
  /// The batch from the table, or else worked out into `spare`.
  const DecodeBatch& decode_batch(const BatchView& batch, DecodeBatch& spare) const;

  StepLaw law_;
  std::vector<Provenance> paths_;
  std::shared_ptr<const ListPrices> list_;
  OwnSource own_;
  /// For one request, two requests, and so on. Empty if other ranks have a say in the price.
  std::vector<DecodeBatch> decode_batches_;
};

}  // namespace orrery
