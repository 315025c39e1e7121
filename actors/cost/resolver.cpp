#include "cost/resolver.hpp"

#include <algorithm>
#include <utility>

#include "cost/law/analytic_law.hpp"
#include "cost/law/fitted_law.hpp"
#include "cost/prices/price_list_source.hpp"
#include "spec/engine/engine_layout.hpp"

namespace orrery {
namespace {

constexpr const char* list_source = "price_list";

/// A setting of the pool that changes step times, but of which a price list or a user's source
/// knows nothing, such as data parallelism. Empty if there is none.
std::string unpriced_setting(const EngineSettings& settings, bool prices_whole_steps) {
  const std::string key = wider_layout_key(settings);
  return key.empty() && prices_whole_steps && settings.kv_offloading_size ? "kv_offloading_size"
                                                                          : key;
}

void add_laws(Ladder& ladder, const FittedLaw& fitted, const AnalyticLaw& analytic) {
  ladder.add("fitted_law", std::make_unique<FittedLaw>(fitted));
  ladder.add("analytic_law", std::make_unique<AnalyticLaw>(analytic));
}

/// The paths to the law that answered `sample`, with no price list above it.
std::vector<Provenance> paths_to_law(const StepCost& sample) {
  const Provenance& way = sample.terms().front().provenance;
  if (way.species() == Species::analytical) {
    return {way};
  }
  std::vector<Provenance> paths;
  for (const Provenance& own : {FittedLaw::within_range(), FittedLaw::outside_range()}) {
    paths.emplace_back(own.species(), own.detail(), way.source(), way.refusals());
  }
  return paths;
}

void add_paths_below(const std::string& list_reason, const std::vector<Provenance>& law_paths,
                     std::vector<Provenance>& paths) {
  for (const Provenance& path : law_paths) {
    Refusals refusals{{list_source, list_reason}};
    refusals.insert(refusals.end(), path.refusals().begin(), path.refusals().end());
    paths.emplace_back(path.species(), path.detail(), path.source(), refusals);
  }
}

/// In the order that `PricePlan` wants.
std::vector<Provenance> paths_with_list(const ListPrices& prices,
                                        const std::vector<Provenance>& law_paths) {
  std::vector<Provenance> paths = law_paths;
  paths.insert(paths.end(), {PriceListSource::exact(), PriceListSource::interpolated()});
  for (Provenance& path : paths) {
    path = {path.species(), path.detail(), list_source + ("/" + path.source()), path.refusals()};
  }
  for (std::size_t table = 0; table < listed::count; ++table) {
    add_paths_below(prices.reason_for(static_cast<listed::Index>(table)), law_paths, paths);
  }
  return paths;
}

}  // namespace

void check_batch(const BatchView& batch, const StepLaw& law) {
  Problems problems;
  const auto require = [&](bool holds, const char* cause, const char* remedy) {
    if (!holds) {
      problems.push_back({{}, cause, remedy});
    }
  };
  require(batch.decode_requests >= 0, "the batch has a negative number of decode requests",
          "give zero or more");
  const bool serves_other_ranks = law.other_ranks > 0 && batch.group_tokens > 0;
  require(batch.decode_requests != 0 || !batch.prefills.empty() || serves_other_ranks,
          "the batch is empty", "give it a decode request or a prefill");
  require(batch.loaded_tokens == 0 || law.s_per_loaded_token > 0,
          "the batch loads KV, but the pool has no CPU tier", "set kv_offloading_size");
  require(batch.decode_requests == 0 ? batch.decode_context_tokens == 0
                                     : batch.decode_context_tokens >= batch.decode_requests,
          "the batch's decode context does not suit its decode requests",
          "give the sum of their contexts, each of at least one token");
  const auto is_chunk = [](const PrefillChunk& chunk) {
    return chunk.new_tokens > 0 && chunk.cached_tokens >= 0;
  };
  require(std::ranges::all_of(batch.prefills, is_chunk),
          "a prefill has no new tokens or a negative number of cached ones",
          "give each at least one new token and zero or more cached");
  throw_if_any(problems);
}

void abort_if_refused(const PricePlan& plan, const CostTally& tally) {
  if (const auto refusal = plan.first_refusal(tally)) {
    throw InputError({"--on-refusal abort"}, "a step was refused by " + *refusal,
                     "Leave the flag out to let the next source on the ladder price it.");
  }
}

CostResolver::CostResolver(const MachineSpec& machine, const ModelShape& model,
                           const EngineSettings& settings, const PriceList* list,
                           const OwnSource& own) {
  const AnalyticLaw analytic(machine, model, settings);
  const FittedLaw fitted(machine, model, settings);
  const auto laws = std::make_shared<Ladder>();
  add_laws(*laws, fitted, analytic);

  // A law prices either every step or none, so one step that has every term shows which is used.
  const PrefillChunk chunk{settings.max_num_batched_tokens, settings.max_model_len};
  const BatchView sample{1, settings.max_model_len, {&chunk, 1}};
  const StepLaw& law =
      std::holds_alternative<StepCost>(fitted.price(sample)) ? fitted.law() : analytic.law();
  std::shared_ptr<const ListPrices> prices;
  std::optional<std::string> mismatch;
  if (own.backend) {
    if (const std::string key = unpriced_setting(settings, true); !key.empty()) {
      throw InputError({}, "the cost source " + in_quotes(own.name) + " cannot be told of " + key,
                       "Remove cost_source, or " + key + ".");
    }
    ladder_.add(own.name, own.backend);
  }
  if (list != nullptr) {
    prices = std::make_shared<const ListPrices>(list->tables);
    mismatch = difference(list->subject, subject_of(machine, model, settings));
    if (const std::string key = unpriced_setting(settings, prices->holds_whole_steps());
        !mismatch && !key.empty()) {
      mismatch = "it was measured without " + key;
    }
    ladder_.add(list_source, std::make_unique<PriceListSource>(prices, mismatch, laws, law));
  }
  add_laws(ladder_, fitted, analytic);
  if (!own.backend) {  // No engine would form the sample, so a user's code must not see it.
    ladder_.require_price(sample);
  }

  std::vector<Provenance> paths = paths_to_law(laws->require_price(sample));
  if (mismatch) {
    add_paths_below(*mismatch, std::exchange(paths, {}), paths);
    prices = nullptr;
  } else if (prices) {
    paths = paths_with_list(*prices, paths);
  }
  plan_ = std::make_shared<const PricePlan>(law, std::move(paths), settings.max_num_seqs, prices);
}

StepCost CostResolver::price(const BatchView& batch) const {
  check_batch(batch, plan_->law());
  return ladder_.require_price(batch);
}

CostMix CostResolver::mix(std::span<const CostTally> tallies) const {
  CostMix sum;
  for (const CostTally& tally : tallies) {
    sum.add(tally, plan_->paths());
  }
  return sum;
}

}  // namespace orrery
