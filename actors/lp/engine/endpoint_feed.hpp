#pragma once

#include "lp/engine/engine.hpp"
#include "lp/runtime/lp.hpp"

namespace orrery {

/// Sends an engine's tokens and metrics to the endpoint. All of it is daemon, so the run ends when
/// it would without.
class EndpointFeed {
 public:
  /// The engine needs a recorder, and must outlive it.
  EndpointFeed(Link endpoint, Engine& engine, const EngineSettings& settings);

  /// Must come before the endings in the news are sent, so that a client finds its own request in
  /// the metrics.
  void send(const EngineNews& news, Context& context);
  /// Only if the queues have changed, or the last metrics have grown old.
  void send_metrics(Context& context, bool is_forced = false);

 private:
  void post(const Payload& payload, Context& context) const;

  Link endpoint_;
  Engine& engine_;
  bool only_prefills_;
  /// The last that was sent.
  SampleRef sample_;
};

}  // namespace orrery
