#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "clock/protocol.hpp"
#include "lp/content.hpp"
#include "lp/telemetry.hpp"

namespace orrery {

/// Tells the attempts at one request apart, and those of different requests.
using AttemptId = std::uint64_t;

constexpr std::uint64_t request_id_of(AttemptId attempt) {
  return attempt % (AttemptId{1} << 40);
}
constexpr AttemptId client_attempt_of(AttemptId attempt) {
  return request_id_of(attempt) + (attempt >> 56 << 56);
}

/// From the clients, through the router, to an engine.
struct Request {
  std::uint64_t id = 0;
  /// When the client first sent it. Latencies count from here.
  Time sent_at;
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  /// The same for all turns of a conversation; 0 for a request that stands alone.
  std::uint64_t conversation = 0;
  Content content;
  /// How much later the client sent it, for want of a place under the cap on concurrency. It
  /// counts against the SLO. Always 0 in a closed loop, where requests have no times of their own.
  Time cap_wait;
  /// How often the router has sent it again, after a replica lost it.
  std::uint32_t retries = 0;
  /// Lower goes first, as in vLLM.
  std::int32_t priority = 0;
  /// Its place among its conversation's requests, from 0.
  std::uint32_t turn = 0;
  /// An index into the traffic's classes.
  std::uint16_t traffic_class = 0;
  /// Its LoRA adapter, from 1; 0 for none. Each model has adapters of its own.
  std::uint16_t adapter = 0;
  /// The data-parallel rank that the router chose, if it chose one.
  std::optional<std::uint16_t> rank;
  /// An index into the topology's models; 0 is the topology's own.
  std::uint8_t model = 0;
  /// How often the client has sent it again, and whether it would once more.
  std::uint8_t client_retries = 0;
  bool has_retries_left = false;
  /// Whether it is left out of the statistics.
  bool is_warmup = false;
  /// From `sent_at` until the client sent this attempt.
  Time retry_wait;
  /// The replica that it was addressed to, if any. It is sent to no other, even after a loss.
  std::optional<LpId> replica;

  /// As the client knows it, who hears nothing of the router's retries. No run has 2^40 requests.
  AttemptId client_attempt_id() const { return id + (AttemptId{client_retries} << 56); }
  AttemptId attempt_id() const { return client_attempt_id() + (AttemptId{retries} << 40); }
  bool operator==(const Request&) const = default;
};

enum class Outcome : std::uint8_t {
  completed,
  no_tokens,
  exceeds_max_model_len,
  exceeds_kv_cache,
  replica_lost,
  exceeds_max_num_batched_tokens,
  /// Its client gave up, or hung up.
  timed_out,
  /// The router had too many requests outstanding.
  rejected,
};
constexpr std::size_t outcome_count = 8;

/// Whether a client that has retries left tries again. Otherwise the fault is the request's own.
constexpr bool is_worth_retrying(Outcome outcome) {
  return outcome == Outcome::timed_out || outcome == Outcome::rejected ||
         outcome == Outcome::replica_lost;
}

/// Where in the replicas a request's time to first token went. docs/results.md explains each part.
namespace ttft_part {
enum Index : std::uint8_t { front_end, queue, prefill, kv_transfer, decode_queue, count };
}  // namespace ttft_part

/// What has become of a request so far. As a message, from an engine to the results, it is the
/// one *ending* of the client's attempt, and arrives when the client sees the last token.
struct RequestProgress {
  Request request;
  Outcome outcome = Outcome::completed;
  /// From entering the scheduler's queue to first being scheduled.
  Time queue_time;
  Time first_token_at;
  std::int64_t cached_tokens = 0;
  std::int64_t preemptions = 0;
  std::array<Time, ttft_part::count> ttft_parts{};
  /// Of one that was aborted: the tokens of its prompt that had been computed or found in the
  /// cache, and the output tokens that it had.
  std::int32_t prefilled_tokens = 0;
  std::int32_t generated_tokens = 0;

