#pragma once

#include "base/prefetch.hpp"
#include "lp/engine/news.hpp"
#include "lp/report.hpp"

namespace orrery {

/// One replica in time, with Orrery's model of a scheduler or with a real engine's own code.
///
/// It does nothing until it is asked to catch up. It looks at new requests and transfers only at a
/// *boundary*: a time at which a step ends, or an idle engine gets work.
class Engine {
 public:
  virtual ~Engine() = default;

  /// Before it is given anything: from now on, the tokens of every step are news when it ends.
  /// No result may depend on this.
  virtual void stream_tokens() = 0;

  // For each of these, every boundary before the present must have been passed, and none after.

  /// Takes a request from the network, unless it can never be served. It then leaves it as it is.
  /// For a modelled engine, `now` may be as much as its `head_start` before the present.
  virtual std::optional<Outcome> submit(RequestProgress&& so_far, Time now) = 0;
  /// Frees a request, wherever it is, and returns what had become of it. Nothing if it is not here,
  /// or if a prefill replica has handed it on. The steps in flight keep their length.
  virtual std::optional<RequestProgress> abort(AttemptId attempt, Time now) = 0;
  /// The steps that are composed from now on take `factor` times as long on one data-parallel
  /// rank, or on all. That lasts until the next call for the rank, also through `abandon`.
  virtual void slow_down(std::optional<std::size_t> rank, double factor) = 0;
  /// Says when a request's KV will have moved, in or out.
  virtual void end_transfer(AttemptId attempt, Time at) = 0;
  /// The KV that it asked for will never come. Frees the request's blocks, and returns it.
  virtual Request fail_transfer(AttemptId attempt, Time now) = 0;
  /// Of KV that comes in.
  virtual void count_transfer(const Slice& transfer) = 0;
  /// The oldest step in a pipeline is back from the last stage.
  virtual void on_step_back(Time /*now*/) {}
  /// A rank that is an LP has taken its turn.
  virtual void on_turn(std::size_t /*rank*/, const TurnRef& /*turn*/, Time /*now*/) {}
  /// Loses its steps in flight and its cache. Returns its requests, by id.
  virtual std::vector<Request> abandon() = 0;

  /// Passes every boundary up to and including `time`.
  virtual void advance_to(Time time, EngineNews& news) = 0;
  /// There is no news before this time, unless it is given more. Infinity if there is no work.
  virtual Time quiet_until() = 0;
  /// Whether it is done with the LPs of its ranks, unless it is given more.
  virtual bool is_settled() const { return true; }

  /// The cost of the steps so far, but for those that it is fast-forwarding over.
  virtual const CostTally& cost() const = 0;
  /// As of `now`, before which it has passed every boundary.
  virtual EngineCounts counts(Time now) const = 0;
  /// Likewise. It needs a recorder.
  virtual EngineSample sample(Time now) const = 0;
  /// Its queues and KV as of the last boundary that it passed.
  virtual Inspection inspect() const = 0;
  virtual EngineReport finish() = 0;
  virtual void note(Footprint& /*footprint*/) const {}
};

}  // namespace orrery
