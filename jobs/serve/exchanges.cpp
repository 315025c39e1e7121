#include "jobs/serve/exchanges.hpp"

#include <fmt/core.h>

#include <ctime>
#include <random>

#include "lp/traffic/formats/hash_ids.hpp"

namespace orrery {
namespace {

/// With more than this to write, an exchange does not wait for the flush.
constexpr std::size_t most_unflushed_bytes = 16 << 10;

}  // namespace

struct Exchanges::Exchange {
  FillerAnswer answer;
  Completion completion;
  std::string replica;
  /// Null once the response is over.
  std::shared_ptr<HttpResponder> responder;
  /// That of its first choice. The others follow.
  std::uint64_t first_id = 0;
  /// By choice.
  std::vector<Time> sent_at;
  std::size_t unended = 0;
  bool has_begun_stream = false;

  std::string events;
  /// The chunks among the events, and when the first was due.
  std::int64_t chunks = 0;
  Time due_at;
};

Exchanges::Exchanges(Pacer& pacer, Lateness& lateness, Sinks sinks)
    : pacer_(pacer), lateness_(lateness), sinks_(std::move(sinks)) {
  std::random_device entropy;
  id_prefix_ = std::uniform_int_distribution<std::uint64_t>()(entropy);
}

Exchanges::~Exchanges() = default;

void Exchanges::begin(Completion completion, const std::optional<Addressee>& addressee,
                      Pacer::WallTime received_at,
                      const std::shared_ptr<HttpResponder>& responder) {
  FillerAnswer answer(completion, fmt::format("{:016x}{:016x}", id_prefix_, next_id_),
                      std::time(nullptr));
  const auto exchange =
      std::make_shared<Exchange>(Exchange{std::move(answer), std::move(completion),
                                          addressee ? addressee->name : "", responder, next_id_});
  const Completion& asked = exchange->completion;
  std::vector<Message> requests;
  for (; exchange->unended < asked.choices(); ++exchange->unended) {
    const Completion::Prompt& prompt = asked.prompt_of(exchange->unended);
    by_request_[next_id_++] = exchange;
    requests.push_back(
        {.stamp = {exchange->sent_at.emplace_back(pacer_.stamp(received_at))},
         .payload = Request{.input_tokens = prompt.input_tokens,
                            .output_tokens = prompt.output_tokens,
                            .conversation = asked.session,
                            .content = content_of_blocks(prompt.hash_ids, recorded_block_tokens,
                                                         prompt.input_tokens, 0),
                            .priority = asked.priority,
                            .adapter = asked.adapter,
                            .model = asked.model.number,
                            .replica = addressee ? std::optional(addressee->lp) : std::nullopt}});
  }
  sinks_.send(requests);
  if (asked.streams) {
    unbegun_.emplace_back(exchange->sent_at.back(), next_id_ - 1);
  }
  const auto while_it_lasts = [this, weak = std::weak_ptr(exchange)](auto act) {
    return [this, weak, act] {
      if (const auto alive = weak.lock(); alive && alive->responder) {
        (this->*act)(*alive);
      }
    };
  };
  responder->on_hang_up = while_it_lasts(&Exchanges::give_up);
  responder->on_caught_up = while_it_lasts(&Exchanges::catch_up);
}

void Exchanges::on_tokens(const Tokens& tokens, std::int64_t stream_interval, Time arrival) {
  for (const TokenCount& count : tokens) {
    const auto found = by_request_.find(count.request_id);
    if (found == by_request_.end()) {
      continue;
    }
    Exchange& exchange = *found->second;
    const std::size_t choice = count.request_id - exchange.first_id;
    if (!exchange.answer.gain(choice, count, stream_interval) || !exchange.completion.streams ||
        exchange.responder->is_backed_up()) {
      continue;
    }
    if (exchange.chunks++ == 0) {
      exchange.due_at = arrival;
      unflushed_.push_back(found->second);
    }
    exchange.answer.write_chunk(choice, exchange.events);
    if (exchange.events.size() > most_unflushed_bytes) {
      write(exchange, false);
    }
  }
}

void Exchanges::on_reply(const Reply& reply, Time arrival) {
  const auto found = by_request_.extract(reply.attempt);
  if (!found) {
    return;
  }
  Exchange& exchange = *found.mapped();
  record(exchange, reply.attempt - exchange.first_id, std::nullopt);
  if (reply.outcome != Outcome::completed) {
    return fail(exchange, reply.outcome);
  }
  if (--exchange.unended > 0) {
    return;
  }
  if (exchange.completion.streams) {
    exchange.answer.write_rest(exchange.events);
    write(exchange, true);
  } else {
    exchange.responder->respond(exchange.answer.whole());
    lateness_.count(HttpServer::Clock::now() - pacer_.wall_time_of(arrival), 1);
  }
  exchange.responder.reset();
}

void Exchanges::flush() {
  for (const auto& exchange : unflushed_) {
    if (exchange->chunks > 0) {
      write(*exchange, false);
    }
  }
  unflushed_.clear();
}

void Exchanges::write(Exchange& exchange, bool is_last) {
  exchange.has_begun_stream = true;
  exchange.responder->stream(exchange.events, is_last);
  exchange.events.clear();
  if (exchange.chunks > 0) {
    lateness_.count(HttpServer::Clock::now() - pacer_.wall_time_of(exchange.due_at),
                    std::exchange(exchange.chunks, 0));
  }
}

void Exchanges::catch_up(Exchange& exchange) {
  if (exchange.has_begun_stream) {
    for (std::size_t choice = 0; choice < exchange.sent_at.size(); ++choice) {
      exchange.answer.write_chunk(choice, exchange.events);
    }
    write(exchange, false);
  }
}

void Exchanges::begin_streams_sent_before(Time time) {
  for (; !unbegun_.empty() && unbegun_.front().first < time; unbegun_.pop_front()) {
    const auto found = by_request_.find(unbegun_.front().second);
    if (found != by_request_.end() && !found->second->has_begun_stream) {
      write(*found->second, false);
    }
  }
}

void Exchanges::fail(Exchange& exchange, Outcome outcome) {
  if (outcome == Outcome::replica_lost && !exchange.replica.empty()) {
    exchange.responder->cut();
  } else if (exchange.has_begun_stream || exchange.chunks > 0) {
    FillerAnswer::write_failure(error_of_outcome(outcome), exchange.events);
    write(exchange, true);
  } else {
    exchange.responder->respond(error_response(error_of_outcome(outcome)));
  }
  give_up(exchange);
}

void Exchanges::give_up(Exchange& exchange) {
  exchange.responder.reset();
  exchange.chunks = 0;
  std::vector<Message> aborts;
  for (std::size_t choice = 0; choice < exchange.sent_at.size(); ++choice) {
    if (const std::uint64_t id = exchange.first_id + choice; by_request_.erase(id) > 0) {
      aborts.push_back({.stamp = {pacer_.stamp(HttpServer::Clock::now())}, .payload = Abort{id}});
    }
  }
  const bool are_sent = sinks_.send(aborts);
  for (const Message& abort : aborts) {
    record(exchange, std::get<Abort>(abort.payload).attempt - exchange.first_id,
           are_sent ? std::optional(abort.stamp.arrival) : std::nullopt);
  }
}

void Exchanges::cut_all() {
  for (const auto& [id, exchange] : std::exchange(by_request_, {})) {
    record(*exchange, id - exchange->first_id, std::nullopt);
    if (const auto responder = std::exchange(exchange->responder, nullptr)) {
      responder->cut();
    }
  }
}

void Exchanges::record(const Exchange& exchange, std::size_t choice,
                       std::optional<Time> aborted_at) const {
  const Completion& asked = exchange.completion;
  const Completion::Prompt& prompt = asked.prompt_of(choice);
  const Time sent_at = exchange.sent_at[choice];
  sinks_.record({.received_at = sent_at,
                 .input_tokens = prompt.input_tokens,
                 .output_tokens = prompt.output_tokens,
                 .hash_ids = prompt.hash_ids,
                 .model = asked.model.number > 0 ? asked.model.names[0] : "",
                 .adapter = asked.adapter,
                 .priority = asked.priority,
                 .session = asked.session,
                 .replica = exchange.replica,
                 .timeout = aborted_at ? std::optional(*aborted_at - sent_at) : std::nullopt});
}

}  // namespace orrery
