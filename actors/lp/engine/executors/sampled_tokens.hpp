#pragma once

#include <algorithm>

#include "lp/engine/ranks.hpp"

namespace orrery {

inline TokenCount token_count(const Sequence& sequence, std::int64_t output_tokens) {
  return {sequence.request().id, static_cast<std::int32_t>(output_tokens),
          static_cast<std::int32_t>(sequence.progress.cached_tokens)};
}

/// The requests that get tokens in the step that was composed last.
inline Tokens sampled_tokens(const Ranks& ranks) {
  std::vector<SequenceRef> sampled;
  for (const auto& scheduler : ranks) {
    scheduler->running();  // That brings their counts up to date.
    scheduler->list_sampled(sampled);
  }
  Tokens tokens;
  tokens.reserve(sampled.size());
  for (const auto sequence : sampled) {
    const Request& request = sequence->request();
    tokens.push_back(
        token_count(*sequence, std::min<std::int64_t>(sequence->known_tokens - request.input_tokens,
                                                      request.output_tokens)));
  }
  return tokens;
}

}  // namespace orrery
