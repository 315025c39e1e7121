// A user's router policies and cost sources, as Orrery's own.

#include "sdk/extensions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cost/term.hpp"
#include "sdk/user_code.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery {
namespace {

class OwnPolicy : public RouterPolicy {
 public:
  OwnPolicy(const std::string& name,
            const std::function<std::unique_ptr<sdk::RouterPolicy>()>& make)
      : culprit_("the router policy " + in_quotes(name)),
        policy_(call_user([&] { return culprit_; }, make)) {
    if (!policy_) {
      throw user_fault(culprit_, "was made null");
    }
  }

  bool reads_load() const override {
    return call_user([&] { return culprit_; }, [&] { return policy_->reads_load(); });
  }

  void add(std::uint32_t replica) override {
    numbers_.push_back(replica);
    replicas_.emplace_back();
  }

  void name(std::uint32_t replica, const std::string& name, const std::string& pool) override {
    replicas_[index_of(replica)] = {name, pool};
  }

  void remove(std::uint32_t replica) override {
    replicas_.erase(replicas_.begin() + index_of(replica));
    numbers_.erase(numbers_.begin() + index_of(replica));
  }

  std::uint32_t pick(const Request& request) override {
    const std::size_t index = call_user(
        [&] { return culprit_; }, [&] { return policy_->pick(public_view(request), {replicas_}); });
    if (index >= replicas_.size()) {
      throw user_fault(culprit_, fmt::format("picked index {} for request {}, but the last is {}",
                                             index, request.id, replicas_.size() - 1));
    }
    ++replicas_[index].outstanding;
    return numbers_[index];
  }

  void on_departures(std::uint32_t replica, std::int64_t count) override {
    replicas_[index_of(replica)].outstanding -= count;
  }

 private:
  std::ptrdiff_t index_of(std::uint32_t replica) const {
    return std::ranges::lower_bound(numbers_, replica) - numbers_.begin();
  }

  std::string culprit_;
  std::unique_ptr<sdk::RouterPolicy> policy_;
  /// The replicas that are present, and the router's numbers for them, which ascend.
  std::vector<sdk::Replica> replicas_;
  std::vector<std::uint32_t> numbers_;
};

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

/// `taken` has Orrery's own names, separated by spaces.
void check_extension(const std::string& what, const std::string& name, std::string_view taken,
                     bool has_function, Problems& problems) {
  const auto is_plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' ||
           c == '_' || c == '.';
  };
  if (name.empty() || !std::ranges::all_of(name, is_plain) ||
      fmt::format(" {} ", taken).find(" " + name + " ") != std::string::npos) {
    problems.push_back(
        {{},
         fmt::format("a {} cannot be named {}", what, in_quotes(name)),
         fmt::format("Use letters, digits, '-', '_' and '.', and none of: {}.", taken)});
  } else if (!has_function) {
    problems.push_back(
        {{}, fmt::format("the {} {} is an empty function", what, in_quotes(name)), "Give it one."});
  }
}

}  // namespace

Extensions adapted(const sdk::Extensions& given) {
  Extensions extensions;
  extensions.real_engines = given.real_engines;
  Problems problems;
  for (const auto& policy : given.router_policies) {
    check_extension("router policy", policy.first, router_policy_names, bool(policy.second),
                    problems);
    extensions.router_policies[policy.first] = [&policy] {
      return std::make_unique<OwnPolicy>(policy.first, policy.second);
    };
  }
  for (const auto& source : given.cost_sources) {
    check_extension("cost source", source.first, "price_list fitted_law analytic_law",
                    bool(source.second), problems);
    extensions.cost_sources[source.first] =
        [&source](const MachineSpec& machine, const ModelShape& model, const EngineSettings& set) {
          return std::make_shared<const OwnBackend>(
              source.first, source.second,
              sdk::Deployment{model.name, machine.name, set.engine, set.engine_version,
                              set.tensor_parallel_size, set.dtype, set.quantization,
                              set.kv_cache_dtype == "auto" ? set.dtype : set.kv_cache_dtype});
        };
  }
  throw_if_any(problems);
  return extensions;
}

}  // namespace orrery
