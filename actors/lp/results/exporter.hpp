#pragma once

#include <functional>
#include <map>

#include "lp/runtime/lp.hpp"

namespace orrery {

/// Gathers the replicas' pushes. At each tick it refreshes what it exposes, and is then scraped.
/// All of that is daemon work, on the timers of the LP that holds it.
class Exporter {
 public:
  Exporter(const Cadence& cadence, std::function<void(const Scrape&)> scraper)
      : cadence_(cadence), scraper_(std::move(scraper)) {}

  void start(Context& context) { await_tick(context); }
  void on_push(LpId replica, const SampleRef& sample) {
    pushed_[sample->at].push_back({replica, sample});
  }
  void on_timer(TimerId timer, Context& context);

 private:
  /// Sets the refresh for when the tick's last push is in. Returns whether that is now.
  bool await_tick(Context& context) const;

  Cadence cadence_;
  std::function<void(const Scrape&)> scraper_;
  Time tick_;
  std::map<Time, std::vector<Scrape::Target>> pushed_;
  Scrape exposed_;
};

}  // namespace orrery
