#pragma once

#include <boost/container/vector.hpp>

#include <algorithm>
#include <cstring>
#include <span>

namespace orrery {

/// Unlike a `std::vector`, it can grow without first being filled with zeros.
using ByteBuffer = boost::container::vector<char>;

/// Makes room for that many more bytes, and returns where they go.
inline char* extend(ByteBuffer& buffer, std::size_t bytes) {
  const std::size_t size = buffer.size();
  if (size + bytes > buffer.capacity()) [[unlikely]] {
    buffer.reserve(std::max({size + bytes, 2 * size, std::size_t{256}}));
  }
  buffer.resize(size + bytes, boost::container::default_init);
  return buffer.data() + size;
}

inline void append(std::span<const char> bytes, ByteBuffer& buffer) {
  if (!bytes.empty()) {
    std::memcpy(extend(buffer, bytes.size()), bytes.data(), bytes.size());
  }
}

}  // namespace orrery
