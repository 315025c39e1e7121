#include "cost/ladder.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/problem.hpp"

namespace orrery {
namespace {

StepCost with_source(const StepCost& cost, const std::string& source, const Refusals& above) {
  std::vector<CostTerm> terms = cost.terms();
  for (CostTerm& part : terms) {
    const Provenance& own = part.provenance;
    Refusals refusals = above;
    refusals.insert(refusals.end(), own.refusals().begin(), own.refusals().end());
    part.provenance = Provenance(own.species(), own.detail(),
                                 own.source().empty() ? source : source + "/" + own.source(),
                                 std::move(refusals));
  }
  return StepCost(std::move(terms));
}

const CostTerm* first_free_term(const StepCost& cost) {
  for (const CostTerm& part : cost.terms()) {
    if (part.seconds == 0) {
      return &part;
    }
  }
  return nullptr;
}

}  // namespace

void Ladder::add(std::string name, std::shared_ptr<const Backend> backend) {
  const auto same_name = [&](const Source& source) { return source.name == name; };
  if (is_blank(name) || !backend || std::ranges::any_of(sources_, same_name)) {
    throw std::invalid_argument("a source needs a backend and a name of its own: '" + name + "'");
  }
  sources_.push_back({std::move(name), std::move(backend)});
}

Answer Ladder::price(const BatchView& batch) const {
  Refusals refusals;
  for (const Source& source : sources_) {
    const Answer answer = source.backend->price(batch);
    if (const auto* cost = std::get_if<StepCost>(&answer)) {
      // A fallback source may not price work at zero: that would hide the step that the first
      // source declined.
      const CostTerm* free_term = refusals.empty() ? nullptr : first_free_term(*cost);
      if (free_term == nullptr) {
        return with_source(*cost, source.name, refusals);
      }
      refusals.emplace_back(source.name, "priced " + free_term->name + " at zero");
    } else if (const auto& decline = std::get<Decline>(answer); decline.refusals.empty()) {
      refusals.emplace_back(source.name, decline.reason);
    } else {
      refusals.insert(refusals.end(), decline.refusals.begin(), decline.refusals.end());
    }
  }
  return Decline{sources_.empty() ? "it has no sources" : "every source declined", refusals};
}

StepCost Ladder::require_price(const BatchView& batch) const {
  Answer answer = price(batch);
  if (auto* cost = std::get_if<StepCost>(&answer)) {
    return std::move(*cost);
  }
  const Decline& decline = std::get<Decline>(answer);
  throw InputError({},
                   "no source can price a step: " +
                       (decline.refusals.empty() ? decline.reason : describe(decline.refusals)),
                   "clear any one of these refusals");
}

}  // namespace orrery
