#pragma once

#include <memory>

#include "lp/engine/engine.hpp"
#include "lp/engine/engine_pool.hpp"
#include "lp/runtime/lp.hpp"

namespace orrery {

/// Moves KV between a prefill replica and a decode replica. Each has its own side of this.
///
/// Every handoff is answered by exactly one `Transfer::Phase::over`, and every `asked` by exactly
/// one `sent` or `lost`, whichever replica is lost meanwhile. So no KV is held for ever, and each
/// side knows when no more messages will come.
class KvConnector {
 public:
  /// A request whose KV was lost on the other replica.
  struct Orphan {
    Request request;
    AfterLoss fate = AfterLoss::retry;
  };

  virtual ~KvConnector() = default;

  /// A decode replica is given a request, which it must either ask for or `drop`.
  virtual void expect(const Handoff& /*handoff*/, Context& /*context*/) {}
  /// The request has left the replica. Does nothing if its KV has moved.
  virtual void drop(const Request& /*request*/, Context& /*context*/) {}
  /// Acts on the engine's news, and takes from `ended` the requests that go on elsewhere.
  virtual void announce(EngineNews& news, Context& context) = 0;
  virtual std::optional<Orphan> on_transfer(const Transfer& transfer, LpId sender,
                                            Context& context) = 0;
  /// Its timer has fired.
  virtual void on_timer(Context& /*context*/) {}
  /// The replica is lost, and with it the KV that it held for others.
  virtual void on_loss(AfterLoss /*fate*/, Context& /*context*/) {}

  /// Whether the replica keeps KV that a decode replica is yet to take.
  virtual bool holds_kv() const { return false; }
  /// Whether no other replica owes it a message.
  virtual bool is_settled() const = 0;
};

/// The arguments must outlive the connector, which has the LP's `timer` to itself.
std::unique_ptr<KvConnector> make_kv_sender(const EnginePool& pool, Engine& engine, TimerId timer);
std::unique_ptr<KvConnector> make_kv_receiver(const EnginePool& pool, Engine& engine);

}  // namespace orrery
