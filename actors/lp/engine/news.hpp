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

/// What an engine has done that others must be told of.
struct EngineNews {
  /// In a prefill pool, those that completed have only their prompt done.
  std::vector<RequestProgress> ended;
  std::vector<Pull> pulls;
  std::vector<StageLaunch> launches;
  /// Only from an engine that streams: an entry for each request that a step gave tokens.
  Tokens tokens;

  bool empty() const {
    return ended.empty() && pulls.empty() && launches.empty() && tokens.empty();
  }
  /// Keeps its memory.
  void clear() {
    ended.clear();
    pulls.clear();
    launches.clear();
    tokens.clear();
  }
};

}  // namespace orrery
