#include "lp/engine/split_lp.hpp"

#include "lp/roles.hpp"

namespace orrery {

void PrefillLp::announce(const Engine::News& news, Context& context) {
  const Link router = context.link_to(router_lp, channel_kind::handoff).value();
  std::int64_t handed_off = 0;
  for (const Ending& so_far : news.ended) {
    if (so_far.outcome == Outcome::completed) {
      context.send(router, Handoff{so_far, context.self()});
      ++handed_off;
    } else {
      end_requests(std::array{so_far}, context);
    }
  }
  held_requests_ += handed_off;
  if (handed_off > 0) {
    part_with(handed_off, context);
  }
}

void PrefillLp::on_other(const Message& message, Context& context) {
  Transfer transfer = std::get<Transfer>(message.payload);
  if (transfer.phase == Transfer::Phase::asked) {
    const Link decoder = context.link_to(message.stamp.sender, channel_kind::transfer).value();
    const Time latency = context.lookahead(decoder);
    const Time start = std::max(context.now(), link_free_at_);
    link_free_at_ = after(start, pool_->time_on_link(transfer.tokens));
    transfer.phase = Transfer::Phase::sent;
    transfer.started_at = start + latency;
    return context.send_at(link_free_at_ + latency, decoder, transfer, Urgency::essential);
  }
  catch_up_before(context.now());
  engine_.end_transfer(transfer.request_id, context.now());
  --held_requests_;
  rest(context);
  end_if_drained(context);
}

void PrefillLp::on_drained(Context& context) {
  if (held_requests_ == 0) {
    // The last transfer may have ended at this instant, and its blocks are yet to be freed.
    catch_up_before(context.now() + Time::from_ns(1));
    EngineLp::on_drained(context);
  }
}

void DecodeLp::on_handoff(const Handoff& handoff, Context& context) {
  const std::uint64_t id = handoff.so_far.request.id;
  const Link source = context.link_to(handoff.prefill_replica, channel_kind::transfer).value();
  if (submit(handoff.so_far, context)) {
    sources_[id] = {source};
  } else {
    context.send(source, Transfer{Transfer::Phase::over, id});
  }
}

void DecodeLp::announce(const Engine::News& news, Context& context) {
  for (const Pull& pull : news.pulls) {
    Source& source = sources_.at(pull.request_id);
    source.asked_at = context.now();
    context.send(source.prefill_replica,
                 Transfer{Transfer::Phase::asked, pull.request_id, pull.tokens});
  }
  for (const Ending& ending : news.ended) {
    // One that failed before it asked for its KV still has that on the prefill replica.
    if (const auto source = sources_.extract(ending.request.id)) {
      context.send(source.mapped().prefill_replica,
                   Transfer{Transfer::Phase::over, ending.request.id});
    }
  }
  if (!news.ended.empty()) {
    end_requests(news.ended, context);
  }
}

void DecodeLp::on_other(const Message& message, Context& context) {
  const auto& sent = std::get<Transfer>(message.payload);
  const Source source = sources_.extract(sent.request_id).mapped();
  // Bytes come in while they are being sent, unless another transfer is in their way.
  link_free_at_ = std::max(context.now(), after(std::max(sent.started_at, link_free_at_),
                                                pool_->time_on_link(sent.tokens)));
  catch_up_before(context.now());
  engine_.end_transfer(sent.request_id, link_free_at_);
  engine_.count_transfer(
      {Slice::Kind::transfer, source.asked_at, link_free_at_, sent.tokens, sent.request_id});
  context.send_at(link_free_at_ + context.lookahead(source.prefill_replica), source.prefill_replica,
                  Transfer{Transfer::Phase::over, sent.request_id}, Urgency::essential);
  rest(context);
}

}  // namespace orrery
