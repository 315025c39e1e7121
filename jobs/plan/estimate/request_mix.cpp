#include "jobs/plan/estimate/request_mix.hpp"

#include <algorithm>
#include <unordered_map>

#include "lp/traffic/open_traffic.hpp"

namespace orrery {
namespace {

constexpr std::int64_t mix_sample_requests = 100'000;

class MixSample {
 public:
  bool is_full() const { return std::ssize(outputs_) >= mix_sample_requests; }

  void add(const Demand& demand, Time pause) {
    std::int64_t shared = 0;
    for (const Stretch& stretch : demand.content) {
      std::int64_t& known_until = ends_by_key_[stretch.key];
      shared = std::max(shared, std::min({known_until, stretch.end_token, demand.input_tokens}));
      known_until = std::max(known_until, stretch.end_token);
    }
    sums_.input_tokens += static_cast<double>(demand.input_tokens);
    sums_.output_tokens += static_cast<double>(demand.output_tokens);
    sums_.shared_tokens += static_cast<double>(shared);
    sums_.think_s += pause.seconds();
    outputs_.push_back(demand.output_tokens);
  }

  RequestMix mean(double conversations) {
    if (outputs_.empty()) {
      return {};
    }
    const auto count = static_cast<double>(outputs_.size());
    std::ranges::sort(outputs_);
    return {std::max(1.0, sums_.input_tokens / count),
            std::max(1.0, sums_.output_tokens / count),
            sums_.shared_tokens / count,
            sums_.think_s / count,
            count / conversations,
            static_cast<double>(outputs_[outputs_.size() * 99 / 100])};
  }

 private:
  RequestMix sums_{0, 0};
  std::vector<std::int64_t> outputs_;
  std::unordered_map<std::uint64_t, std::int64_t> ends_by_key_;
};

}  // namespace

RequestMix sample_request_mix(TrafficSettings traffic, std::int64_t seed) {
  if (!traffic.trace) {
    traffic.requests = mix_sample_requests;
    traffic.duration.reset();
  }
  MixSample sample;
  double starts = 0;
  if (!traffic.has_conversations()) {
    const auto workload = open_workload(traffic, Random(seed, "traffic"));
    for (auto demand = workload->next(); demand && !sample.is_full(); demand = workload->next()) {
      sample.add(*demand, Time());
      ++starts;
    }
    return sample.mean(starts);
  }
  const auto stream = open_conversations(traffic, Random(seed, "traffic"));
  for (auto next = stream->next(); next && !sample.is_full(); next = stream->next()) {
    for (const Conversation::Step& step : next->steps) {
      if (step.request) {
        sample.add(*step.request, step.delay);
      }
    }
    ++starts;
  }
  return sample.mean(starts);
}

}  // namespace orrery