  bool operator==(const RequestProgress&) const = default;
};

/// To those who wait for requests to end: the clients, and a router that follows each request.
struct Reply {
  /// The client's, which for a first attempt is the request's id.
  AttemptId attempt = 0;
  Outcome outcome = Outcome::completed;
};

/// The client no longer waits for this attempt. It tells the results, and the router, which tells
/// the replica that has it. Whoever then holds the request frees it, and ends it as `timed_out`.
struct Abort {
  /// The client's, until the router puts its own in its place.
  AttemptId attempt = 0;
};

/// How far a request's answer has got. After a retry it counts from the start again.
struct TokenCount {
  std::uint64_t request_id = 0;
  std::int32_t output_tokens = 0;
  /// Of its prompt.
  std::int32_t cached_tokens = 0;
};

/// From a replica to the endpoint: the requests that have just gained tokens.
using Tokens = std::vector<TokenCount>;

/// From the router to the endpoint: a replica begins or ceases to take requests.
struct Readiness {
  LpId replica = 0;
  bool is_ready = false;
};

/// From a prefill replica, through the router, to a decode replica.
struct Handoff {
  /// What has become of the request so far.
  RequestProgress so_far;
  /// It holds the prompt's KV.
  LpId prefill_replica = 0;
};

/// Between a decode replica and the prefill replica that holds a request's KV.
struct Transfer {
  enum class Phase : std::uint8_t {
    /// The decode replica has blocks for it.
    asked,
    /// The last byte has left the prefill replica.
    sent,
    /// The prefill replica was lost, and its outage says what becomes of the request.
    lost_and_retry,
    lost_and_fail,
    /// The prefill replica may free its blocks.
    over,
  };

  Phase phase = Phase::asked;
  AttemptId attempt = 0;
  std::int64_t tokens = 0;
  /// Once sent: when the first byte reached the decode replica's link.
  Time started_at;
};

/// A step on its way through a pipeline: the work that is left for the later stages.
struct StageWork {
  /// In all layers of the model.
  Time in_layers;
  /// On the last stage alone.
  Time in_head;
  /// From each stage to the next.
  Time per_hop;
};

/// From an engine to a router that counts its load.
struct Departures {
  /// Requests that ended since the engine last said so.
  std::int64_t count = 0;
  /// Whether a prefill replica still keeps KV for some of them, and so cannot be stopped.
  bool holds_kv = false;
  /// The replica's load as it says this: its requests, and the share of its KV blocks in use.
  std::int64_t waiting = 0;
  std::int64_t running = 0;
  double kv_usage = 0;
  /// The data-parallel rank that those requests were sent to, if the router chose one.
  std::uint16_t rank = 0;
};

/// What becomes of the requests of a replica that is lost.
enum class AfterLoss : std::uint8_t { retry, fail };

/// Between a replica and the router.
enum class Notice : std::uint8_t {
  joined,
  /// The router answers with `released`, after which it sends that replica nothing more.
  leaving,
  released,
  /// The same, but the notice of an outage is on its way already, unless that has begun.
  released_before_outage,
  /// It was released, and is now done.
  drained,
  /// These begin an outage, and say what becomes of requests. The replica answers with `lost`.
  crash_and_retry,
  crash_and_fail,
  lost,
  /// The outage is over.
  repaired,
  /// It had been stopped for want of work, so its cache is gone.
  restarted,
  /// The answer to `drained` of a router that follows each request: no abort is still to come.
  dismissed,
};

/// Among the members of a user's own kind of LP, with whatever meaning they give it.
using PeerData = std::array<std::uint64_t, 4>;

namespace sdk {
struct RankOrder;
struct RankTurn;
}  // namespace sdk

/// From a real engine's replica to one of its ranks, and back.
using OrderRef = std::shared_ptr<const sdk::RankOrder>;
using TurnRef = std::shared_ptr<const sdk::RankTurn>;

using Payload =
    std::variant<Request, RequestProgress, Departures, Notice, PeerData, Reply, Handoff, Transfer,
                 StageWork, SampleRef, Slices, Abort, Tokens, Readiness, OrderRef, TurnRef>;

/// Null unless it brings a replica a request, as that itself or in a handoff.
inline const Request* request_in(const Payload& payload) {
  const auto* handoff = std::get_if<Handoff>(&payload);
  return handoff != nullptr ? &handoff->so_far.request : std::get_if<Request>(&payload);
}

struct Message {
  Stamp stamp;
  Urgency urgency = Urgency::essential;
  Payload payload;
};

}  // namespace orrery
