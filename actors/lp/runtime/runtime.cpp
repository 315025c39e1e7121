#include "lp/runtime/runtime.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/invariant.hpp"
#include "base/problem.hpp"

namespace orrery {
namespace {

// An LP that sends little must still come back soon, or a pause or Ctrl-C would wait for it.
constexpr int most_instants_per_lease = 1 << 18;

}  // namespace

LpRuntime::LpRuntime(const Membership& membership, LpId id, std::uint64_t seed,
                     std::unique_ptr<Lp> lp)
    : id_(id),
      random_(seed, membership.network.name(id)),
      lp_(std::move(lp)),
      essential_(membership.network),
      daemon_(membership.network) {
  follow(membership);
  starts_at_ = own_class().joins_at.value_or(Time());
}

void LpRuntime::follow(const Membership& membership) {
  if (&membership == membership_) {
    return;
  }
  membership_ = &membership;
  essential_.follow(network());
  daemon_.follow(network());
  next_seq_.resize(network().outlets(network().class_of(id_)).size());
  is_in_a_cycle_ = std::ranges::any_of(network().channels(), [&](const Channel& channel) {
    return channel.to == network().class_of(id_) &&
           membership.distances(channel.to, channel.from).is_finite();
  });
  if (!was_told_to_leave_) {
    leaves_at_ = own_class().leaves_at.value_or(Time::infinity());
  }
}

void LpRuntime::note(Footprint& footprint) const {
  // A small run stays in the processor's cache.
  if (network().lp_count() < 100) {
    return;
  }
  if (!free_slots_.empty()) {
    footprint.add(slots_[free_slots_.back()]);
  }
  footprint.add_bytes(free_slots_.data(), 1);
  footprint.add_bytes(next_seq_.data(), 1);
  essential_.note(footprint);
  unreleased_.note(footprint);
  lp_->note(footprint);
}

void LpRuntime::enqueue_last_free_slot() {
  const Message& message = slots_[free_slots_.back()];
  if (message.stamp.sender >= network().lp_count()) {
    fail("got a message in place of an LP that is not declared");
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
  (message.urgency == Urgency::essential ? essential_ : daemon_)
      .push({message.stamp, free_slots_.back()});
  free_slots_.pop_back();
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

void LpRuntime::advance(Outbox& outbox) {
  outbox_ = &outbox;
  outbox.clear();
  if (state_ == State::granted) {
    run_lease();
  }
  make_request();
  outbox_ = nullptr;
}

void LpRuntime::run_lease() {
  // Only passive messages can be from before the granted time, unless the LP was busy.
  for (Time missed; busy_until_ <= now_ &&
                    (missed = std::min(essential_.earliest(), daemon_.earliest())) < grant_.time;) {
    now_ = missed;
    run_instant();
  }
  Time instant = grant_.time;
  for (int instants = 0; instants < most_instants_per_lease; ++instants) {
    if (instant > max_simulated_time) {
      throw InputError({}, "the run goes on for more than 10 years of simulated time",
                       "Send fewer requests, or at a higher rate.");
    }
    now_ = instant;
    run_instant();

    const Due due = next_due();
    instant = busy_until_ > now_ ? busy_until_ : std::min(due.essential, due.daemon);
    const bool is_live =
        busy_until_ > now_ || due.essential.is_finite() || instant <= grant_.horizon;
    if (has_ended_ || instant >= grant_.until || !is_live ||
        outbox_->request.sends.size() >= grant_.send_budget) {
      return;
    }
  }
}

void LpRuntime::run_instant() {
  if (starts_at_.is_finite()) {
    if (std::exchange(starts_at_, Time::infinity()) > now_) {
      fail("was sent a message before it had joined");
    }
    lp_->start(*this);
  }
  while (!has_ended_ && busy_until_ <= now_) {
    if (leaves_at_ <= now_) {
      leaves_at_ = Time::infinity();
      was_told_to_leave_ = true;
      lp_->on_leave(*this);
      continue;
    }
    const bool has_essential = essential_.earliest() <= now_;
    const bool has_daemon = daemon_.earliest() <= now_;
    if (has_essential || has_daemon) {
      const bool daemon_is_first =
          !has_essential ||
          (has_daemon && network().precedes(daemon_.front().stamp, essential_.front().stamp));
      StampQueue<Queued>& queue = daemon_is_first ? daemon_ : essential_;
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
      continue;
    }
    auto* const timer = std::ranges::min_element(timers_, {}, &Timer::at);
    if (timer->at > now_) {
      return;
    }
    timer->at = Time::infinity();
    lp_->on_timer(static_cast<TimerId>(timer - timers_.begin()), *this);
  }
}

LpRuntime::Due LpRuntime::next_due() const {
  Due due{std::min({essential_.earliest(), starts_at_, leaves_at_}), daemon_.earliest()};
  for (const Timer& timer : timers_) {
    Time& earliest = timer.urgency == Urgency::essential ? due.essential : due.daemon;
    earliest = std::min(earliest, timer.at);
  }
  return due;
}

void LpRuntime::make_request() {
  ClockRequest& request = outbox_->request;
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
  request.lp = id_;
  request.clock = now_;
  request.target = due.essential;
  request.daemon_target = due.daemon;
  request.unhandled = essential_.size() + daemon_.size() - unreleased_.size();
  state_ = State::waiting;
}

void LpRuntime::send_at(Time arrival, Link link, const Payload& payload, Urgency urgency) {
  check_may_act();
  Send& send = outbox_->request.sends.emplace_back();
  send = {{arrival, id_, link.channel}, link.receiver, urgency, link.in_place_of};
  network().check_send(send.stamp, link.receiver, now_);
  send.stamp.seq = next_seq_[network().outlet(link.channel)]++;
  outbox_->enclose(send, payload);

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
  timers_.at(timer) = {at, urgency};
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
      fmt::format("{}, at {} s, {}", network().name(id_), seconds_text(now_),
                  fmt::format(fmt::runtime(how), seconds_text(time), network().name(other))));
}

}  // namespace orrery
