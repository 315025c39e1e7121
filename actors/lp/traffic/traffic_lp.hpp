#pragma once

#include <memory>

#include "lp/runtime/lp.hpp"
#include "lp/traffic/conversation_player.hpp"
#include "lp/traffic/traffic_settings.hpp"

namespace orrery {

/// The clients. Each request is sent at its time or, at the concurrency limit, when another ends.
/// A turn of a conversation also waits for those before it.
class TrafficLp : public Lp {
 public:
  explicit TrafficLp(TrafficSettings settings) : settings_(std::move(settings)) {}

  void start(Context& context) override;
  void on_message(const Message& message, Context& context) override;
  void on_timer(TimerId timer, Context& context) override;
  Inspection inspect(Time settled_until) override;
  Report finish() override;

 private:
  void send_what_is_due(Context& context);
  void send_turns_due(ConversationPlayer& player, Context& context);
  void send(Request request, std::int64_t sent_before, Context& context);

  TrafficSettings settings_;
  Link router_;
  /// Either conversations, or requests that stand alone.
  std::optional<ConversationPlayer> player_;
  std::unique_ptr<Workload> workload_;
  std::optional<Demand> next_;
  std::int64_t sent_ = 0;
  std::int64_t in_flight_ = 0;
  /// Whether the cap on concurrency can hold a request past a time of its own.
  bool can_hold_back_ = settings_.concurrency && settings_.is_open_loop();
};

}  // namespace orrery
