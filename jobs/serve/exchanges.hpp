#pragma once

#include <deque>
#include <unordered_map>

#include "jobs/serve/http_server.hpp"
#include "jobs/serve/lateness.hpp"
#include "jobs/serve/openai_response.hpp"
#include "jobs/serve/pacer.hpp"
#include "lp/traffic/formats/recorded_trace.hpp"

namespace orrery {

/// The completions that are under way. It turns each into requests for the simulation, and the
/// simulation's tokens into its response.
class Exchanges {
 public:
  struct Sinks {
    /// Takes requests and aborts, whose arrivals are from the pacer. False if it is too late.
    std::function<bool(const std::vector<Message>&)> send;
    /// Takes each request once its client is done with it.
    std::function<void(const RecordedRequest&)> record;
  };
  /// The replica to whose own port a request came.
  struct Addressee {
    LpId lp = 0;
    std::string name;
  };

  /// The references must outlive it.
  Exchanges(Pacer& pacer, Lateness& lateness, Sinks sinks);
  ~Exchanges();

  bool empty() const { return by_request_.empty(); }
  std::size_t requests() const { return by_request_.size(); }

  void begin(Completion completion, const std::optional<Addressee>& addressee,
             Pacer::WallTime received_at, const std::shared_ptr<HttpResponder>& responder);

  /// What these have to say waits for `flush`, so that a backlog takes one write for each client.
  void on_tokens(const Tokens& tokens, std::int64_t stream_interval, Time arrival);
  void on_reply(const Reply& reply, Time arrival);
  void flush();

  /// A stream's head waits until it is clear that the request was not turned away at once, so that
  /// a refusal has its own status. That is now so for those that were sent before `time`.
  void begin_streams_sent_before(Time time);
  /// The simulation is over, though some may not be.
  void cut_all();

 private:
  struct Exchange;

  void write(Exchange& exchange, bool is_last);
  void catch_up(Exchange& exchange);
  void fail(Exchange& exchange, Outcome outcome);
  /// Aborts those of its requests that have not ended.
  void give_up(Exchange& exchange);
  void record(const Exchange& exchange, std::size_t choice, std::optional<Time> aborted_at) const;

  Pacer& pacer_;
  Lateness& lateness_;
  Sinks sinks_;
  /// Tells the ids of this server's answers from those of others.
  std::uint64_t id_prefix_;
  /// Requests are numbered as the endpoint's LP numbers them.
  std::uint64_t next_id_ = 0;
  std::unordered_map<std::uint64_t, std::shared_ptr<Exchange>> by_request_;
  std::vector<std::shared_ptr<Exchange>> unflushed_;
  /// The time of sending and the id of each stream's last request, in order.
  std::deque<std::pair<Time, std::uint64_t>> unbegun_;
};

}  // namespace orrery
