#pragma once

#include <deque>
#include <span>

#include "lp/engine/front_end.hpp"
#include "lp/engine/recorder.hpp"
#include "lp/engine/scheduler.hpp"
#include "lp/report.hpp"

namespace orrery {

/// One stage's GPUs, which work on one step at a time, in order.
class Stage {
 public:
  /// `layers` has an entry for each stage of the pipeline.
  Stage(std::span<const std::int64_t> layers, std::size_t index, Time link_latency);

  /// Takes a step that is here at `now`. Returns when it is at the next stage or, from the last,
  /// when its tokens are back at the first.
  Time pass(const StageWork& work, Time now, Time on_host = {});

  bool is_last() const { return layers_through_ == all_layers_; }
  Time started_at() const { return started_at_; }
  Time free_at() const { return free_at_; }

 private:
  std::int64_t layers_before_ = 0;
  std::int64_t layers_through_ = 0;
  std::int64_t all_layers_ = 0;
  Time link_latency_;
  Time started_at_;
  Time free_at_;
};

/// The front end and the scheduler of a pipeline, with as many steps in flight as it has stages.
class Pipeline {
 public:
  /// A step for the first stage.
  struct Launch {
    StageWork work;
    Time on_host;
    std::int64_t prefill_tokens = 0;
    std::int64_t decode_requests = 0;
  };

  /// Every argument must outlive the pipeline.
  Pipeline(const EngineSettings& settings, const KvLayout& kv, const PricePlan& plan,
           Recorder* recorder = nullptr);

  /// Takes a request from the network, unless it can never be served.
  std::optional<Outcome> submit(const Request& request, Time now);
  /// The oldest step is back. Adds the requests that end to `ended`.
  void complete_step(Time now, std::vector<Ending>& ended);
  /// Composes a step if there is work and room. Call it until it gives none: after a step is back,
  /// and at `next_start`.
  std::optional<Launch> launch_step(Time now, std::vector<Ending>& ended);
  /// As in vLLM, a pipeline with steps in flight looks at arrivals only when one is back.
  Time next_start() const {
    return in_flight_.empty() ? front_end_.next_ready_at() : Time::infinity();
  }

  const CostTally& cost() const { return report_.cost; }
  /// It needs a recorder.
  EngineSample sample(Time now) const;
  EngineCounts counts(Time now) const;
  Inspection inspect() const;
  EngineReport finish();

 private:
  struct Step {
    std::size_t lane = 0;
    /// Those that get a token, and those for which it is the last.
    std::vector<SequenceRef> sampled;
    std::vector<SequenceRef> finishing;
  };

  Launch price(const Batch& batch);

  const PricePlan& plan_;
  Recorder* recorder_;
  std::int64_t hops_;
  std::unique_ptr<Scheduler> scheduler_;
  FrontEnd front_end_;
  std::deque<Step> in_flight_;
  /// Only the last, which has just come back, can have decoding requests.
  std::vector<std::size_t> free_lanes_;
  EngineReport report_;
};

}  // namespace orrery
