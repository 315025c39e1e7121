#pragma once

#include <cstdint>
#include <string_view>

#include "orrery/run.hpp"

namespace orrery::sdk {

struct Addresses {
  /// Of the whole cluster, such as `http://127.0.0.1:8000`.
  std::string url{};
  /// With `replica_ports`: each replica's name and URL.
  std::vector<std::pair<std::string, std::string>> replicas{};
};

/// A field that has no comment is the flag of `orrery serve` with that name.
struct ServeRequest {
  TopologyInput topology{};
  std::string host = "127.0.0.1";
  std::uint16_t port = 8000;
  bool replica_ports = false;
  std::optional<std::string> api_key{};
  double speed = 1;
  /// Gives the ids of a text's tokens. Several threads may call it at once. Without it, they are
  /// estimated.
  std::function<std::vector<std::uint32_t>(std::string_view text, bool add_special_tokens)>
      tokenizer{};
  std::optional<std::string> out{};
  std::optional<std::string> trace_out{};
  std::optional<std::string> control{};
  /// Called once, on another thread, when it begins to answer.
  std::function<void(const Addresses&)> on_ready{};
};

/// Serves a topology over HTTP until the job is cancelled. It then answers the requests that it
/// has, and returns a complete result.
RunResult serve(const ServeRequest& request, const JobOptions& options = {});

}  // namespace orrery::sdk
