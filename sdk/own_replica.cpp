// What a user's LP does as a replica: its requests, their tokens, and its steps.

#include <fmt/core.h>

#include <algorithm>

#include "cost/price_plan.hpp"
#include "cost/resolver.hpp"
#include "sdk/own_lp.hpp"
#include "sdk/user_code.hpp"

namespace orrery {

void OwnLp::on_request(const Request& request, orrery::Context& context) {
  if (request.input_tokens == 0 || request.output_tokens == 0) {
    const RequestProgress ending{request, Outcome::no_tokens};
    return end_requests({&ending, 1}, context);
  }
  const sdk::Request view = public_view(request, pool_->names);
  held_[view.id] = {request, context.now(), context.now() - message_at_};
  handle(context, [&] { lp_->on_request(view, *this); });
}

std::optional<RequestProgress> OwnLp::give_up(AttemptId attempt, orrery::Context& context) {
  const auto found = held_.find(client_attempt_of(attempt));
  if (found == held_.end()) {
    return std::nullopt;
  }
  const std::uint64_t id = found->first;
  const Held held = std::move(held_.extract(found).mapped());
  aborted_[id] = held.request.output_tokens - held.emitted_tokens;
  handle(context, [&] { lp_->on_abort(id, *this); });
  const std::int64_t prefilled = held.emitted_tokens > 0 ? held.request.input_tokens : 0;
  return RequestProgress{.request = held.request,
                         .first_token_at = held.first_token_at,
                         .prefilled_tokens = static_cast<std::int32_t>(prefilled),
                         .generated_tokens = static_cast<std::int32_t>(held.emitted_tokens)};
}

std::vector<Request> OwnLp::drop_everything(orrery::Context& context) {
  std::vector<Request> requests;
  for (const auto& entry : std::exchange(held_, {})) {
    requests.push_back(entry.second.request);
  }
  aborted_.clear();
  queues_ = {};
  make_lp();
  handle(context, [&] { lp_->start(*this); });
  return requests;
}

sdk::Load OwnLp::load(Time /*now*/) {
  std::optional<sdk::Load> own;
  call([&] { own = lp_->load(); });
  if (own &&
      !(own->waiting >= 0 && own->running >= 0 && own->kv_usage >= 0 && own->kv_usage <= 1)) {
    refuse("reported a load with a negative count, or a kv_usage that is not from 0 to 1");
  }
  return own.value_or(sdk::Load{.running = std::ssize(held_)});
}

OwnLp::HeldById::iterator OwnLp::find_held(std::uint64_t request_id, std::string_view deed) {
  const auto held = held_.find(request_id);
  if (held == held_.end()) {
    refuse(fmt::format("{} request {}, which it never received or has already completed", deed,
                       request_id));
  }
  return held;
}

bool OwnLp::emit(std::uint64_t request_id, std::int64_t tokens) {
  const auto check_tokens = [&](std::int64_t left) {
    if (tokens < 1 || tokens > left) {
      refuse(fmt::format("emitted {} tokens of request {}, which has {} left", tokens, request_id,
                         left));
    }
  };
  if (const auto aborted = aborted_.find(request_id); aborted != aborted_.end()) {
    check_tokens(aborted->second);
    return (aborted->second -= tokens) == 0 && aborted_.erase(request_id) > 0;
  }
  const auto held = find_held(request_id, "emitted tokens of");
  check_tokens(held->second.request.output_tokens - held->second.emitted_tokens);
  if (held->second.emitted_tokens == 0) {
    held->second.first_token_at = now_;
  }
  return send_tokens(held, tokens);
}

void OwnLp::complete(std::uint64_t request_id, sdk::Time first_token_at) {
  if (aborted_.erase(request_id) > 0) {
    return;
  }
  const auto found = find_held(request_id, "completed");
  Held& held = found->second;
  if (held.emitted_tokens == 0) {
    const sdk::Time arrived_at = public_view(held.arrived_at);
    if (first_token_at < arrived_at || first_token_at > now()) {
      refuse(fmt::format(
          "gave request {} a first token at {}, {}", request_id, signed_seconds(first_token_at),
          first_token_at > now() ? "after its last"
                                 : "before it arrived at " + signed_seconds(arrived_at)));
    }
    held.first_token_at = Time::from_ns(first_token_at.count());
  }
  send_tokens(found, held.request.output_tokens - held.emitted_tokens);
}

bool OwnLp::send_tokens(HeldById::iterator held, std::int64_t tokens) {
  Held& state = held->second;
  if (state.emitted_tokens > 0) {
    report_->itl.add(state.request, now_ - state.last_token_at);
  }
  state.last_token_at = now_;
  state.emitted_tokens += tokens;
  if (const std::optional<Link>& endpoint = endpoint_link()) {
    context_->send_at(now_ + context_->lookahead(*endpoint), *endpoint,
                      Tokens{{state.request.id, static_cast<std::int32_t>(state.emitted_tokens)}},
                      Urgency::daemon);
  }
  if (state.emitted_tokens < state.request.output_tokens) {
    return false;
  }
  RequestProgress ending{.request = state.request,
                         .queue_time = state.queue_time,
                         .first_token_at = state.first_token_at};
  ending.ttft_parts[ttft_part::queue] = state.queue_time;
  ending.ttft_parts[ttft_part::prefill] = state.first_token_at - state.arrived_at;
  held_.erase(held);
  end_requests({&ending, 1}, *context_);
  return true;
}

sdk::Time OwnLp::price_into(CostTally& tally, const sdk::Batch& batch) {
  // Sums over so many tokens still fit in 64 bits.
  constexpr std::int64_t most_tokens = std::int64_t{1} << 40;
  if (!pool_->plan) {
    refuse("priced a step, but has no pool whose steps can be priced");
  }
  std::vector<PrefillChunk> prefills;
  std::int64_t largest = std::max(batch.decode_requests, batch.decode_context_tokens);
  for (const sdk::Prefill& prefill : batch.prefills) {
    prefills.push_back({prefill.new_tokens, prefill.cached_tokens});
    largest = std::max({largest, prefill.new_tokens, prefill.cached_tokens});
  }
  BatchView view{batch.decode_requests, batch.decode_context_tokens, prefills};
  Problems problems;
  if (!collect(problems, [&] { check_batch(view, pool_->plan->law()); })) {
    refuse("priced a step, but " + problems[0].cause + ": " + problems[0].remedy);
  }
  if (largest > most_tokens) {
    refuse("priced a step of more than 2^40 tokens");
  }
  // Under a sliding window, every context is taken to be as long as the mean.
  if (const std::int64_t window = pool_->window_tokens; window > 0 && view.decode_requests > 0) {
    const bool is_within = view.decode_context_tokens / view.decode_requests < window;
    view.decode_window_tokens =
        is_within ? view.decode_context_tokens : view.decode_requests * window;
  }
  return sdk::Time(pool_->plan->price_ns(view, tally));
}

sdk::Time OwnLp::price(const sdk::Batch& batch) {
  CostTally unused;
  return price_into(unused, batch);
}

sdk::Time OwnLp::run_step(const sdk::Batch& batch) {
  if (!pool_->kind.uses_gpus) {
    refuse("ran a step, but its kind does not set uses_gpus");
  }
  const sdk::Time end = public_view(std::max(now_, busy_until_)) + price_into(report_->cost, batch);
  ++report_->steps;
  if (pool_->aborts_on_refusal) {
    abort_if_refused(*pool_->plan, report_->cost);
  }
  be_busy_until(end);
  return end;
}

}  // namespace orrery
