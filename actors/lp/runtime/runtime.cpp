#include "lp/runtime/runtime.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/invariant.hpp"
#include "base/problem.hpp"

namespace orrery {
namespace {

// An LP that sends little must still come back soon, or a pause or Ctrl-C would wait for it.
constexpr int most_instants_per_lease = 1 << 18;

[[noreturn]] void refuse_long_run() {
  throw InputError({}, "the run goes on for more than 10 years of simulated time",
                   "Send fewer requests, or at a higher rate.");
}

}  // namespace

LpRuntime::LpRuntime(const Membership& membership, LpId id, std::uint64_t seed,
                     std::unique_ptr<Lp> lp)
    : random_(seed, membership.network.name(id)),
      lp_(std::move(lp)),
      essential_(membership.network),
      daemon_(membership.network) {
  self_ = id;
  follow(membership);
  starts_at_ = own_class().joins_at.value_or(Time());
}

void LpRuntime::follow(const Membership& membership) {
  if (&membership == membership_) {
    return;
  }
  membership_ = &membership;
  network_ = &membership.network;
  essential_.follow(network());
  daemon_.follow(network());
  next_seq_.resize(network().outlets(network().class_of(self_)).size());
  is_in_a_cycle_ = std::ranges::any_of(network().channels(), [&](const Channel& channel) {
    return channel.to == network().class_of(self_) &&
           membership.distances(channel.to, channel.from).is_finite();
  });
  if (!was_told_to_leave_) {
    leaves_at_ = own_class().leaves_at.value_or(Time::infinity());
  }
}

void LpRuntime::note(Footprint& footprint) const {
  if (stays_in_cache()) {
    return;
  }
  if (!free_slots_.empty()) {
    footprint.add(slots_[free_slots_.back()]);
  }
  footprint.add_bytes(free_slots_.data(), 1);
  footprint.add_bytes(next_seq_.data(), 1);
  essential_.note(footprint);
  lp_->note(footprint);
}

void LpRuntime::enqueue(const Message& message, std::uint32_t slot) {
  if (message.stamp.sender >= network().lp_count()) {
    fail("got a message in place of an LP that is not declared");
  }
  if (!stays_in_cache()) {
    lp_->prefetch_for(message.stamp.sender);
  }
  // While a grant is being collected the clock still stands where the last one left it.
  if (message.stamp.arrival < now_) {
    fail("got a message from {1} for {0} s that was never released, behind its clock",
         message.stamp.arrival, message.stamp.sender);
  }
  if (state_ == State::granted && message.stamp.arrival < grant_.releases_before()) {
    count_off(1);
  } else {
    unreleased_.add(message.stamp.arrival);
  }
  (message.urgency == Urgency::essential ? essential_ : daemon_).push({message.stamp, slot});
}

void LpRuntime::count_off(std::uint64_t messages) {
  if (messages > awaited_count_) {
    fail("would pass a message that was never released, for before {0} s",
         grant_.releases_before());
  }
  awaited_count_ -= messages;
}

void LpRuntime::accept(const Grant& grant) {
  if (state_ != State::waiting || grant.time < now_) {
    fail("got a grant that it did not ask for");
  }
  grant_ = grant;
  state_ = State::granted;
  awaited_count_ = grant.released;
  count_off(unreleased_.take_before(grant.releases_before()));
}

ClockRequest LpRuntime::advance(Outbox& outbox) {
  if (state_ == State::granted) {
    outbox_ = &outbox;
    run_lease();
    outbox_ = nullptr;
  }
  state_ = State::waiting;
  return make_request();
}

void LpRuntime::run_lease() {
  // Only passive messages can be from before the granted time, unless the LP was busy.
  const Time first_arrival = earlier(essential_.earliest(), daemon_.earliest());
  move_clock_to(busy_until_ > now_ ? grant_.time : earlier(first_arrival, grant_.time));
  for (int instants = 0; !has_ended_;) {
    const Due due = next_due();
    const bool is_busy = busy_until_ > now_;
    if (const Time next = is_busy ? busy_until_ : due.first(); next > now_) {
      const bool is_live = is_busy || due.essential.is_finite() || next <= grant_.horizon;
      const bool is_used_up =
          next >= grant_.until || ++instants >= most_instants_per_lease || grant_.send_budget == 0;
      if ((is_used_up || !is_live) && now_ >= grant_.time) {
        return;
      }
      move_clock_to(next);
    }
    handle_next_event();
  }
}

inline void LpRuntime::move_clock_to(Time time) {
  if (time > max_simulated_time) {
    refuse_long_run();
  }
  now_ = time;
}

inline void LpRuntime::handle_next_event() {
  if (starts_at_.is_finite()) {
    if (std::exchange(starts_at_, Time::infinity()) > now_) {
      fail("was sent a message before it had joined");
    }
    lp_->start(*this);
  } else if (leaves_at_ <= now_) {
    leaves_at_ = Time::infinity();
    was_told_to_leave_ = true;
    lp_->on_leave(*this);
  } else if (essential_.earliest() <= now_ || daemon_.earliest() <= now_) {
    const bool daemon_is_first =
        daemon_.earliest() <= now_ &&
        (essential_.earliest() > now_ ||
         network().precedes(daemon_.front().stamp, essential_.front().stamp));
    handle_first_of(daemon_is_first ? daemon_ : essential_);
  } else if (const Time timer_at = first_timers_.first(); timer_at <= now_) {
    TimerId timer = 0;
    while (timers_[timer].first() != timer_at) {
      ++timer;
    }
    put_timer(timer, {});
    lp_->on_timer(timer, *this);
  }
}

inline void LpRuntime::handle_first_of(StampQueue<Queued>& queue) {
  if (const Queued* later = queue.soon()) {
    prefetch_object(slots_[later->slot]);
  }
  const std::uint32_t slot = queue.front().slot;
  const Message& message = slots_[slot];
  only_takes_note_ = network().is_passive(message.stamp.channel);
  lp_->on_message(message, *this);
  only_takes_note_ = false;
  queue.pop();
  free_slots_.push_back(slot);
}

void LpRuntime::put_timer(TimerId timer, Due due) {
  Due first = due;
  for (TimerId other = 0; other < timers_per_lp; ++other) {
    if (const Due& each = timers_[other]; other != timer) {
      first = {earlier(first.essential, each.essential), earlier(first.daemon, each.daemon)};
    }
  }
  first_timers_ = first;
  timers_.at(timer) = due;
}

LpRuntime::Due LpRuntime::next_due() const {
  return {earlier(earlier(essential_.earliest(), first_timers_.essential),
                  earlier(starts_at_, leaves_at_)),
          earlier(daemon_.earliest(), first_timers_.daemon)};
}

ClockRequest LpRuntime::make_request() const {
  ClockRequest request;
  Due due;
  if (has_ended_) {
    request.kind = ClockRequest::Kind::end;
  } else if (busy_until_ > now_) {
    request.kind = ClockRequest::Kind::tar;
    due.essential = busy_until_;
  } else {
    request.kind = ClockRequest::Kind::ner;
    due = next_due();
  }
  request.lp = self_;
  request.clock = now_;
  request.target = due.essential;
  request.daemon_target = due.daemon;
  request.unhandled = essential_.size() + daemon_.size() - unreleased_.size();
  return request;
}

void LpRuntime::send_at(Time arrival, Link link, const Payload& payload, Urgency urgency) {
  check_may_act();
  Send send{{arrival, self_, link.channel}, link.receiver, urgency, link.in_place_of};
  network().check_send(send.stamp, link.receiver, now_);
  send.stamp.seq = next_seq_[network().outlet(link.channel)]++;
  outbox_->enclose(send, payload);
  grant_.send_budget -= grant_.send_budget > 0 ? 1 : 0;

  if (const Channel& channel = network().channels()[link.channel]; !channel.is_passive) {
    const Time earliest_echo = arrival + membership_->distances(channel.to, channel.from);
    grant_.until = std::min(grant_.until, earliest_echo);
  }
  if (urgency == Urgency::essential) {
    grant_.horizon = std::max(grant_.horizon, arrival);
  }
}

void LpRuntime::set_timer(TimerId timer, Time at, Urgency urgency) {
  if (at < now_) {
    fail("set a timer for {0} s, behind its clock", at);
  }
  check_may_act();
  put_timer(timer, urgency == Urgency::essential ? Due{.essential = at} : Due{.daemon = at});
}

void LpRuntime::be_busy_until(Time time) {
  if (time < now_) {
    fail("asked to be busy until {0} s, behind its clock", time);
  }
  check_may_act();
  busy_until_ = time;
}

void LpRuntime::check_may_act() const {
  if (only_takes_note_) {
    fail("acted on a message of a passive channel");
  }
}

void LpRuntime::fail(const char* how, Time time, LpId other) const {
  throw InvariantError(
      fmt::format("{}, at {} s, {}", network().name(self_), seconds_text(now_),
                  fmt::format(fmt::runtime(how), seconds_text(time), network().name(other))));
}

}  // namespace orrery
