#pragma once

#include <map>
#include <set>

#include "lp/engine/engine_pool.hpp"
#include "lp/engine/news.hpp"
#include "lp/engine/recorder.hpp"
#include "lp/engine/scheduler/adapter_slots.hpp"
#include "orrery/real_engine.hpp"

namespace orrery {

/// What a replica knows of one rank of a real engine: the requests that it gave it, and what its
/// turns have done to them.
class RealRank {
 public:
  /// The replica's own, which outlive the rank.
  struct Parts {
    const EnginePool& pool;
    EngineReport& report;
    /// Null unless somebody is watching.
    Recorder* recorder = nullptr;
  };

  explicit RealRank(const Parts& parts);

  // The engine hears of these at its next turn.

  /// Takes the first of them.
  void add(Sequences& arrivals);
  /// Does nothing if the request is not here.
  void end_transfer(AttemptId attempt, Time at);
  std::optional<RequestProgress> abort(AttemptId attempt);
  /// Adds its requests to `requests`, and starts afresh.
  void abandon(std::vector<Request>& requests);

  bool wants_turn() const;
  sdk::RankOrder take_order();

  // A turn is taken in three parts, with the other ranks in between.

  /// Its part of a step, if the turn launched one, would start at `step_start`.
  void begin_turn(TurnRef turn, Time now, Time step_start, std::vector<Pull>& pulls);
  /// Returns until when the rank waits. `step_end` is that of the step launched last.
  Time wait(Time now, Time step_end);
  void end_turn(Time now, bool streams, EngineNews& news);

  /// Of the turn that has begun. Empty without one.
  BatchView part() const;
  /// What keeps its requests waiting. The engine does not say, so this is told from the step.
  Obstacle obstacle() const;
  /// If it has nothing to do and yet has requests, the oldest can never be served. The real engine
  /// would wait for ever, but here that request fails.
  void unblock(std::vector<RequestProgress>& ended);

  RankLoad load() const;
  EngineCounts counts() const;
  Node describe() const;

  /// How many times longer than usual its steps take.
  double slowdown = 1;

 private:
  struct Held {
    Sequence sequence;
    bool has_started = false;
    /// How often it was preempted with the cache to itself, since its last token.
    std::int64_t lone_preemptions = 0;
  };

  bool goes_on() const;
  /// Null for a request that has been aborted meanwhile.
  Held* find(AttemptId attempt);
  void start(Held& held, std::int64_t hit_tokens, Time now, Time step_start);
  void compose(const sdk::RankTurn& turn);
  void gain(Sequence& sequence, std::int64_t tokens, Time now);
  RequestProgress remove(AttemptId attempt);
  void fail(AttemptId attempt, std::vector<RequestProgress>& ended);

  Parts parts_;
  std::int64_t steps_between_chunks_;
  std::map<AttemptId, Held> requests_;
  std::int64_t input_tokens_ = 0;
  /// Those whose KV is on its way in, or waits to go out.
  std::set<AttemptId> in_transfer_;
  sdk::RankOrder order_;
  /// The last, and whether it is yet to end.
  TurnRef turn_ = std::make_shared<const sdk::RankTurn>();
  bool is_in_turn_ = false;
  /// Turns in a row that neither launched a step nor waited for one.
  std::int64_t empty_turns_ = 0;
  BatchView decodes_;
  std::vector<PrefillChunk> prefills_;
  /// Of the steps whose results the engine has not taken.
  std::deque<Time> step_ends_;
  AdapterSlots slots_;
};

}  // namespace orrery
