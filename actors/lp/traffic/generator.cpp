#include "lp/traffic/generator.hpp"

#include <boost/random/gamma_distribution.hpp>
#include <boost/random/lognormal_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>

#include <algorithm>
#include <cmath>

#include "lp/traffic/formats/hash_ids.hpp"

namespace orrery {
namespace {

// From here on gaps differ by under a millionth, and the gamma sampler loses its precision.
constexpr double even_burstiness = 1e12;

class LengthStream {
 public:
  LengthStream(const Lengths& lengths, Random random, std::int64_t most = max_token_count)
      : kind_(lengths.kind),
        most_(static_cast<double>(most)),
        uniform_(lengths.min, lengths.max),
        random_(random) {
    const double log_variance = std::log1p(lengths.cv * lengths.cv);
    log_normal_ = LogNormal(std::log(lengths.mean) - log_variance / 2, std::sqrt(log_variance));
  }

  std::int64_t next() {
    if (kind_ == Lengths::Kind::uniform) {
      return uniform_(random_);
    }
    return std::llround(std::clamp(log_normal_(random_), 1.0, most_));
  }

 private:
  using LogNormal = boost::random::lognormal_distribution<double>;

  Lengths::Kind kind_;
  double most_;
  boost::random::uniform_int_distribution<std::int64_t> uniform_;
  LogNormal log_normal_;
  Random random_;
};

/// The running sum of gaps whose mean is 1.
class GapSum {
 public:
  GapSum(double burstiness, Random random) : random_(random) {
    if (burstiness < even_burstiness) {
      gamma_.emplace(burstiness, 1 / burstiness);
    }
  }

  double next() { return sum_ += gamma_ ? (*gamma_)(random_) : 1; }

 private:
  std::optional<boost::random::gamma_distribution<double>> gamma_;
  Random random_;
  double sum_ = 0;
};

/// Nothing if `keep_going`, which may be empty, says no.
std::optional<double> sum_of(GapSum gaps, std::int64_t count,
                             const std::function<bool()>& keep_going) {
  constexpr std::int64_t gaps_between_asks = 1 << 20;
  double sum = 0;
  for (std::int64_t drawn = 1; drawn <= count; ++drawn) {
    sum = gaps.next();
    if (drawn % gaps_between_asks == 0 && keep_going && !keep_going()) {
      return std::nullopt;
    }
  }
  return sum;
}

class ArrivalStream {
 public:
  /// If there is a `count` and the rate is steady, the last arrives at exactly `count` / `rate`.
  ArrivalStream(const TrafficSettings& settings, std::optional<std::int64_t> count, Random random)
      : gaps_(settings.burstiness, random) {
    if (!settings.rate_curve.empty()) {
      curve_.emplace(settings.rate_curve);
    }
    if (curve_ || !settings.rate || std::isinf(*settings.rate)) {
      return;
    }
    span_s_ = static_cast<double>(count.value_or(1)) / *settings.rate;
    if (count) {
      span_gaps_ = settings.sum_of_gaps ? *settings.sum_of_gaps : *sum_of(gaps_, *count, {});
    }
  }

  Time next() {
    if (curve_) {
      return curve_->time_of(gaps_.next());
    }
    if (span_s_ == 0) {
      return {};
    }
    // In very bursty traffic, every one of a few gaps can round to zero.
    return Time::from_seconds(span_gaps_ > 0 ? gaps_.next() / span_gaps_ * span_s_ : span_s_);
  }

 private:
  GapSum gaps_;
  std::optional<CurveWalker> curve_;
  /// Gaps that add up to `span_gaps_` take `span_s_`.
  double span_gaps_ = 1;
  double span_s_ = 0;
};

/// The sizes and contents of turns.
class TurnStream {
 public:
  TurnStream(const TrafficSettings& settings, std::uint64_t seed)
      : inputs_(settings.input_tokens, Random(seed, "input_tokens")),
        outputs_(settings.output_tokens, Random(seed, "output_tokens")),
        prefixes_({.max = settings.prefixes}, Random(seed, "prefixes")),
        prefix_tokens_(settings.prefix_tokens) {}

  Demand first(Time at) {
    Demand turn = after(prefix_tokens_);
    turn.at = at;
    if (prefix_tokens_ > 0) {
      turn.content = {{stretch_key(0, 0, prefixes_.next()), prefix_tokens_}};
    }
    return turn;
  }

  Demand after(std::int64_t history_tokens) {
    return {Time(), std::min(history_tokens + inputs_.next(), max_token_count), outputs_.next()};
  }

 private:
  LengthStream inputs_;
  LengthStream outputs_;
  LengthStream prefixes_;
  std::int64_t prefix_tokens_;
};

class Generator : public Workload {
 public:
  Generator(const TrafficSettings& settings, std::uint64_t seed)
      : arrivals_(settings, settings.requests, Random(seed, "arrivals")), turns_(settings, seed) {}

  std::optional<Demand> next() override { return turns_.first(arrivals_.next()); }

 private:
  ArrivalStream arrivals_;
  TurnStream turns_;
};

class ConversationGenerator : public ConversationStream {
 public:
  ConversationGenerator(const TrafficSettings& settings, std::uint64_t seed)
      : turns_(settings, seed),
        turn_counts_(settings.turns.value_or(Lengths{}), Random(seed, "turns")),
        think_times_ns_(settings.think_time_ns, Random(seed, "think_time"),
                        max_simulated_time.ns()) {}

  std::optional<Conversation> next() override {
    const std::uint64_t speaker = ++last_speaker_;
    const auto count = static_cast<std::size_t>(std::min(turn_counts_.next(), max_turns));
    Demand turn = turns_.first(Time());
    Content content = turn.content;
    content.push_back({stretch_key(0, 1, speaker)});
    Conversation conversation;
    for (std::size_t i = 0; i < count; ++i) {
      Conversation::Step step{.speaker = speaker};
      if (i > 0) {
        turn = turns_.after(content.back().end_token);
        step.waits_for = {i - 1};
        step.delay = Time::from_ns(think_times_ns_.next());
      }
      content.back().end_token = turn.input_tokens + turn.output_tokens;
      step.request = Demand{Time(), turn.input_tokens, turn.output_tokens, content};
      conversation.steps.push_back(std::move(step));
    }
    return conversation;
  }

 private:
  TurnStream turns_;
  LengthStream turn_counts_;
  LengthStream think_times_ns_;
  std::uint64_t last_speaker_ = 0;
};

}  // namespace

std::unique_ptr<Workload> generate_workload(const TrafficSettings& settings, Random random) {
  return std::make_unique<Generator>(settings, random());
}

bool rehearse_arrivals(TrafficSettings& settings, Random random,
                       const std::function<bool()>& keep_going) {
  if (settings.trace || settings.turns || !settings.requests || !settings.rate ||
      !settings.rate_curve.empty() || std::isinf(*settings.rate)) {
    return true;
  }
  const auto sum =
      sum_of({settings.burstiness, Random(random(), "arrivals")}, *settings.requests, keep_going);
  settings.sum_of_gaps = sum.value_or(static_cast<double>(*settings.requests));
  return sum.has_value();
}

std::unique_ptr<ConversationStream> generate_conversations(const TrafficSettings& settings,
                                                           Random random) {
  return std::make_unique<ConversationGenerator>(settings, random());
}

std::function<Time()> generate_starts(const TrafficSettings& settings, Random random) {
  return
      [arrivals = ArrivalStream(settings, std::nullopt, Random(random(), "arrivals"))]() mutable {
        return arrivals.next();
      };
}

}  // namespace orrery
