#pragma once

#include <memory>
#include <span>

#include "lp/runtime/lp.hpp"
#include "orrery/load.hpp"

namespace orrery {

/// An LP behind the router. It knows how to join, how to say that requests have ended, and how to
/// leave: it tells the router, serves what it is sent until the router agrees, drains, and ends.
/// During an outage it turns every request away.
class ReplicaLp : public Lp {
 public:
  void start(Context& context) override;
  /// Takes a request, an abort or a notice from the router.
  void on_message(const Message& message, Context& context) override;
  void on_leave(Context& context) override;

 protected:
  virtual void on_request(const Request& request, Context& context) = 0;
  /// Frees a request whose client has given up, and returns how far it had got. Nothing if it has
  /// left.
  virtual std::optional<RequestProgress> give_up(AttemptId attempt, Context& context) = 0;
  /// An outage begins now. `drop_everything` follows.
  virtual void on_loss(AfterLoss /*fate*/, Context& /*context*/) {}
  /// The replica is lost or restarted now, and its cache is gone. Returns the requests that were
  /// outstanding.
  virtual std::vector<Request> drop_everything(Context& context) = 0;
  /// Whether it keeps KV for requests that it has handed on.
  virtual bool holds_kv() const { return false; }
  /// Whether no LP but the router has a message for it still to come.
  virtual bool is_settled() const { return true; }
  /// For a router that reads reports.
  virtual sdk::Load load(Time now) = 0;
  /// The router has released it, and it has nothing left to do.
  virtual void on_drained(Context& /*context*/) {}

  /// Counts the request as outstanding here, or during an outage turns it away and returns false.
  bool accept(const Request& request, Context& context);
  /// The requests end now. Times in `endings` are the replica's own.
  void end_requests(std::span<const RequestProgress> endings, Context& context);
  /// The two halves of that, for a replica whose requests may also leave without ending.
  void send_ending(RequestProgress&& ending, Context& context);
  void report_departures(std::int64_t count, Context& context);
  /// Keeps the rank that the router chose for a request, to tell it with the next departures.
  /// `send_ending` and `turn_away` do so themselves.
  void note_rank(const Request& request) {
    if (request.rank && !outage_) {
      departed_ranks_.push_back(*request.rank);
    }
  }
  /// Tells a router that reads reports of its load, if that has changed.
  void report_load(Context& context);
  /// For a replica whose load changes between its events: when it must next call
  /// `report_load_if_due`. Infinity if it has no work, or nobody reads its reports.
  Time next_report_at(Time now) const;
  void report_load_if_due(Context& context);
  /// Sends a request back to the router, or ends it as lost.
  void turn_away(const Request& request, AfterLoss fate, Context& context);
  void end_if_drained(Context& context);

  std::int64_t outstanding() const { return outstanding_; }
  Link results_link() const { return results_; }
  /// Only `orrery serve` has one. It takes `Tokens`, which must come before a request's ending.
  const std::optional<Link>& endpoint_link() const { return endpoint_; }

 private:
  void on_notice(Notice notice, Context& context);
  void crash(AfterLoss fate, Context& context);

  Link results_;
  std::optional<Link> load_watcher_;
  std::optional<Link> clients_;
  /// A router that follows each request.
  std::optional<Link> follower_;
  std::optional<Link> endpoint_;
  /// The last load that it reported, and when it last looked. Null unless the router reads reports.
  struct Reported {
    sdk::Load load;
    Time looked_at;
  };
  std::unique_ptr<Reported> reported_;
  std::int64_t outstanding_ = 0;
  std::vector<std::uint16_t> departed_ranks_;
  /// During an outage, what becomes of requests.
  std::optional<AfterLoss> outage_;
  bool is_released_ = false;
  bool has_drained_ = false;
  /// No message may reach an LP that has ended, so one that is released waits for such a notice.
  bool awaits_outage_ = false;
  /// Likewise for the last abort.
  bool is_dismissed_ = false;
};

}  // namespace orrery
