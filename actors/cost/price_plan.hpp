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

/// The prices of consecutive decode-only steps of one batch. An engine keeps one and reuses it.
struct DecodeRun {
  BatchView first_step;
  std::size_t steps = 0;
  /// These only grow, so that pricing allocates nothing. The first `steps` entries are valid.
  std::vector<std::int64_t> duration_buffer_ns;
  std::vector<std::int64_t> device_buffer_ns;

  std::span<const std::int64_t> durations_ns() const { return {duration_buffer_ns.data(), steps}; }
  /// The GPU's part of each step, without the host's.
  std::span<const std::int64_t> device_ns() const { return {device_buffer_ns.data(), steps}; }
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

  /// Prices `steps` steps, each with one more token of every context than the one before,
  /// exactly as `price_ns` would. `first_step` must have decode requests and no prefills.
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
  /// What a decode-only step costs whatever its context: the terms before decode attention.
  struct DecodeBatch {
    std::array<std::int64_t, term::attention_decode> ns_by_term;
    double sum_s;
    std::int64_t sum_ns;
    DecodeLaw rest;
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
  /// Whether each step of this decode run must be priced in full, without `decode_batches_`.
  bool prices_steps_whole(const BatchView& first_step) const {
    return list_ || own_.backend || law_.draft_tokens > 0 || first_step.group_tokens > 0 ||
           first_step.loaded_tokens > 0 || has_surcharge(first_step);
  }
  /// Prices one step from the price list, or from the law where the list has a gap.
  std::int64_t price_listed_ns(const BatchView& batch, CostTally& tally) const;
  DecodeBatch work_out_decode_batch(std::int64_t requests) const;
  /// The batch from the table, or else worked out into `spare`.
  const DecodeBatch& decode_batch(std::int64_t requests, DecodeBatch& spare) const;

  StepLaw law_;
  std::vector<Provenance> paths_;
  std::shared_ptr<const ListPrices> list_;
  OwnSource own_;
  /// For one request, two requests, and so on.
  std::vector<DecodeBatch> decode_batches_;
};

}  // namespace orrery
