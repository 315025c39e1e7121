#pragma once

#include <array>
#include <memory>
#include <vector>

#include "clock/arrivals.hpp"
#include "clock/membership.hpp"
#include "lp/runtime/lp.hpp"
#include "lp/runtime/stamp_queue.hpp"

namespace orrery {

/// Takes what an LP sends, for the receiver and for the authority's log.
class Outbox {
 public:
  virtual void enclose(const Send& send, const Payload& payload) = 0;

 protected:
  ~Outbox() = default;
};

/// Runs one LP under the time protocol: grants and messages in, messages and a request out.
/// It reads no clock and does no I/O. Every call may throw InvariantError, or the LP's InputError.
class LpRuntime final : private Context {
 public:
  /// Each membership must outlive the runtime.
  LpRuntime(const Membership& membership, LpId id, std::uint64_t seed, std::unique_ptr<Lp> lp);

  /// Takes on a later membership.
  void follow(const Membership& membership);

  /// Takes a message from the mailbox, which `read` writes over the one that it is given. It is
  /// handled only once a grant has released it.
  template <class Read>
  void deliver(Read read) {
    if (free_slots_.empty()) {
      free_slots_.push_back(static_cast<std::uint32_t>(slots_.size()));
      slots_.emplace_back();
    }
    if (constexpr std::size_t ahead = 4; free_slots_.size() > ahead) {
      prefetch_object(slots_[free_slots_[free_slots_.size() - 1 - ahead]]);
    }
    const std::uint32_t slot = free_slots_.back();
    Message& message = slots_[slot];
    read(message);
    enqueue(message, slot);
    free_slots_.pop_back();
  }
  void accept(const Grant& grant);

  /// Whether it can affect an LP that sends to it.
  bool is_in_a_cycle() const { return is_in_a_cycle_; }
  bool awaits_grant() const { return state_ == State::waiting; }
  /// Whether it is yet to make its first request, or has a grant and every message that it
  /// released.
  bool can_advance() const { return !awaits_grant() && awaited_count_ == 0; }
  /// If it can: runs the LP as far as its grant allows, and returns its next request. That
  /// lists no sends, since the outbox has had them.
  ClockRequest advance(Outbox& outbox);

  void note(Footprint& footprint) const;
  Lp& lp() { return *lp_; }

 private:
  enum class State : std::uint8_t { fresh, waiting, granted };

  /// A message is too large to be moved from queue to queue.
  struct Queued {
    Stamp stamp;
    std::uint32_t slot = 0;
  };
  struct Due {
    Time essential = Time::infinity();
    Time daemon = Time::infinity();

    Time first() const { return earlier(essential, daemon); }
  };

  Random& random() override { return random_; }
  void send_at(Time arrival, Link link, const Payload& payload, Urgency urgency) override;
  void set_timer(TimerId timer, Time at, Urgency urgency) override;
  void be_busy_until(Time time) override;
  void end() override { has_ended_ = true; }

  /// Whether the run is so small that it stays in the processor's cache. Outside a cycle, large
  /// batches of messages take up room there.
  bool stays_in_cache() const { return network().lp_count() < (is_in_a_cycle_ ? 100 : 32); }
  void enqueue(const Message& message, std::uint32_t slot);
  void count_off(std::uint64_t messages);
  void run_lease();
  void move_clock_to(Time time);
  /// The first of those that are due, if any is.
  void handle_next_event();
  void handle_first_of(StampQueue<Queued>& queue);
  void put_timer(TimerId timer, Due due);
  Due next_due() const;
  ClockRequest make_request() const;
  void check_may_act() const;
  /// `how` is a format, in which `{0}` is the time and `{1}` the other LP.
  [[noreturn, gnu::cold]] void fail(const char* how, Time time = {}, LpId other = 0) const;

  const Membership* membership_ = nullptr;
  Random random_;
  std::unique_ptr<Lp> lp_;

  State state_ = State::fresh;
  Time busy_until_;
  /// Each is infinity once it has passed.
  Time starts_at_;
  Time leaves_at_ = Time::infinity();
  bool was_told_to_leave_ = false;
  bool has_ended_ = false;
  bool is_in_a_cycle_ = false;
  /// While it handles a message of a passive channel.
  bool only_takes_note_ = false;
  /// A timer has its time under its urgency.
  std::array<Due, timers_per_lp> timers_;
  Due first_timers_;
  std::vector<std::uint64_t> next_seq_;

  Grant grant_;
  /// Released by the grant, but not here yet.
  std::uint64_t awaited_count_ = 0;
  /// Only during a turn.
  Outbox* outbox_ = nullptr;
  Arrivals unreleased_;
  std::vector<Message> slots_;
  std::vector<std::uint32_t> free_slots_;
  /// Not yet handled, by urgency. A lease ends before the first that is not released.
  StampQueue<Queued> essential_;
  StampQueue<Queued> daemon_;
};

}  // namespace orrery
