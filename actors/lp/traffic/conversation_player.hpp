#pragma once

#include <functional>
#include <map>
#include <memory>
#include <queue>
#include <unordered_map>

#include "lp/message.hpp"
#include "lp/traffic/workload.hpp"

namespace orrery {

/// A request that is yet to be given its class's settings.
struct DueRequest {
  Request request;
  Labels labels;
};

/// Decides when each request of a stream of conversations is sent.
class ConversationPlayer {
 public:
  /// At most `concurrency` conversations are under way, and nothing is sent after `last_chance`.
  /// In an open loop, a conversation that starts late has waited for that cap.
  ConversationPlayer(std::unique_ptr<ConversationStream> stream,
                     std::optional<std::int64_t> concurrency, Time last_chance,
                     bool is_open_loop = false);

  /// The next request to send now, if there is one. Ids count from 0.
  std::optional<DueRequest> take_due(Time now);
  /// The request has completed or failed.
  void on_ended(std::uint64_t request_id, Time now);
  /// When to call `take_due` again if no request ends before; infinity for never.
  Time next_due() const;
  /// Once nothing more will be sent: shows `visit` the requests of the conversations that were due
  /// but never started, until it returns false.
  void visit_never_started(const std::function<bool(const Demand&)>& visit);

 private:
  struct UnderWay {
    std::vector<Conversation::Step> steps;
    /// For each step: those that wait for it, and how many it still waits for.
    std::vector<std::vector<std::size_t>> followers;
    std::vector<std::size_t> awaited;
    std::size_t steps_left = 0;
    Time cap_wait;
    /// By speaker.
    std::map<std::uint64_t, std::uint32_t> turns_taken;
  };

  struct DueStep {
    Time at;
    /// Conversations are numbered as they start.
    std::uint64_t conversation = 0;
    std::size_t step = 0;

    auto operator<=>(const DueStep&) const = default;
  };

  Time next_start() const;
  void start(Conversation conversation, Time now);
  void release(std::uint64_t conversation, std::size_t step, Time now);
  void end(const DueStep& step, Time now);

  std::unique_ptr<ConversationStream> stream_;
  std::optional<std::int64_t> concurrency_;
  Time last_chance_;
  bool is_open_loop_;
  bool is_over_ = false;
  std::optional<Conversation> next_;
  std::uint64_t started_ = 0;
  std::uint64_t sent_ = 0;
  std::unordered_map<std::uint64_t, UnderWay> under_way_;
  std::priority_queue<DueStep, std::vector<DueStep>, std::greater<>> due_;
  /// By request id.
  std::unordered_map<std::uint64_t, DueStep> in_flight_;
};

}  // namespace orrery
