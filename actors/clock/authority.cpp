#include "clock/authority.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <utility>

#include "base/invariant.hpp"

namespace orrery {
namespace {

constexpr LpId nobody = ~LpId{0};

/// The next time that a double holds exactly, and so the next that a topology file can state.
Time just_past(Time time) {
  const double next = std::nextafter(static_cast<double>(time.ns()), 0x1p63);
  return Time::from_ns(static_cast<std::int64_t>(std::ceil(next)));
}

}  // namespace

Authority::Authority(const Membership& membership, LeasePolicy leases)
    : membership_(&membership), leases_(leases) {
  index_classes();
}

void Authority::follow(const Membership& membership) {
  if (&membership != membership_) {
    if (!is_paused()) {
      throw InvariantError("the membership changed outside a pause");
    }
    membership_ = &membership;
    index_classes();
  }
}

void Authority::index_classes() {
  const std::vector<LpClass>& declared = network().classes();
  classes_.assign(declared.size(), {});
  for (ClassId id = 0; id < declared.size(); ++id) {
    for (ClassId from = 0; from < declared.size(); ++from) {
      if (from == id && declared[id].members.size() > 1) {
        classes_[id].own_delay = distance(id, id);
      } else if (from != id && !declared[from].members.empty() && distance(from, id).is_finite()) {
        classes_[id].paths.push_back({from, distance(from, id)});
      }
    }
    if (const std::vector<Path>& paths = classes_[id].paths; !paths.empty()) {
      const double delay_s = std::ranges::min(paths, {}, &Path::delay).delay.seconds();
      classes_[id].least_lease = Time::from_seconds(leases_.least_lease_share * delay_s);
    }
  }
  passive_receivers_.clear();
  next_seqs_.resize(network().channels().size());
  auto next_seqs = next_seqs_.begin();
  for (const Channel& channel : network().channels()) {
    (next_seqs++)->resize(declared[channel.from].members.size());
    for (LpId member = 0; channel.is_passive && member < declared[channel.to].members.size();
         ++member) {
      passive_receivers_.insert(network().first_of(channel.to) + member);
    }
  }
  const Time start = lps_.empty() ? Time() : pause_at_;
  running_count_ += network().lp_count() - lps_.size();
  lps_.resize(network().lp_count(), {.next = start, .joined_at = start});
  for (LpId id = 0; id < lps_.size(); ++id) {
    LpRecord& lp = lps_[id];
    lp.heap = nullptr;
    // It asked before it was told to leave.
    if (lp.state == State::ner && declared[network().class_of(id)].leaves_at == start) {
      lp.target = lp.next = start;
    }
    requeue(id);
  }
}

void Authority::submit(const ClockRequest& request) {
  if (request.lp >= lps_.size()) {
    throw InvariantError("a request came from an LP that is not declared");
  }
  if (const State state = lps_[request.lp].state; state != State::running) {
    throw InvariantError(fmt::format("{} made a request, but {}", network().name(request.lp),
                                     state == State::ended ? "has ended" : "is already waiting"));
  }
  for (const Send& send : request.sends) {
    register_send(request.lp, send);
  }
  start_waiting(request);
}

std::span<const Grant> Authority::pause() {
  is_pausing_ = last_pause_ != pause_at_;
  return serve();
}

std::span<const Grant> Authority::resume(Time next_pause_at) {
  pause_at_ = next_pause_at;
  return serve();
}

std::span<const Grant> Authority::interrupt() {
  interrupted_ = true;
  is_pausing_ = false;
  return serve();
}

std::span<const Grant> Authority::pace(Time present, LpId lp, std::span<const Time> arrivals) {
  for (const Time arrival : arrivals) {
    if (arrival < present_) {
      throw InvariantError("a message came from outside for a time that has passed");
    }
    register_arrival(lp, arrival, Urgency::essential, false);
  }
  present_ = present;
  // Daemons keep up with the present, whether or not there is work.
  horizon_ = present.is_finite() ? std::max(horizon_, present) : horizon_;
  return serve();
}

bool Authority::is_drained() const {
  // An essential message needs no look of its own: it keeps its receiver's N within the horizon.
  return !present_.is_finite() && least_overall().next > horizon_ &&
         std::ranges::all_of(
             classes_, [](const ClassRecord& each) { return each.essential_waiters.empty(); });
}

void Authority::register_send(LpId sender, const Send& send) {
  const Stamp& stamp = send.stamp;
  const auto fail = [&](const std::string& how) {
    throw InvariantError(fmt::format("{} sent {}", network().name(sender), how));
  };
  if (stamp.sender != sender) {
    fail("on another LP's channel");
  }
  network().check_send(stamp, send.receiver, lps_[sender].clock);
  const Channel& channel = network().channels()[stamp.channel];
  std::uint64_t& next_seq = next_seqs_[stamp.channel][sender - network().first_of(channel.from)];
  if (stamp.seq != next_seq) {
    fail(fmt::format("seq {} on a channel whose next is {}", stamp.seq, next_seq));
  }
  const LpRecord& receiver = lps_[send.receiver];
  if (receiver.state == State::ended) {
    fail(fmt::format("to {}, which has ended", network().name(send.receiver)));
  }
  if (stamp.arrival < receiver.clock) {
    fail(fmt::format("for {} s, behind the clock of {}", seconds_text(stamp.arrival),
                     network().name(send.receiver)));
  }
  ++next_seq;
  register_arrival(send.receiver, stamp.arrival, send.urgency, channel.is_passive);
}

void Authority::register_arrival(LpId receiver, Time arrival, Urgency urgency, bool is_passive) {
  LpRecord& record = lps_[receiver];
  ++backlog_;
  record.unreleased.add(arrival);
  if (urgency == Urgency::essential) {
    horizon_ = std::max(horizon_, arrival);
  }
  if (record.state == State::ner && arrival < record.next &&
      (!is_passive || ++record.slept_through > leases_.passive_batch)) {
    record.next = arrival;
    requeue(receiver);
  }
}

void Authority::wake(LpId lp) {
  if (LpRecord& record = lps_[lp]; std::exchange(record.slept_through, 0) > 0) {
    record.next = std::min(record.next, record.unreleased.earliest());
    requeue(lp);
  }
}

void Authority::start_waiting(const ClockRequest& request) {
  LpRecord& lp = lps_[request.lp];
  const auto fail = [&](const char* how) {
    throw InvariantError(fmt::format("{} {}", network().name(request.lp), how));
  };
  if (request.clock < lp.clock || !request.clock.is_finite()) {
    fail("reported a clock that it cannot have reached");
  }
  if (std::min(request.target, request.daemon_target) < request.clock) {
    fail("asked for a target behind its clock");
  }
  if (lp.unreleased.earliest() < request.clock) {
    fail("ran past a message that was not released to it");
  }
  if (request.kind == ClockRequest::Kind::tar) {
    if (!request.target.is_finite()) {
      fail("asked to be busy for ever");
    }
    lp.state = State::tar;
    lp.next = request.target;
  } else if (request.kind == ClockRequest::Kind::ner) {
    lp.state = State::ner;
    lp.next = std::min({request.target, request.daemon_target, lp.unreleased.earliest()});
  } else {
    if (!lp.unreleased.empty() || request.unhandled > 0) {
      fail("has ended, but was sent a message");
    }
    lp.state = State::ended;
    lp.next = Time::infinity();
  }
  lp.clock = request.clock;
  lp.target = request.target;
  backlog_ += request.unhandled - lp.unhandled;
  lp.unhandled = request.unhandled;
  horizon_ = std::max(horizon_, request.clock);
  --running_count_;
  is_recovering_ = false;
  requeue(request.lp);
}

void Authority::requeue(LpId lp) {
  LpRecord& record = lps_[lp];
  ClassRecord& heaps = classes_[network().class_of(lp)];
  const std::uint32_t member = lp - network().first_of(network().class_of(lp));
  IndexedHeap<Time>* home = &heaps.running;
  if (record.state != State::running) {
    home = record.target.is_finite() ? &heaps.essential_waiters : &heaps.other_waiters;
  }
  home = record.next.is_finite() ? home : nullptr;
  if (record.heap != nullptr && record.heap != home) {
    record.heap->erase(member);
  }
  record.heap = home;
  if (home != nullptr) {
    home->put(member, record.next);
  }
  if (record.next < heaps.least.next) {
    heaps.least = {record.next, lp};
  } else if (heaps.least.lp == lp && heaps.least.next < record.next) {
    heaps.least = least_of(network().class_of(lp), nobody);
  }
}

std::span<const Grant> Authority::serve() {
  grants_.clear();
  if (is_pausing_ && running_count_ == 0) {
    is_pausing_ = false;
    const Time latest = std::ranges::max_element(lps_, {}, &LpRecord::clock)->clock;
    pause_at_ = std::min(pause_at_, std::max({just_past(latest), last_pause_.value_or(Time()),
                                              present_.is_finite() ? present_ : Time()}));
  }
  if (is_pausing_ || is_recovering_) {
    return {};
  }
  grant_by_rule(!interrupted_);
  if (running_count_ == 0) {
    // A pause, a recovery and the end each need every earlier message handled.
    for (const LpId sleeper : passive_receivers_) {
      wake(sleeper);
    }
    grant_by_rule(false);
  }
  if (is_waiting()) {
    if (const Time least = earliest_action(); least < limit()) {
      grant(first_by_name(least), least, true);
    } else if (is_paused()) {
      last_pause_ = pause_at_;
    }
  }
  return grants_;
}

void Authority::grant_by_rule(bool holds_back) {
  // A grant changes no N, and so no bound. But it can move the horizon, and let a daemon through.
  for (std::optional<Time> seen; seen != horizon_;) {
    seen = horizon_;
    for (ClassId id = 0; id < classes_.size(); ++id) {
      if (classes_[id].essential_waiters.empty() && classes_[id].other_waiters.empty()) {
        continue;
      }
      const bool is_sink = network().outlets(id).empty();
      if (!interrupted_ || (is_sink && !classes_[id].is_source())) {
        grant_in_class(id, holds_back && is_sink ? leases_.sink_batch : 0,
                       holds_back ? classes_[id].least_lease : Time());
      }
    }
  }
}

void Authority::grant_in_class(ClassId lp_class, std::size_t sink_batch, Time least_lease) {
  const ClassRecord& record = classes_[lp_class];
  const std::size_t most_running =
      record.own_delay.is_finite() ? leases_.most_running : lps_.size();
  const Time outer = outer_bound(lp_class).time;
  const Time latest = std::min(limit(), std::max(outer, least_lease) - least_lease);
  if (record.least.next >= latest) {
    return;
  }
  // If the first waiter is held, so are the others.
  for (Candidate waiter = first_eligible(lp_class);
       waiter.next < latest && record.running.size() < most_running &&
       (sink_batch == 0 || lps_[waiter.lp].unreleased.size() >= sink_batch);
       waiter = first_eligible(lp_class)) {
    const Time next = waiter.next;
    const Time bound = record.is_source() ? source_bound(next)
                                          : std::min(outer, inner_bound(lp_class, waiter.lp).time);
    if (next >= bound) {
      return;
    }
    for (const auto& entry : record.essential_waiters.runners_up()) {
      prefetch_object(lps_[network().first_of(lp_class) + entry.item]);
    }
    grant(waiter.lp, leases_.enabled ? std::min(bound, limit()) : next, false);
  }
}

void Authority::grant(LpId lp, Time until, bool is_recovery) {
  LpRecord& record = lps_[lp];
  record.state = State::running;
  record.slept_through = 0;
  record.clock = record.next;
  horizon_ = std::max(horizon_, record.clock);
  ++running_count_;
  requeue(lp);

  Grant& made = grants_.emplace_back();
  made = {lp, record.clock, until, horizon_, leases_.send_budget, is_recovery};
  made.released = record.unreleased.take_before(made.releases_before());
  record.unhandled += made.released;
  is_recovering_ = is_recovery;
}

Authority::Candidate Authority::least_of(ClassId lp_class, LpId except) const {
  const ClassRecord& heaps = classes_[lp_class];
  const LpId first = network().first_of(lp_class);
  Candidate least;
  for (const auto* heap : {&heaps.running, &heaps.essential_waiters, &heaps.other_waiters}) {
    const auto* entry = heap->top_except(except - first);
    if (entry != nullptr && entry->key < least.next) {
      least = {entry->key, first + entry->item};
    }
  }
  return least;
}

Authority::Candidate Authority::least_overall() const {
  Candidate least;
  for (const ClassRecord& each : classes_) {
    least = each.least.next < least.next ? each.least : least;
  }
  return least;
}

LpId Authority::first_by_name(Time next) const {
  LpId first = nobody;
  for (LpId lp = 0; lp < lps_.size(); ++lp) {
    if (lps_[lp].next == next && (first == nobody || network().rank(lp) < network().rank(first))) {
      first = lp;
    }
  }
  return first;
}

Authority::Candidate Authority::first_eligible(ClassId lp_class) const {
  const ClassRecord& heaps = classes_[lp_class];
  Candidate first;
  const auto consider = [&](const IndexedHeap<Time>& heap, Time latest) {
    if (!heap.empty() && heap.top().key <= latest && heap.top().key < first.next) {
      first = {heap.top().key, network().first_of(lp_class) + heap.top().item};
    }
  };
  consider(heaps.essential_waiters, Time::infinity());
  consider(heaps.other_waiters, horizon_);
  return first;
}

Authority::Bound Authority::bound_of(LpId lp) const {
  const ClassId own = network().class_of(lp);
  return std::ranges::min(outer_bound(own), inner_bound(own, lp), {}, &Bound::time);
}

inline Authority::Bound Authority::outer_bound(ClassId lp_class) const {
  Bound bound;
  for (const Path& path : classes_[lp_class].paths) {
    const Candidate& least = classes_[path.from].least;
    const Bound reach{least.next + path.delay, least.lp};
    bound = reach.time < bound.time ? reach : bound;
  }
  return bound;
}

inline Authority::Bound Authority::inner_bound(ClassId lp_class, LpId lp) const {
  const ClassRecord& record = classes_[lp_class];
  if (!record.own_delay.is_finite()) {
    return {};
  }
  const Candidate least = record.least.lp == lp ? least_of(lp_class, lp) : record.least;
  return {least.next + record.own_delay, least.lp};
}

Time Authority::source_bound(Time next) const {
  const Time least = least_overall().next;
  return backlog_ > leases_.backlog_limit && least < next ? next : least + leases_.longest_lead;
}

std::vector<LpStatus> Authority::table() const {
  constexpr std::array<const char*, 4> state_names{"running", "TAR", "NER", "ended"};
  std::vector<LpStatus> rows(lps_.size());
  for (LpId id = 0; id < lps_.size(); ++id) {
    const LpRecord& lp = lps_[id];
    const Bound bound = bound_of(id);
    rows[network().rank(id)] = {network().name(id),
                                state_names[static_cast<std::size_t>(lp.state)],
                                std::max(lp.clock, lp.joined_at),
                                lp.state == State::running ? lp.next : lp.target,
                                lp.next,
                                bound.time,
                                bound.time.is_finite() ? network().name(bound.set_by) : "",
                                membership_->host_of(id).name};
  }
  return rows;
}

}  // namespace orrery
