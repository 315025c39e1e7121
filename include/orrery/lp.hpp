#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "orrery/cost_source.hpp"
#include "orrery/load.hpp"
#include "orrery/request.hpp"

namespace orrery::sdk {

/// What the members of a kind send each other. The words mean whatever the kind likes.
using Data = std::array<std::uint64_t, 4>;

/// Any number that the LP chooses, such as a request's id.
using TimerId = std::uint64_t;

/// All that an LP sees of the run. Orrery implements it, and it is valid for one handler.
/// A call that breaks a rule stated here ends the run, even if its exception is caught.
class Context {
 public:
  virtual Time now() const = 0;
  /// This LP's number within its pool, from 0, and the number of LPs in that pool.
  virtual std::uint32_t member() const = 0;
  virtual std::uint32_t members() const = 0;
  /// The next 64 bits of the LP's own stream, which follows from the run's seed and the LP's name.
  virtual std::uint64_t random() = 0;

  /// Sets or moves a timer, to fire once at `at`: now or later. The run waits for it.
  virtual void set_timer(TimerId timer, Time at) = 0;
  /// The same, but the run may finish first. For work that recurs for ever.
  virtual void set_daemon_timer(TimerId timer, Time at) = 0;
  /// Does nothing if the timer is not set.
  virtual void cancel_timer(TimerId timer) = 0;

  /// Sends to another member. It arrives after `delay`, which is at least the `peer_lookahead`.
  virtual void send(std::uint32_t member, const Data& data, Time delay) = 0;
  /// The same, but the run may finish before it arrives. For heartbeats and the like.
  virtual void send_daemon(std::uint32_t member, const Data& data, Time delay) = 0;

  /// So many tokens of a request that this LP holds leave now, together. The gaps between such
  /// calls count in ITL. Returns whether they were its last, which completes it.
  virtual bool emit(std::uint64_t request_id, std::int64_t tokens) = 0;
  /// Completes a request at once: the rest of its tokens leave now. If it has emitted none, the
  /// first left at `first_token_at`, between the request's arrival here and now.
  virtual void complete(std::uint64_t request_id, Time first_token_at) = 0;

  /// What the LP's pool runs, and on what.
  virtual const Deployment& deployment() const = 0;
  /// How long a step of that batch would take there.
  virtual Time price(const Batch& batch) = 0;
  /// Once this handler returns, every request, datum and timer is put off until `time`.
  virtual void be_busy_until(Time time) = 0;
  /// Runs a step, after any that this handler has run: the LP is busy for its price, and the result
  /// counts it. Returns when it ends. Only for a kind that `uses_gpus`.
  virtual Time run_step(const Batch& batch) = 0;

 protected:
  ~Context() = default;
};

/// A logical process: a state machine on simulated time. Members may run on different threads, so
/// they must share nothing that changes. An exception from a handler ends the run.
class Lp {
 public:
  virtual ~Lp() = default;

  /// Called once, when the LP joins. A replica that is lost or restarted is made and started anew.
  virtual void start(Context& /*context*/) {}
  /// For a kind that serves requests. Each must be completed, once.
  virtual void on_request(const Request& /*request*/, Context& /*context*/) {}
  /// The client has given up, and the request has ended. The LP may drop it or go on with it: what
  /// it still emits or completes of it reaches nobody.
  virtual void on_abort(std::uint64_t /*request_id*/, Context& /*context*/) {}
  virtual void on_data(std::uint32_t /*sender*/, const Data& /*data*/, Context& /*context*/) {}
  virtual void on_timer(TimerId /*timer*/, Context& /*context*/) {}
  /// What `orrery inspect` shows under `values`.
  virtual Values inspect() const { return {}; }
  /// Asked after each handler, for a router policy that reads reports. Nothing stands for all its
  /// requests running, with no KV in use.
  virtual std::optional<Load> load() const { return std::nullopt; }
};

struct LpKind {
  /// For `attach` and `run_alone`: the pool's name and size. Members are named NAME-0, NAME-1 and
  /// so on. No pool of the run may have this name.
  std::string name{};
  std::uint32_t count = 1;
  /// Whether they are replicas behind the router.
  bool serves_requests = false;
  /// The least delay of data among them, if they send any. It is above zero.
  std::optional<Time> peer_lookahead{};
  std::function<std::unique_ptr<Lp>(std::uint32_t member)> make{};
  /// Whether each holds the GPUs of its pool's layout. They then count in the result, and the model
  /// must fit in them.
  bool uses_gpus = false;
};

/// Adds the LPs to the run that wrote `control_file`, and hosts them until it ends.
/// Prints errors, and returns an exit status, as `orrery attach` does.
/// From then on the process ignores SIGPIPE and SIGXFSZ.
int attach(const std::string& control_file, const LpKind& kind);

/// No result depends on the threads.
struct RunOptions {
  std::size_t threads = 1;
  std::uint64_t seed = 0;
};

/// Runs the LPs in this process, with no cluster, until only daemon work is left. They cannot serve
/// requests. Errors, the exit status and signals are as for `attach`.
int run_alone(const LpKind& kind, const RunOptions& options = {});

}  // namespace orrery::sdk
