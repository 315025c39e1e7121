#include <algorithm>
#include <deque>
#include <utility>

#include "base/id_map.hpp"
#include "lp/engine/connectors/kv_connector.hpp"
#include "lp/engine/servers.hpp"
#include "lp/roles.hpp"

namespace orrery {
namespace {

/// A prefill replica hands each request on after its prompt, and holds its KV until that has moved.
class KvSender : public KvConnector {
 public:
  KvSender(const EnginePool& pool, Engine& engine, TimerId timer)
      : pool_(pool), engine_(engine), timer_(timer), links_(pool.settings.data_parallel_size) {}

  void announce(EngineNews& news, Context& context) override {
    const Link router = context.link_to(router_lp, channel_kind::handoff).value();
    const auto is_prefilled = [](const RequestProgress& one) {
      return one.outcome == Outcome::completed;
    };
    for (const RequestProgress& so_far : news.ended) {
      if (is_prefilled(so_far)) {
        context.send(router, Handoff{so_far, context.self()});
        held_.insert(so_far.request.attempt_id());
      }
    }
    std::erase_if(news.ended, is_prefilled);
  }

  std::optional<Orphan> on_transfer(const Transfer& transfer, LpId sender,
                                    Context& context) override {
    if (transfer.phase == Transfer::Phase::over) {
      if (held_.erase(transfer.attempt) > 0) {
        engine_.end_transfer(transfer.attempt, context.now());
      }
      lost_.erase(transfer.attempt);
      return std::nullopt;
    }
    const Link decoder = context.link_to(sender, channel_kind::transfer).value();
    if (const auto lost = lost_.find(transfer.attempt); lost != lost_.end()) {
      refuse(transfer.attempt, decoder, lost->second, context);
      return std::nullopt;
    }
    const Time start = std::max(links_.first_free_at(), context.now());
    const Time free_at = after(start, pool_.time_on_link(transfer.tokens));
    links_.occupy_until(free_at);
    sending_.insert(std::ranges::upper_bound(sending_, free_at, {}, &Sending::end),
                    {decoder,
                     {Transfer::Phase::sent, transfer.attempt, transfer.tokens,
                      start + context.lookahead(decoder)},
                     free_at});
    await_link(context);
    return std::nullopt;
  }

  void on_timer(Context& context) override {
    context.send(sending_.front().decoder, sending_.front().sent);
    sending_.pop_front();
    await_link(context);
  }

  void on_loss(AfterLoss fate, Context& context) override {
    for (const AttemptId attempt : std::exchange(held_, {})) {
      lost_[attempt] = fate;
    }
    for (const Sending& cut : std::exchange(sending_, {})) {
      refuse(cut.sent.attempt, cut.decoder, fate, context);
    }
    links_ = Servers(pool_.settings.data_parallel_size);
    await_link(context);
  }

  bool holds_kv() const override { return !held_.empty(); }
  bool is_settled() const override { return held_.empty() && lost_.empty(); }

 private:
  struct Sending {
    Link decoder;
    Transfer sent;
    /// When its last byte leaves.
    Time end;
  };

  static void refuse(AttemptId attempt, Link decoder, AfterLoss fate, Context& context) {
    context.send(decoder, Transfer{fate == AfterLoss::retry ? Transfer::Phase::lost_and_retry
                                                            : Transfer::Phase::lost_and_fail,
                                   attempt});
  }
  void await_link(Context& context) const {
    context.set_timer(timer_, sending_.empty() ? Time::infinity() : sending_.front().end,
                      Urgency::essential);
  }

  const EnginePool& pool_;
  Engine& engine_;
  TimerId timer_;
  /// The handoffs that are not over, by whether their KV is still here.
  IdSet held_;
  IdMap<AfterLoss> lost_;
  /// Each data-parallel rank has links of its own. A transfer takes those that are free first.
  Servers links_;
  /// The transfers that have links, by their ends.
  std::deque<Sending> sending_;
};

}  // namespace

std::unique_ptr<KvConnector> make_kv_sender(const EnginePool& pool, Engine& engine, TimerId timer) {
  return std::make_unique<KvSender>(pool, engine, timer);
}

}  // namespace orrery
