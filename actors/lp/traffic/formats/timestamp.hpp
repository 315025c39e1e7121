#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace orrery {

struct Timestamp {
  /// Since 1970, in UTC if the text gave a zone.
  std::int64_t ns = 0;
  bool has_zone = false;
};

/// Reads ISO 8601 dates and times from 1900 to 2100, such as `2023-11-16 18:15:46.68` or
/// `2023-11-16T19:15:46+01:00`.
class TimestampReader {
 public:
  std::optional<Timestamp> read(std::string_view text);

 private:
  // The date library reads from a stream, which costs more than simulating a request. So it is
  // asked only when the text around the seconds changes.
  std::string minute_text_;
  std::string zone_text_;
  std::optional<std::int64_t> minute_ns_;
};

}  // namespace orrery
