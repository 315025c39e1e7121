#pragma once

#include <string_view>

#include "clock/network.hpp"

namespace orrery {

/// The first three classes have one LP each, so these are both class and LP ids. Pools follow.
constexpr LpId traffic_lp = 0;
constexpr LpId router_lp = 1;
constexpr LpId results_lp = 2;
constexpr ClassId first_pool_class = 3;

/// The class of a pool's later stages has the pool's name and this.
constexpr std::string_view stages_suffix = ".stages";

/// Likewise the data-parallel ranks of a real engine.
constexpr std::string_view ranks_suffix = ".ranks";

namespace channel_kind {

/// From the traffic to the router, and from the router to a pool.
constexpr std::string_view request = "request";
/// From the router, in place of a replica with a `head_start` that rejects a request: its ending,
/// and its reply. By its name, it is handled before that replica's own of the same instant.
constexpr std::string_view denial = "denial";
/// From a pool to the results, and from a router that follows each request.
constexpr std::string_view ending = "ending";
/// From a pool to a router whose policy reads load, or that scales the pool.
constexpr std::string_view load = "load";
/// The same, for a policy that also reads what replicas report of their queues and KV.
constexpr std::string_view report = "report";
/// From a pool to a router that follows each request, and from both to clients that wait.
constexpr std::string_view reply = "reply";
/// From clients that give up on a request, to the results.
constexpr std::string_view abort = "abort";
/// To the endpoint: a pool's tokens, metrics and losses, and the router's word on who is ready. By
/// its name, it is handled before a reply of the same instant.
constexpr std::string_view output = "output";
/// From a pool that joins late or leaves, to the router.
constexpr std::string_view notice = "notice";
/// From a prefill pool to the router.
constexpr std::string_view handoff = "handoff";
/// Both ways between a prefill pool and a decode pool.
constexpr std::string_view transfer = "transfer";
/// To the router, from a pool that outages affect: each loss, and the requests to be tried again.
constexpr std::string_view retry = "retry";
/// From each stage of a pipeline to the next, and from the last to the first.
constexpr std::string_view stage = "stage";
/// Both ways between a real engine's replica and its ranks.
constexpr std::string_view rank = "rank";
/// From later stages to the results, for a timeline.
constexpr std::string_view slices = "slices";
/// Among the members of a user's own kind of LP.
constexpr std::string_view peer = "peer";

}  // namespace channel_kind

}  // namespace orrery
