#include <algorithm>

#include "base/id_map.hpp"
#include "lp/engine/connectors/kv_connector.hpp"
#include "lp/engine/servers.hpp"
#include "lp/roles.hpp"

namespace orrery {
namespace {

/// A decode replica asks for a request's KV once it has blocks for it.
class KvReceiver : public KvConnector {
 public:
  KvReceiver(const EnginePool& pool, Engine& engine)
      : pool_(pool), engine_(engine), links_(pool.settings.data_parallel_size) {}

  void expect(const Handoff& handoff, Context& context) override {
    const Request& request = handoff.so_far.request;
    sources_[request.attempt_id()] = {
        context.link_to(handoff.prefill_replica, channel_kind::transfer).value(), request.id};
  }

  void drop(const Request& request, Context& context) override {
    const auto source = sources_.find(request.attempt_id());
    if (source == sources_.end()) {
      return;
    }
    source.value().is_wanted = false;
    if (!source->second.asked_at) {
      close(source->first, context.now(), context);
    }
  }

  void announce(EngineNews& news, Context& context) override {
    for (const Pull& pull : news.pulls) {
      Source& source = sources_.at(pull.attempt);
      source.asked_at = context.now();
      context.send(source.prefill_replica,
                   Transfer{Transfer::Phase::asked, pull.attempt, pull.tokens});
    }
    for (const RequestProgress& ending : news.ended) {
      drop(ending.request, context);
    }
  }

  std::optional<Orphan> on_transfer(const Transfer& answer, LpId /*sender*/,
                                    Context& context) override {
    const Source source = sources_.at(answer.attempt);
    const Time now = context.now();
    if (source.is_wanted && answer.phase == Transfer::Phase::sent) {
      // Bytes come in while they are being sent, unless another transfer is in their way.
      const Time start = std::max(answer.started_at, links_.first_free_at());
      const Time free_at = std::max(now, after(start, pool_.time_on_link(answer.tokens)));
      links_.occupy_until(free_at);
      const Time end = after(free_at, Time::from_seconds(pool_.kv_transfer.fixed_s));
      engine_.end_transfer(answer.attempt, end);
      engine_.count_transfer(
          {Slice::Kind::transfer, source.asked_at.value(), end, answer.tokens, source.request_id});
      close(answer.attempt, end, context);
      return std::nullopt;
    }
    close(answer.attempt, now, context);
    if (!source.is_wanted) {
      return std::nullopt;
    }
    return Orphan{
        engine_.fail_transfer(answer.attempt, now),
        answer.phase == Transfer::Phase::lost_and_retry ? AfterLoss::retry : AfterLoss::fail};
  }

  bool is_settled() const override { return sources_.empty(); }

 private:
  /// Where a request's KV is.
  struct Source {
    Link prefill_replica;
    std::uint64_t request_id = 0;
    std::optional<Time> asked_at;
    /// False once the request has left, while an answer is still due.
    bool is_wanted = true;
  };

  /// Tells the prefill replica that it may free the KV from `time` on.
  void close(AttemptId attempt, Time time, Context& context) {
    const Link link = extract(sources_, attempt).value().prefill_replica;
    context.send_at(time + context.lookahead(link), link, Transfer{Transfer::Phase::over, attempt},
                    Urgency::essential);
  }

  const EnginePool& pool_;
  Engine& engine_;
  IdMap<Source> sources_;
  /// Those of each data-parallel rank are busy until the last byte so far has come in.
  Servers links_;
};

}  // namespace

std::unique_ptr<KvConnector> make_kv_receiver(const EnginePool& pool, Engine& engine) {
  return std::make_unique<KvReceiver>(pool, engine);
}

}  // namespace orrery
