#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "base/indexed_heap.hpp"
#include "base/prefetch.hpp"
#include "clock/arrivals.hpp"
#include "clock/lp_table.hpp"
#include "clock/membership.hpp"
#include "clock/protocol.hpp"

namespace orrery {

/// How much an LP may do with one grant. No result depends on it.
struct LeasePolicy {
  bool enabled = true;
  std::uint32_t send_budget = 4096;
  /// Sources are held back while more messages than this wait to be handled.
  std::uint64_t backlog_limit = 8192;
  /// An LP that never sends holds nobody up, so it waits for this many messages while others can
  /// go.
  std::size_t sink_batch = 0;
  /// An LP sleeps through this many passive messages at most, which keeps its queue short.
  std::uint32_t passive_batch = 256;
  /// While others can go, an LP waits for a lease of this share of the least delay that leads to
  /// it. It then does in one turn what would take several.
  double least_lease_share = 0;
  /// How many members of a class that is in a cycle may hold a grant at once.
  std::size_t most_running = ~std::size_t{0};
  /// How far a source may get ahead of the earliest LP.
  Time longest_lead = Time::infinity();
};

/// Decides how far each LP may advance: a request in, grants out. See docs/clock.md.
/// Every LP starts out running at time 0.
class Authority {
 public:
  /// `membership` must outlive the authority.
  Authority(const Membership& membership, LeasePolicy leases);

  /// A request of that LP is about to be submitted.
  void prefetch(LpId lp) const {
    if (lp < lps_.size()) {
      prefetch_object(lps_[lp]);
    }
  }
  /// Throws InvariantError if the request breaks the protocol.
  void submit(const ClockRequest& request);
  /// The grants that the requests so far make possible, valid until the next call. The more
  /// requests it has seen, the longer the leases. It must follow any `submit` before anything else
  /// is asked.
  std::span<const Grant> serve();

  /// Pauses just past the latest clock, once every LP has asked and the others have caught up.
  std::span<const Grant> pause();
  /// Goes on, as far as the next pause, which may be infinity.
  std::span<const Grant> resume(Time next_pause_at);
  /// Takes on a later membership, which must have been made in this pause. Its new LPs start out
  /// running at the time of the pause.
  void follow(const Membership& membership);
  /// Ends the run once every LP has asked. From now on it grants only LPs that send nothing, so
  /// that what has been sent to them is not lost.
  std::span<const Grant> interrupt();

  /// Paces the run: nothing is granted from `present` on, and the run does not end, because more
  /// may come from outside. Infinity, as at the start, says that nothing more will. `arrivals` are
  /// of messages from outside to `lp`, none of them before the last `present`.
  std::span<const Grant> pace(Time present, LpId lp, std::span<const Time> arrivals);
  Time present() const { return present_; }
  /// The earliest time at which anything can happen to that LP, unless more comes from outside.
  Time earliest_for(LpId lp) const { return std::min(lps_[lp].next, bound_of(lp).time); }

  /// Whether every LP waits and none will be granted again.
  bool is_over() const { return running_count_ == 0 && (interrupted_ || is_drained()); }
  /// Whether every LP waits, for the end of a pause or for the present to move on.
  bool is_waiting() const { return running_count_ == 0 && !is_over(); }
  /// Whether every event before `pause_time` is done, and there is work at or after it.
  bool is_paused() const { return is_waiting() && pause_at_ <= present_; }
  Time pause_time() const { return pause_at_; }
  /// Whether no work is left that keeps the run alive.
  bool is_drained() const;
  Time horizon() const { return horizon_; }
  Time clock_of(LpId lp) const { return lps_[lp].clock; }
  /// The least N of any LP.
  Time earliest_action() const { return least_overall().next; }
  /// In the order of names.
  std::vector<LpStatus> table() const;

 private:
  enum class State : std::uint8_t { running, tar, ner, ended };

  struct Candidate {
    Time next = Time::infinity();
    LpId lp = 0;
  };
  struct LpRecord {
    Arrivals unreleased;
    State state = State::running;
    /// The passive messages that it has slept through since it asked.
    std::uint32_t slept_through = 0;
    /// The one of its class's that it is in, if any.
    IndexedHeap<Time>* heap = nullptr;
    Time clock;
    Time target;
    Time next;
    /// It cannot act earlier, though its clock reads 0 until its first grant.
    Time joined_at;
    std::uint64_t unhandled = 0;
  };
  struct Path {
    ClassId from = 0;
    Time delay;
  };
  /// Each member with a finite N is in one of the heaps.
  struct ClassRecord {
    IndexedHeap<Time> running;
    IndexedHeap<Time> essential_waiters;
    /// These have no essential work of their own, and may go only as far as the horizon.
    IndexedHeap<Time> other_waiters;
    /// Of all three.
    Candidate least;
    /// From each other class that has one to this.
    std::vector<Path> paths;
    /// From one of its members to another.
    Time own_delay = Time::infinity();
    Time least_lease;

    bool is_source() const { return paths.empty() && !own_delay.is_finite(); }
  };
  struct Bound {
    Time time = Time::infinity();
    LpId set_by = 0;
  };

  void register_send(LpId sender, const Send& send);
  void register_arrival(LpId receiver, Time arrival, Urgency urgency, bool is_passive);
  /// Brings a waiting LP's N forward to the first of its messages.
  void wake(LpId lp);
  void start_waiting(const ClockRequest& request);
  void requeue(LpId lp);
  void index_classes();
  /// Unless it `holds_back`, even a turn with little to do is granted.
  void grant_by_rule(bool holds_back);
  void grant_in_class(ClassId lp_class, std::size_t sink_batch, Time least_lease);
  void grant(LpId lp, Time until, bool is_recovery);

  Candidate least_of(ClassId lp_class, LpId except) const;
  Candidate least_overall() const;
  /// Of the LPs with that N.
  LpId first_by_name(Time next) const;
  Candidate first_eligible(ClassId lp_class) const;
  Bound bound_of(LpId lp) const;
  /// The two parts of that: what other classes set, and what the LP's own does.
  Bound outer_bound(ClassId lp_class) const;
  Bound inner_bound(ClassId lp_class, LpId lp) const;
  /// No message bounds a source, but it must not get far ahead of those who handle its own.
  Time source_bound(Time next) const;

  /// Nothing is granted from this time on.
  Time limit() const { return std::min(pause_at_, present_); }
  const Network& network() const { return membership_->network; }
  Time distance(ClassId from, ClassId to) const { return membership_->distances(from, to); }

  const Membership* membership_;
  LeasePolicy leases_;
  std::vector<LpRecord> lps_;
  std::vector<ClassRecord> classes_;
  /// By channel, and then by the sender's place in its class.
  std::vector<std::vector<std::uint64_t>> next_seqs_;
  std::set<LpId> passive_receivers_;
  std::vector<Grant> grants_;
  std::size_t running_count_ = 0;
  std::uint64_t backlog_ = 0;
  Time horizon_;
  Time pause_at_ = Time::infinity();
  Time present_ = Time::infinity();
  /// Grants are held until the time of the pause can be chosen.
  bool is_pausing_ = false;
  /// Nobody runs beside a recovery grant, so that no message can pass for one that it releases.
  bool is_recovering_ = false;
  /// The time of the latest pause that was reached. No later one is earlier.
  std::optional<Time> last_pause_;
  bool interrupted_ = false;
};

}  // namespace orrery
