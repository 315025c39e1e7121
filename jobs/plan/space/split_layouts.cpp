#include "jobs/plan/space/split_layouts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace orrery {
namespace {

constexpr std::int64_t most_split_ratio = 16;
constexpr std::int64_t most_replicas_in_any_ratio = 9;
constexpr std::size_t most_promising_pairs = 3;

double prompts_per_gpu(const PoolOption& option) {
  return option.pace.prompts_per_s / static_cast<double>(option.pace.gpus);
}

/// Those with the most prompts for each GPU, and of the narrowest, the quickest for one prompt.
std::vector<PoolOption> best_prefills(std::vector<PoolOption> options) {
  std::ranges::stable_sort(options, {}, [](const PoolOption& option) {
    return std::pair(option.pace.gpus, -prompts_per_gpu(option));
  });
  std::vector<PoolOption> kept;
  double most_prompts = 0;
  for (const PoolOption& option : options) {
    const auto is_quicker = [&](const PoolOption& other) {
      return other.pace.gpus <= option.pace.gpus &&
             other.pace.lone_prefill_s < option.pace.lone_prefill_s;
    };
    const auto is_as_quick = [&](const PoolOption& other) {
      return other.pace.lone_prefill_s <= option.pace.lone_prefill_s;
    };
    if (prompts_per_gpu(option) > most_prompts ||
        (std::ranges::none_of(options, is_quicker) && std::ranges::none_of(kept, is_as_quick))) {
      kept.push_back(option);
      most_prompts = std::max(most_prompts, prompts_per_gpu(option));
    }
  }
  return kept;
}

/// Those that, among the options with the same widths, are the quickest for some batch.
std::vector<PoolOption> best_decodes(const std::vector<PoolOption>& options) {
  std::vector<PoolOption> kept;
  for (const PoolOption& option : options) {
    const PoolPace& pace = option.pace;
    const auto is_best_at = [&](const PoolPace::Sample& sample) {
      return std::ranges::none_of(options, [&](const PoolOption& other) {
        return other.pace.gpus == pace.gpus && other.pace.ranks == pace.ranks &&
               other.pace.most_requests() >= sample.requests &&
               std::pair(other.pace.tpot_s(sample.requests), &other) <
                   std::pair(pace.tpot_s(sample.requests), &option);
      });
    };
    if (std::ranges::any_of(pace.samples, is_best_at)) {
      kept.push_back(option);
    }
  }
  return kept;
}

std::vector<SplitLayout> ratios_of(SplitLayout pair, std::int64_t max_gpus) {
  std::vector<SplitLayout> layouts;
  std::int64_t& prefills = pair.prefill_replicas;
  std::int64_t& decodes = pair.decode_replicas;
  for (prefills = 1; prefills <= most_split_ratio; ++prefills) {
    for (decodes = 1; decodes <= most_split_ratio && pair.gpus() <= max_gpus; ++decodes) {
      if (std::gcd(prefills, decodes) == 1 &&
          (std::min(prefills, decodes) == 1 || prefills + decodes <= most_replicas_in_any_ratio)) {
        layouts.push_back(pair);
      }
    }
  }
  return layouts;
}

/// A pair of options, with the requests a second that a replica of each can take.
struct RatedPair {
  SplitLayout layout;
  double prefill_rate = 0;
  double decode_rate = 0;
  /// What must be least, and what breaks a tie.
  std::pair<double, double> outlay;

  /// The ratio that serves the most for each GPU, if prefill is `skew` times as fast as estimated.
  std::optional<SplitLayout> best_ratio(double skew, std::int64_t max_gpus) const {
    const std::vector<SplitLayout> all = ratios_of(layout, max_gpus);
    const auto best = std::ranges::min_element(
        all, {}, [&](const SplitLayout& each) { return gpus_per_rate(each, skew); });
    return best != all.end() ? std::optional(*best) : std::nullopt;
  }

  /// A larger fleet must be a little better to be preferred.
  double gpus_per_rate(const SplitLayout& each, double skew) const {
    const auto prefills = static_cast<double>(each.prefill_replicas);
    const auto decodes = static_cast<double>(each.decode_replicas);
    return static_cast<double>(each.gpus()) * (1 + 0.005 * (prefills + decodes)) /
           std::min(prefills * prefill_rate * skew, decodes * decode_rate);
  }

  void size_for(double target) {
    const auto replicas = [&](double rate) {
      return static_cast<std::int64_t>(std::min(std::ceil(target / rate), 1000.0));
    };
    layout.prefill_replicas = replicas(prefill_rate);
    layout.decode_replicas = replicas(decode_rate);
    outlay = {layout.gpus(), gpus_per_rate(layout, 1)};
  }
};

}  // namespace

Choice SplitLayout::choice() const {
  const auto pool = [](const PoolOption& option, std::int64_t replicas) {
    Node section = Node::map({{"replicas", replicas}});
    for (const Node& value : option.section.children()) {
      section.set(value.key(), value);
    }
    return section;
  };
  Choice made = menu->common;
  made.push_back({{"engines"},
                  Node::map({{"prefill", pool(*prefill, prefill_replicas)},
                             {"decode", pool(*decode, decode_replicas)}})});
  return made;
}

void keep_best_options(SplitMenu& menu) {
  menu.prefills = best_prefills(menu.prefills);
  menu.decodes = best_decodes(menu.decodes);
}

std::vector<SplitLayout> split_layouts(const SplitMenu& menu, std::int64_t max_gpus) {
  std::vector<SplitLayout> layouts;
  for (const PoolOption& decode : menu.decodes) {
    for (const PoolOption& prefill : menu.prefills) {
      std::ranges::copy(ratios_of({&menu, &prefill, &decode}, max_gpus),
                        std::back_inserter(layouts));
    }
  }
  return layouts;
}

std::vector<SplitLayout> promising_splits(const SplitMenu& menu, const Slo& slo,
                                          const RequestMix& mix, std::optional<double> target,
                                          std::int64_t max_gpus) {
  std::vector<RatedPair> pairs;
  for (const PoolOption& decode : menu.decodes) {
    for (const PoolOption& prefill : menu.prefills) {
      RatedPair pair{{&menu, &prefill, &decode},
                     estimate_rate_within(slo, prefill.pace, mix),
                     estimate_rate_within(slo, decode.pace, mix)};
      if (pair.prefill_rate <= 0 || pair.decode_rate <= 0 || pair.layout.gpus() > max_gpus) {
        continue;
      }
      if (target) {
        pair.size_for(*target);
      } else {
        pair.outlay = {pair.gpus_per_rate(pair.best_ratio(1, max_gpus).value(), 1), 0};
      }
      pairs.push_back(pair);
    }
  }
  std::ranges::stable_sort(pairs, {}, &RatedPair::outlay);
  std::vector<SplitLayout> chosen;
  std::set<std::array<std::int64_t, 4>> widths;
  for (const RatedPair& pair : pairs) {
    const PoolPace& prefill = pair.layout.prefill->pace;
    const PoolPace& decode = pair.layout.decode->pace;
    if (widths.size() == most_promising_pairs ||
        !widths.insert({prefill.gpus, prefill.ranks, decode.gpus, decode.ranks}).second) {
      continue;
    }
    // With a target, the search itself finds each pool's size.
    for (const double skew : {1.0, 0.8, 1.25}) {
      const SplitLayout layout = target ? pair.layout : pair.best_ratio(skew, max_gpus).value();
      if (std::ranges::count(chosen, layout) == 0) {
        chosen.push_back(layout);
      }
    }
  }
  return chosen;
}

}  // namespace orrery
