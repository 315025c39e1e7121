#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <utility>

#include "lp/engine/scheduler/own_scheduling.hpp"
#include "sdk/adapters.hpp"
#include "sdk/user_code.hpp"

namespace orrery {
namespace {

/// Prompts that preempt each other part-way could do so for ever. After so many victims with no
/// token between them, the engine chooses, which lets the oldest request finish.
constexpr std::int64_t most_fruitless_victims = 1000;

/// An integer that sorts as the number does.
std::int64_t sortable_bits(double number) {
  const auto magnitude = std::bit_cast<std::int64_t>(std::abs(number));
  return number < 0 ? -magnitude : magnitude;
}

class OwnSchedulingPolicy : public OwnScheduling {
 public:
  OwnSchedulingPolicy(UserObject<sdk::SchedulingPolicy> policy, RequestNames names)
      : policy_(std::move(policy)),
        names_(std::move(names)),
        sorts_each_step_(policy_.call(&sdk::SchedulingPolicy::sorts_each_step)) {}

  bool sorts_each_step() const override { return sorts_each_step_; }

  std::int64_t priority(const Sequence& sequence, const EngineCounts& counts, Time now) override {
    const double key =
        policy_.call(&sdk::SchedulingPolicy::sort_key, view_of(sequence), view_of(counts, now));
    if (std::isnan(key)) {
      throw policy_.fault(fmt::format("gave request {} a key of NaN", sequence.request().id));
    }
    return sortable_bits(key);
  }

  bool admits(const Sequence& head, const EngineCounts& counts, Time now) override {
    return policy_.call(&sdk::SchedulingPolicy::admit, view_of(head), view_of(counts, now));
  }

  std::optional<SequenceRef> victim(std::span<const SequenceRef> running,
                                    const EngineCounts& counts, Time now) override {
    const std::int64_t tokens = counts.totals.generated_tokens;
    fruitless_victims_ =
        std::exchange(generated_tokens_, tokens) == tokens ? fruitless_victims_ + 1 : 0;
    if (fruitless_victims_ > most_fruitless_victims) {
      return std::nullopt;
    }
    std::vector<sdk::EngineRequest> views;
    for (const auto sequence : running) {
      views.push_back(view_of(*sequence));
    }
    const auto index = policy_.call(&sdk::SchedulingPolicy::victim, views, view_of(counts, now));
    if (index && *index >= running.size()) {
      throw policy_.fault(fmt::format("chose the victim {}, but the last index is {}",
                                      static_cast<std::ptrdiff_t>(*index), running.size() - 1));
    }
    return index ? std::optional(running[*index]) : std::nullopt;
  }

  Node inspect() const override {
    return node_of_values(policy_.call(&sdk::SchedulingPolicy::inspect));
  }

 private:
  sdk::EngineRequest view_of(const Sequence& sequence) const {
    return {public_view(sequence.request(), names_), public_view(sequence.queued_at),
            sequence.known_tokens - sequence.request().input_tokens, sequence.progress.preemptions};
  }
  static sdk::EngineView view_of(const EngineCounts& counts, Time now) {
    return {counts.load(), public_view(now)};
  }

  UserObject<sdk::SchedulingPolicy> policy_;
  RequestNames names_;
  bool sorts_each_step_;
  /// As of the last victim.
  std::int64_t generated_tokens_ = 0;
  std::int64_t fruitless_victims_ = 0;
};

}  // namespace

std::unique_ptr<OwnScheduling> adapt_scheduling_policy(
    const std::string& name, const std::function<std::unique_ptr<sdk::SchedulingPolicy>()>& make,
    const RequestNames& names) {
  return std::make_unique<OwnSchedulingPolicy>(
      UserObject<sdk::SchedulingPolicy>("the scheduling policy " + in_quotes(name), make), names);
}

}  // namespace orrery
