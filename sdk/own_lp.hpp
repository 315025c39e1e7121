#pragma once

#include <map>

#include "base/problem.hpp"
#include "cluster/topology/extensions.hpp"
#include "cost/price_plan.hpp"
#include "lp/replica_lp.hpp"
#include "orrery/lp.hpp"
#include "sdk/timer_queue.hpp"

namespace orrery {

/// A user's LP as one of the run's, which holds it to the rules of `sdk::Context`.
/// own_lp.cpp has its timers and data, and own_replica.cpp its requests and steps.
class OwnLp final : public ReplicaLp, private sdk::Context {
 public:
  /// What the LPs of one pool share.
  struct Pool {
    const sdk::LpKind& kind;
    std::string name;
    sdk::Deployment deployment;
    /// Null if its steps cannot be priced.
    std::shared_ptr<const PricePlan> plan;
    std::int64_t window_tokens = 0;
    RequestNames names;
    bool aborts_on_refusal = false;
  };

  OwnLp(std::shared_ptr<const Pool> pool, std::uint32_t member);

  void start(orrery::Context& context) override;
  void on_message(const Message& message, orrery::Context& context) override;
  void on_timer(TimerId queue, orrery::Context& context) override;
  Inspection inspect(Time settled_until) override;
  Report finish() override;
  void note(Footprint& footprint) const override;

 private:
  struct Held {
    Request request;
    /// When the LP was given it, and for how long that had been put off.
    Time arrived_at;
    Time queue_time;
    std::int64_t emitted_tokens = 0;
    Time first_token_at;
    Time last_token_at;
  };
  using HeldById = std::map<std::uint64_t, Held>;

  void on_request(const Request& request, orrery::Context& context) override;
  std::optional<RequestProgress> give_up(AttemptId attempt, orrery::Context& context) override;
  std::vector<Request> drop_everything(orrery::Context& context) override;
  bool is_settled() const override;
  sdk::Load load(Time now) override;

  sdk::Time now() const override { return sdk::Time(now_.ns()); }
  std::uint32_t member() const override { return member_; }
  std::uint32_t members() const override { return members_; }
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
  bool emit(std::uint64_t request_id, std::int64_t tokens) override;
  void complete(std::uint64_t request_id, sdk::Time first_token_at) override;
  const sdk::Deployment& deployment() const override { return pool_->deployment; }
  sdk::Time price(const sdk::Batch& batch) override;
  void be_busy_until(sdk::Time time) override;
  sdk::Time run_step(const sdk::Batch& batch) override;

  void make_lp();
  void post(std::uint32_t member, const sdk::Data& data, sdk::Time delay, Urgency urgency);
  void put(TimerId queue, sdk::TimerId timer, sdk::Time at);
  /// Refuses a time that is past or too far off. `deed` is what would be done with it.
  Time checked_time(sdk::Time time, std::string_view deed);
  HeldById::iterator find_held(std::uint64_t request_id, std::string_view deed);
  /// Ends the request if they are its last.
  bool send_tokens(HeldById::iterator held, std::int64_t tokens);
  sdk::Time price_into(CostTally& tally, const sdk::Batch& batch);
  /// Runs one of the user's handlers, and then sets the run's timers for the earliest of theirs.
  void handle(orrery::Context& context, const std::function<void()>& handler);
  /// Follows a handler, once the count of outstanding requests is up to date.
  void rest(orrery::Context& context);
  void call(const std::function<void()>& user_code);
  std::string culprit() const;
  [[noreturn]] void refuse(const std::string& deed);

  /// The user may have a timer for each request. The run sees only the first of each queue.
  static constexpr TimerId essential_queue = 0;
  static constexpr TimerId daemon_queue = 1;

  std::shared_ptr<const Pool> pool_;
  std::uint32_t member_;
  std::uint32_t members_ = 0;
  std::unique_ptr<sdk::Lp> lp_;
  orrery::Context* context_ = nullptr;
  Time now_;
  Time busy_until_;
  /// When the message that is being handled reached the LP.
  Time message_at_;
  HeldById held_;
  /// The tokens that the LP may yet emit of each request that was aborted.
  std::map<std::uint64_t, std::int64_t> aborted_;
  std::array<TimerQueue, 2> queues_;
  ChannelId peers_ = 0;
  std::int64_t timers_set_for_now_ = 0;
  /// Null unless it serves requests or runs steps, since a kind may have very many members.
  std::unique_ptr<EngineReport> report_;
  /// Kept, because the user's code may catch the exception.
  Problems misuse_;
};

}  // namespace orrery
