#pragma once

#include <array>
#include <cstdint>
#include <variant>

#include "clock/protocol.hpp"
#include "lp/content.hpp"
#include "lp/telemetry.hpp"

namespace orrery {

/// Tells the attempts at one request apart, and those of different requests.
using AttemptId = std::uint64_t;

/// From the clients, through the router, to an engine.
struct Request {
  std::uint64_t id = 0;
  /// When the client sent it. Latencies count from here.
  Time sent_at;
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  /// The same for all turns of a conversation; 0 for a request that stands alone.
  std::uint64_t conversation = 0;
  Content content;
  /// How much later the client sent it, for want of a place under the cap on concurrency. It
  /// counts against the SLO. Always 0 in a closed loop, where requests have no times of their own.
  Time cap_wait;
  /// How often it has been sent again, after a replica lost it.
  std::uint32_t retries = 0;

  /// No run has 2^40 requests.
  AttemptId attempt_id() const { return id + (AttemptId{retries} << 40); }
  bool operator==(const Request&) const = default;
};

enum class Outcome : std::uint8_t {
  completed,
  no_tokens,
  exceeds_max_model_len,
  exceeds_kv_cache,
  replica_lost,
  exceeds_max_num_batched_tokens,
};
constexpr std::size_t outcome_count = 6;

/// Where in the replicas a request's time to first token went. docs/results.md explains each part.
namespace ttft_part {
enum Index : std::uint8_t { front_end, queue, prefill, kv_transfer, decode_queue, count };
}  // namespace ttft_part

/// What has become of a request so far. As a message, from an engine to the results, it is the
/// request's one *ending*, and arrives when the client sees the last token.
struct RequestProgress {
  Request request;
  Outcome outcome = Outcome::completed;
  /// From entering the scheduler's queue to first being scheduled.
  Time queue_time;
  Time first_token_at;
  std::int64_t cached_tokens = 0;
  std::int64_t preemptions = 0;
  std::array<Time, ttft_part::count> ttft_parts{};

  bool operator==(const RequestProgress&) const = default;
};

/// From an engine to clients that wait for their requests to end.
struct Reply {
  std::uint64_t request_id = 0;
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
};

/// Among the members of a user's own kind of LP, with whatever meaning they give it.
using PeerData = std::array<std::uint64_t, 4>;

using Payload = std::variant<Request, RequestProgress, Departures, Notice, PeerData, Reply, Handoff,
                             Transfer, StageWork, SampleRef, Slices>;

struct Message {
  Stamp stamp;
  Urgency urgency = Urgency::essential;
  Payload payload;
};

}  // namespace orrery
