#pragma once

#include <span>
#include <vector>

#include "lp/runtime/lp.hpp"

namespace orrery {

/// An LP behind the router. It knows how to join, how to say that requests have ended, and how to
/// leave: it tells the router, serves what it is sent until the router agrees, drains, and ends.
/// During an outage it turns every request away.
class ReplicaLp : public Lp {
 public:
  void start(Context& context) override;
  void on_message(const Message& message, Context& context) override;
  void on_leave(Context& context) override;

 protected:
  virtual void on_request(const Request& request, Context& context) = 0;
  /// The request is outstanding here from now on. Only a decode replica is sent one.
  virtual void on_handoff(const Handoff& handoff, Context& context);
  /// Any payload that is not from the router.
  virtual void on_other(const Message& message, Context& context);
  /// The replica is lost or restarted now, and its cache is gone. Returns the requests that were
  /// outstanding.
  virtual std::vector<Request> drop_everything(Context& context);
  /// So many requests are no longer outstanding here, though they have not ended.
  void part_with(std::int64_t count, Context& context);
  /// The requests end now. Times in `endings` are the replica's own.
  void end_requests(std::span<const Ending> endings, Context& context);
  std::int64_t outstanding() const { return outstanding_; }
  void end_if_drained(Context& context);
  /// The router has released it, and it holds no request.
  virtual void on_drained(Context& context);

 private:
  enum class Health : std::uint8_t { up, lost_retrying, lost_failing };

  void on_notice(Notice notice, Context& context);
  void crash(Health health, Context& context);
  void turn_away(const Request& request, Context& context);
  void send_ending(Ending ending, Context& context);

  Link results_;
  std::optional<Link> load_watcher_;
  std::optional<Link> clients_;
  std::int64_t outstanding_ = 0;
  bool is_released_ = false;
  Health health_ = Health::up;
};

}  // namespace orrery
