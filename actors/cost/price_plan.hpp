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
class DecodeRun {
 public:
  std::span<const std::int64_t> durations_ns() const { return {durations_ns_.data(), steps_}; }
  /// Each without its host term.
  std::span<const std::int64_t> device_ns() const { return {device_ns_.data(), steps_}; }

 private:
  friend class PricePlan;

  BatchView first_step_;
  std::size_t steps_ = 0;
  std::vector<std::int64_t> durations_ns_;
  std::vector<std::int64_t> device_ns_;
};

/// The ladder, compiled for one deployment. It never changes, so threads may share it, and it
/// prices with no allocation, string or virtual call, unless a user's own source stands above it.
class PricePlan {
 public:
  /// `paths` are how the ladder reaches `law`: one for every step, or one for the steps within its
  /// range and one for the others. Decode batches of up to `usual_requests` are fastest.
  /// With a `list`, there follow the paths of its exact and its interpolated terms, and then the
  /// law's again below the refusal for each of its tables.
  PricePlan(const StepLaw& law, std::vector<Provenance> paths, std::int64_t usual_requests,
            std::shared_ptr<const ListPrices> list = nullptr);

  /// This plan, for the steps that `own` declines.
  PricePlan below(OwnSource own) &&;

  /// The duration of the explained `StepCost`. Adds the step to the tally.
  std::int64_t price_ns(const BatchView& batch, CostTally& tally) const;

  /// Prices `steps` steps, each with one more token of every context than the one before,
  /// exactly as `price_ns` would. `first_step` must have decode requests and no prefills.
  void price_decode_run(const BatchView& first_step, std::size_t steps, DecodeRun& run) const;
  /// Adds the first steps of a run that this plan priced to the tally, exactly as `price_ns` would.
  void tally_decode_run(const DecodeRun& run, std::size_t first_steps, CostTally& tally) const;

  /// The front end's service time for one request.
  std::int64_t front_end_ns(std::int64_t input_tokens) const;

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
  /// Whether a run that starts so has terms that the table of decode batches cannot hold.
  bool prices_steps_whole(const BatchView& first_step) const {
    return list_ || own_.backend || law_.draft_tokens > 0 || first_step.group_tokens > 0 ||
           first_step.loaded_tokens > 0;
  }
  /// Without a price list, steps share their sums. With one, each is priced whole.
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
