#include "jobs/serve/prompt_tokens.hpp"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <xxhash.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace orrery {
namespace {

enum class ByteKind : std::uint8_t { letter, digit, blank, mark, beyond_ascii };

ByteKind kind_of_byte(char byte) {
  if (static_cast<unsigned char>(byte) >= 0x80) {
    return ByteKind::beyond_ascii;
  }
  if ((byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z')) {
    return ByteKind::letter;
  }
  if (byte >= '0' && byte <= '9') {
    return ByteKind::digit;
  }
  return byte <= ' ' ? ByteKind::blank : ByteKind::mark;
}

/// The bytes of the token that the text begins with.
std::size_t first_token_bytes(std::string_view text) {
  // By `ByteKind`. Three bytes are one Chinese character.
  constexpr std::array<std::size_t, 5> longest_run{10, 3, 8, 2, 3};
  const bool joins_space =
      text.size() > 1 && text[0] == ' ' && kind_of_byte(text[1]) != ByteKind::blank;
  const std::size_t start = joins_space ? 1 : 0;
  const ByteKind kind = kind_of_byte(text[start]);
  const std::size_t last = std::min(text.size(), start + longest_run[static_cast<int>(kind)]);
  std::size_t end = start + 1;
  while (end < last && kind_of_byte(text[end]) == kind) {
    ++end;
  }
  return end;
}

void require_crypto(bool has_worked) {
  if (!has_worked) {
    throw std::runtime_error("OpenSSL could not hash a prompt");
  }
}

}  // namespace

void estimate_tokens(std::string_view text, std::int64_t vocab_size, std::size_t most,
                     TokenIds& tokens) {
  while (!text.empty() && tokens.size() <= most) {
    const std::size_t bytes = first_token_bytes(text);
    tokens.push_back(static_cast<std::uint32_t>(XXH3_64bits(text.data(), bytes) % vocab_size));
    text.remove_prefix(bytes);
  }
}

BlockHasher::Key BlockHasher::make_key() {
  Key key{};
  require_crypto(RAND_bytes(key.data(), static_cast<int>(key.size())) == 1);
  return key;
}

std::vector<std::uint64_t> BlockHasher::hash(std::span<const std::uint32_t> tokens,
                                             std::size_t block_tokens,
                                             std::string_view salt) const {
  const std::unique_ptr<EVP_MAC, void (*)(EVP_MAC*)> siphash(
      EVP_MAC_fetch(nullptr, OSSL_MAC_NAME_SIPHASH, nullptr), EVP_MAC_free);
  require_crypto(siphash != nullptr);
  const std::unique_ptr<EVP_MAC_CTX, void (*)(EVP_MAC_CTX*)> mac(EVP_MAC_CTX_new(siphash.get()),
                                                                 EVP_MAC_CTX_free);
  std::array<std::uint64_t, 2> so_far{};
  const auto absorb = [&](std::span<const std::byte> bytes) {
    auto* const state = reinterpret_cast<unsigned char*>(so_far.data());
    std::size_t length = 0;
    require_crypto(mac && EVP_MAC_init(mac.get(), key_.data(), key_.size(), nullptr) == 1 &&
                   EVP_MAC_update(mac.get(), state, sizeof so_far) == 1 &&
                   EVP_MAC_update(mac.get(), reinterpret_cast<const unsigned char*>(bytes.data()),
                                  bytes.size()) == 1 &&
                   EVP_MAC_final(mac.get(), state, &length, sizeof so_far) == 1);
  };
  absorb(std::as_bytes(std::span(salt)));
  std::vector<std::uint64_t> names;
  for (std::size_t start = 0; start < tokens.size(); start += block_tokens) {
    absorb(std::as_bytes(tokens.subspan(start, std::min(block_tokens, tokens.size() - start))));
    names.push_back(so_far[0] >> 11);
  }
  return names;
}

}  // namespace orrery
