#include "lp/traffic/formats/hash_ids.hpp"

#include <xxhash.h>

#include <algorithm>
#include <array>

namespace orrery {

std::uint64_t stretch_key(std::uint64_t key_before, std::uint64_t position, std::uint64_t name) {
  const std::array words{key_before, position, name};
  return std::max<std::uint64_t>(XXH3_64bits(words.data(), sizeof words), 1);
}

Content content_of_blocks(std::span<const std::uint64_t> ids, std::int64_t block_tokens,
                          std::int64_t input_tokens, std::uint64_t scope) {
  Content content;
  std::uint64_t key = stretch_key(0, block_tokens, scope);
  std::int64_t end_token = 0;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (i == 0 || ids[i] != ids[i - 1] + 1) {
      key = stretch_key(key, i, ids[i]);
      content.push_back({key});
    }
    end_token = std::min(end_token + block_tokens, input_tokens);
    content.back().end_token = end_token;
  }
  return content;
}

}  // namespace orrery
