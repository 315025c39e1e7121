#include "base/line_reader.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <istream>
#include <limits>

namespace orrery {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 16;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// The first bytes of a kind of file that is often given by mistake.
struct Signature {
  std::string_view start;
  const char* cause;
  const char* remedy;
};

constexpr std::array<Signature, 5> signatures{{
    {"\xFF\xFE", "the file is UTF-16 text", "Save it as UTF-8."},
    {"\xFE\xFF", "the file is UTF-16 text", "Save it as UTF-8."},
    {"\x1F\x8B", "the file is compressed with gzip", "Unpack it with gunzip."},
    {"PK\x03\x04", "the file is a zip archive or a workbook", "Unpack it, or save it as CSV."},
    {"PAR1", "the file is Parquet", "Export it as CSV."},
}};

}  // namespace

LineReader::LineReader(std::istream& in, std::string file) : in_(&in), file_(std::move(file)) {
  read_block();
  for (const Signature& signature : signatures) {
    if (buffer_.starts_with(signature.start)) {
      throw InputError(where(1), signature.cause, signature.remedy);
    }
  }
  if (buffer_.find('\0') < 2) {
    throw InputError(where(1), "the file is binary, or UTF-16 text", "Save it as UTF-8 text.");
  }
  start_ = buffer_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
}

std::optional<std::string_view> LineReader::next() {
  if (after_carriage_return_ && (start_ < buffer_.size() || read_block()) &&
      buffer_[start_] == '\n') {
    ++start_;
  }
  std::size_t length = 0;
  do {
    // It stops at any zero byte too, such as the one that follows the buffer.
    const char* line = buffer_.c_str() + start_;
    for (length += std::strcspn(line + length, "\r\n");
         line[length] == '\0' && start_ + length < buffer_.size();) {
      length += 1 + std::strcspn(line + length + 1, "\r\n");
    }
    if (length > max_line_bytes) {
      throw InputError(where(number_ + 1), "the line is longer than 64 MiB",
                       "Check that this is the file that you meant.");
    }
  } while (start_ + length == buffer_.size() && read_block());
  if (start_ == buffer_.size()) {
    return std::nullopt;
  }
  const std::string_view line(buffer_.data() + start_, length);
  after_carriage_return_ = buffer_[start_ + length] == '\r';
  start_ = std::min(start_ + length + 1, buffer_.size());
  ++number_;
  return line;
}

Location LineReader::where(std::int64_t line) const {
  return {file_, line <= std::numeric_limits<int>::max() ? static_cast<int>(line) : 0};
}

bool LineReader::read_block() {
  buffer_.erase(0, start_);
  start_ = 0;
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + block_bytes);
  in_->read(buffer_.data() + kept, block_bytes);
  buffer_.resize(kept + in_->gcount());
  if (in_->bad()) {
    throw InputError(where(), "reading the file failed", "Check the disk, and try again.");
  }
  return buffer_.size() > kept;
}

}  // namespace orrery
