#include <algorithm>

#include "cost/term.hpp"
#include "sdk/adapters.hpp"
#include "sdk/user_code.hpp"

namespace orrery {
namespace {

static_assert(static_cast<int>(sdk::Species::extrapolated) ==
              static_cast<int>(Species::extrapolated));

class OwnBackend : public Backend {
 public:
  OwnBackend(const std::string& name, sdk::CostSource source, sdk::Deployment deployment)
      : culprit_("the cost source " + in_quotes(name)),
        source_(std::move(source)),
        deployment_(std::move(deployment)) {}

  Answer price(const BatchView& view) const override {
    sdk::Batch batch{view.decode_requests, view.decode_context_tokens};
    for (const PrefillChunk& chunk : view.prefills) {
      batch.prefills.push_back({chunk.new_tokens, chunk.cached_tokens});
    }
    const sdk::Answer answer =
        call_user([&] { return culprit_; }, [&] { return source_(deployment_, batch); });
    if (const auto* decline = std::get_if<sdk::Decline>(&answer)) {
      if (is_blank(decline->reason)) {
        throw user_fault(culprit_, "declined a step without a reason");
      }
      return Decline{decline->reason};
    }
    try {
      return checked(std::get<sdk::Price>(answer));
    } catch (const std::invalid_argument& error) {
      throw user_fault(culprit_, std::string("gave an invalid price: ") + error.what());
    }
  }

 private:
  StepCost checked(const sdk::Price& price) const {
    std::vector<CostTerm> terms;
    for (const sdk::Term& part : price.terms) {
      if (std::ranges::count(term::names, part.name) == 0) {
        throw InputError({}, culprit_ + " gave the unknown term " + in_quotes(part.name),
                         suggest(part.name, {term::names.begin(), term::names.end()}));
      }
      if (part.name == term::names[term::whole_step] && price.terms.size() > 1) {
        throw std::invalid_argument("the term 'step' is the whole step, so it must stand alone");
      }
      terms.push_back({part.name, part.seconds, {static_cast<Species>(part.species), part.detail}});
    }
    StepCost cost(std::move(terms));
    if (cost.total_s() == 0) {
      throw std::invalid_argument("the step takes no time");
    }
    return cost;
  }

  std::string culprit_;
  sdk::CostSource source_;
  sdk::Deployment deployment_;
};

}  // namespace

std::shared_ptr<const Backend> adapt_cost_source(const std::string& name,
                                                 const sdk::CostSource& source,
                                                 const sdk::Deployment& deployment) {
  return std::make_shared<const OwnBackend>(name, source, deployment);
}

}  // namespace orrery
