#pragma once

#include <cstdint>

namespace orrery {

/// What a layer needs to keep of a request's context.
enum class Retention : std::uint8_t {
  /// Every token.
  full,
  /// The last `window_tokens`.
  window,
  /// The tokens since the last multiple of `window_tokens`, as in Llama 4.
  chunked,
  /// No tokens, but a state of fixed size that sums them up.
  state,
};

}  // namespace orrery
