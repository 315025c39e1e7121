#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "base/problem.hpp"

namespace orrery {

constexpr std::size_t max_line_bytes = std::size_t{64} << 20;

/// The lines of UTF-8 text, which end in LF, CRLF or CR. Unlike `std::getline`, it is bounded.
class LineReader {
 public:
  /// Skips a byte-order mark. Throws InputError for what is plainly not UTF-8 text.
  LineReader(std::istream& in, std::string file);

  /// The next line without its ending, valid until the next call. Throws InputError if too long.
  std::optional<std::string_view> next();
  /// Where the last line was.
  Location where() const { return where(number_); }
  Location where(std::int64_t line) const;
  std::int64_t number() const { return number_; }

 private:
  bool read_block();

  std::istream* in_;
  std::string file_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::int64_t number_ = 0;
  bool after_carriage_return_ = false;
};

}  // namespace orrery
