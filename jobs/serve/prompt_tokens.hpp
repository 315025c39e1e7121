#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace orrery {

using TokenIds = std::vector<std::uint32_t>;

/// A model's own tokenizer, which several threads may call at once.
using Tokenizer = std::function<TokenIds(std::string_view text, bool adds_special_tokens)>;

/// Adds the tokens of UTF-8 text by the estimate of docs/serving.md, and stops once there are more
/// than `most`. Texts that begin alike get tokens that begin alike.
void estimate_tokens(std::string_view text, std::int64_t vocab_size, std::size_t most,
                     TokenIds& tokens);

/// Names each block of a prompt by a keyed hash of all tokens up to its end. Without the key,
/// nobody can test a guess at the prompt.
class BlockHasher {
 public:
  using Key = std::array<unsigned char, 16>;

  /// A random one.
  static Key make_key();
  explicit BlockHasher(const Key& key) : key_(key) {}

  /// The last block may be short. Prompts with different salts share no name. Names are below
  /// 2^53, so any reader of JSON keeps them whole.
  std::vector<std::uint64_t> hash(std::span<const std::uint32_t> tokens, std::size_t block_tokens,
                                  std::string_view salt) const;

 private:
  Key key_;
};

}  // namespace orrery
