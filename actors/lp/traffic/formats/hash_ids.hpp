#pragma once

#include <cstdint>
#include <span>

#include "lp/content.hpp"

namespace orrery {

/// The key, never 0, of what is called `name` at `position`, after the stretch `key_before`.
std::uint64_t stretch_key(std::uint64_t key_before, std::uint64_t position, std::uint64_t name);

/// The content of a prompt whose blocks have these ids. Two prompts of one `scope` share a block
/// only if they have the same ids up to it. Ids that count up by one make a single stretch.
Content content_of_blocks(std::span<const std::uint64_t> ids, std::int64_t block_tokens,
                          std::int64_t input_tokens, std::uint64_t scope);

}  // namespace orrery
