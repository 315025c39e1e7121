#pragma once

#include <cstdint>
#include <vector>

namespace orrery {

/// Names the tokens of a request from the end of the stretch before, up to `end_token`.
/// Two requests that have the same key at a position have the same tokens up to that position.
/// So a key always starts at the same position, and after the same keys.
struct Stretch {
  std::uint64_t key = 0;
  std::int64_t end_token = 0;

  /// The same tokens have other KV under each LoRA adapter.
  std::uint64_t key_under(std::uint16_t adapter) const {
    return key + adapter * std::uint64_t{0xd1b5'4a32'd192'ed03};
  }
  bool operator==(const Stretch&) const = default;
};

/// What a request's tokens are, as far as others can share them. Ends ascend, and may reach into
/// the output. Tokens past the last end are the request's alone.
using Content = std::vector<Stretch>;

}  // namespace orrery
