#pragma once

#include <vector>

#include "lp/engine/ranks.hpp"

namespace orrery {

/// A step that the first stage of a pipeline is to start.
struct StageLaunch {
  StageWork work;
  /// What the first stage takes beside its layers.
  Time on_host;
  Ranks::Work tokens;
};

/// A real engine wants a turn from a rank that is an LP.
struct OrderForRank {
  std::size_t rank = 0;
  OrderRef order;
};

/// What an engine has done that others must be told of.
struct EngineNews {
  /// In a prefill pool, those that completed have only their prompt done.
  std::vector<RequestProgress> ended;
  std::vector<Pull> pulls;
  std::vector<StageLaunch> launches;
  std::vector<OrderForRank> orders;
  /// Only from an engine that streams: an entry for each request that a step gave tokens.
  Tokens tokens;

  bool empty() const {
    return ended.empty() && pulls.empty() && launches.empty() && orders.empty() && tokens.empty();
  }
  /// Keeps its memory.
  void clear() {
    ended.clear();
    pulls.clear();
    launches.clear();
    orders.clear();
    tokens.clear();
  }
};

}  // namespace orrery
