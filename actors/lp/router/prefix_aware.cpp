#include "lp/router/prefix_aware.hpp"

#include <algorithm>
#include <cmath>

namespace orrery {

void PrefixAware::add(std::uint32_t replica) {
  replicas_.emplace_back();
  ++present_count_;
  change_load(replica, 0);
}

void PrefixAware::remove(std::uint32_t replica) {
  replicas_[replica].is_present = false;
  --present_count_;
  outstanding_ -= replicas_[replica].outstanding;
  by_load_.erase(replica);
  adapters_.remove(replica);
}

std::uint32_t PrefixAware::pick(const Request& request) {
  const std::uint32_t replica = choose(request);
  remember(request, replica);
  replicas_[replica].last_pick = ++picks_;
  change_load(replica, 1);
  return replica;
}

void PrefixAware::on_departures(std::uint32_t replica, std::int64_t count) {
  change_load(replica, -count);
}

std::uint32_t PrefixAware::choose(const Request& request) {
  // A short opening that all prompts share must not draw them together.
  constexpr double least_share = 0.1;
  // Loads scatter by chance with about the root of their mean, which should not undo a match.
  const double mean_load = static_cast<double>(outstanding_) / static_cast<double>(present_count_);
  const double full_discount = 2 + 2 * std::sqrt(mean_load);

  std::uint32_t best = by_load_.top().item;
  auto best_load = static_cast<double>(replicas_[best].outstanding);
  const bool wants_adapter = follows_adapters_ && request.adapter != 0;
  const auto consider = [&](std::uint32_t number, double share) {
    const Replica& replica = replicas_[number];
    share += wants_adapter && adapters_.has(number, request.adapter) ? 1 : 0;
    const double load = static_cast<double>(replica.outstanding) - share * full_discount;
    if (replica.is_present && load < best_load) {
      best = number;
      best_load = load;
    }
  };
  if (wants_adapter) {
    const std::vector<std::uint32_t>& holders = adapters_.holders(request.adapter);
    std::ranges::for_each(holders, [&](std::uint32_t holder) { consider(holder, 0); });
    if (holders.empty()) {
      // There it would push no other adapter out.
      std::ranges::for_each(adapters_.with_free_slot(),
                            [&](std::uint32_t one) { consider(one, 1); });
    }
  }
  std::int64_t start_token = 0;
  for (const Stretch& stretch : request.content) {
    if (start_token >= request.input_tokens) {
      break;
    }
    for (const Holder& holder : holders_[stretch.key_under(request.adapter)]) {
      const auto matched = std::min({holder.end_token, stretch.end_token, request.input_tokens});
      const double share = static_cast<double>(matched) / static_cast<double>(request.input_tokens);
      if (share >= least_share) {
        consider(holder.replica, share);
      }
    }
    start_token = stretch.end_token;
  }
  return best;
}

void PrefixAware::remember(const Request& request, std::uint32_t replica) {
  if (follows_adapters_ && request.adapter != 0) {
    adapters_.on_sent(request.adapter, replica);
  }
  for (const Stretch& stretch : request.content) {
    Holders& holders = holders_[stretch.key_under(request.adapter)];
    // Its own place, or else that of the earliest.
    auto* const place =
        std::ranges::find(holders.begin(), holders.end() - 1, replica, &Holder::replica);
    const std::int64_t had_tokens = place->replica == replica ? place->end_token : 0;
    *place = {replica, std::max(had_tokens, stretch.end_token)};
    std::rotate(holders.begin(), place, place + 1);
  }
}

void PrefixAware::change_load(std::uint32_t replica, std::int64_t requests) {
  outstanding_ += requests;
  by_load_.put(replica,
               {replicas_[replica].outstanding += requests, replicas_[replica].last_pick, replica});
}

}  // namespace orrery
