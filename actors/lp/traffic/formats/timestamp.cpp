#include "lp/traffic/formats/timestamp.hpp"

#include <date/date.h>

#include <algorithm>
#include <sstream>

#include "base/decimal.hpp"

namespace orrery {
namespace {

std::optional<std::int64_t> start_of_minute_ns(std::string minute, std::string_view zone) {
  std::ranges::replace(minute, '/', '-');
  std::ranges::replace_if(
      minute, [](char c) { return c == 'T' || c == 't'; }, ' ');
  take_one_of(zone, " ");
  const bool is_utc = zone.empty() || zone == "Z" || zone == "z" || zone == "UTC";
  if (!is_utc && !zone.starts_with('+') && !zone.starts_with('-')) {
    return std::nullopt;
  }
  // The library overflows on a negative offset that is not in the format, so it is given none.
  const std::string text = minute + " +" + std::string(is_utc ? "0000" : zone.substr(1));
  for (const char* const format : {"%F %R %z", "%F %R %Ez"}) {
    std::istringstream in(text);
    date::local_time<std::chrono::minutes> local;
    std::chrono::minutes offset{};
    if (!(in >> date::parse(format, local, offset)) || in.rdbuf()->in_avail() > 0) {
      continue;
    }
    const auto utc = zone.starts_with('-') ? local + offset : local - offset;
    if (utc >= date::local_days(date::year(1900) / 1 / 1) &&
        utc < date::local_days(date::year(2101) / 1 / 1)) {
      return std::chrono::nanoseconds(utc.time_since_epoch()).count();
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Timestamp> TimestampReader::read(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) {
    return std::nullopt;
  }
  std::string_view rest = text.substr(colon + 1);
  take_digits(rest);
  const std::string_view minute = text.substr(0, text.size() - rest.size());
  Decimal seconds{.whole = take_one_of(rest, ":") != 0 ? take_digits(rest) : "0"};
  if (take_one_of(rest, ".,") != 0) {
    seconds.fraction = take_digits(rest).substr(0, 9);
  }
  if (minute != minute_text_ || rest != zone_text_) {
    minute_text_ = minute;
    zone_text_ = rest;
    minute_ns_ = start_of_minute_ns(minute_text_, zone_text_);
  }
  const auto seconds_ns = seconds.scaled(9);
  if (!minute_ns_ || seconds.whole.empty() || !seconds_ns || *seconds_ns >= 60'000'000'000) {
    return std::nullopt;
  }
  return Timestamp{*minute_ns_ + *seconds_ns, !rest.empty()};
}

}  // namespace orrery
