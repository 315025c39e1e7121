#pragma once

#include <map>
#include <set>

#include "base/problem.hpp"
#include "lp/replica_lp.hpp"
#include "orrery/lp.hpp"
#include "sdk/timer_queue.hpp"

namespace orrery {

/// A user's LP as one of the run's, which holds it to the rules of `sdk::Context`.
class OwnLp final : public ReplicaLp, private sdk::Context {
 public:
  /// `kind` must outlive it. `fault` is given the problems with which this LP ends the run, if it
  /// does.
  OwnLp(const sdk::LpKind& kind, std::uint32_t member, std::function<void(const Problems&)> fault);

  void start(orrery::Context& context) override;
  void on_message(const Message& message, orrery::Context& context) override;
  void on_timer(TimerId queue, orrery::Context& context) override;
  Inspection inspect(Time settled_until) override;
  void note(Footprint& footprint) const override;

 private:
  void on_request(const Request& request, orrery::Context& context) override;
  std::optional<RequestProgress> give_up(AttemptId attempt, orrery::Context& context) override;
  bool is_settled() const override;

  sdk::Time now() const override { return sdk::Time(now_.ns()); }
  std::uint32_t member() const override { return member_; }
  std::uint64_t random() override { return context_->random()(); }
  void set_timer(sdk::TimerId timer, sdk::Time at) override { put(essential_queue, timer, at); }
  void set_daemon_timer(sdk::TimerId timer, sdk::Time at) override { put(daemon_queue, timer, at); }
  void cancel_timer(sdk::TimerId timer) override;
  void send(std::uint32_t member, const sdk::Data& data, sdk::Time delay) override {
    post(member, data, delay, Urgency::essential);
  }
  void send_daemon(std::uint32_t member, const sdk::Data& data, sdk::Time delay) override {
    post(member, data, delay, Urgency::daemon);
  }
  void complete(std::uint64_t request_id, sdk::Time first_token_at) override;

  void post(std::uint32_t member, const sdk::Data& data, sdk::Time delay, Urgency urgency);
  void put(TimerId queue, sdk::TimerId timer, sdk::Time at);
  /// Runs one of the user's handlers, and then sets the run's timers for the earliest of theirs.
  template <class Handler>
  void handle(orrery::Context& context, const Handler& handler);
  template <class Code>
  void call(const Code& user_code);
  std::string culprit() const;
  [[noreturn]] void refuse(const std::string& deed);

  /// The user may have a timer for each request. The run sees only the first of each queue.
  static constexpr TimerId essential_queue = 0;
  static constexpr TimerId daemon_queue = 1;

  struct Held {
    Request request;
    Time arrived_at;
  };

  const sdk::LpKind& kind_;
  std::uint32_t member_;
  std::function<void(const Problems&)> fault_;
  std::unique_ptr<sdk::Lp> lp_;
  orrery::Context* context_ = nullptr;
  Time now_;
  /// Both are by the id that the user's code knows.
  std::map<std::uint64_t, Held> held_;
  std::set<std::uint64_t> aborted_;
  std::array<TimerQueue, 2> queues_;
  ChannelId peers_ = 0;
  std::int64_t timers_set_for_now_ = 0;
  /// Kept, because the user's code may catch the exception.
  Problems misuse_;
};

}  // namespace orrery
