#include "base/decimal.hpp"

#include <algorithm>
#include <charconv>

namespace orrery {
namespace {

constexpr std::int64_t scaled_limit = std::int64_t{1} << 62;
constexpr std::size_t most_exponent_digits = 3;

/// The digit at `place`, counted from the first; zeros surround the written ones.
int digit_at(const Decimal& number, std::int64_t place) {
  const std::int64_t in_fraction = place - std::ssize(number.whole);
  if (place < 0 || in_fraction >= std::ssize(number.fraction)) {
    return 0;
  }
  return (in_fraction < 0 ? number.whole[place] : number.fraction[in_fraction]) - '0';
}

}  // namespace

bool Decimal::looks_grouped() const {
  return fraction.size() == 3 && !whole.empty() && whole.size() <= 3 && whole[0] != '0' &&
         !exponent;
}

bool Decimal::is_whole() const {
  const std::int64_t end = std::ssize(whole) + std::ssize(fraction);
  for (std::int64_t place = std::ssize(whole) + exponent.value_or(0); place < end; ++place) {
    if (digit_at(*this, place) != 0) {
      return false;
    }
  }
  return true;
}

std::optional<std::int64_t> Decimal::scaled(int decimals) const {
  const std::int64_t end = std::ssize(whole) + exponent.value_or(0) + decimals;
  std::int64_t size = 0;
  std::size_t places_left = std::max<std::int64_t>(end, 0);
  const auto append = [&](std::string_view digits) {
    for (const char digit : digits.substr(0, places_left)) {
      if (size > scaled_limit / 10) {
        return;
      }
      size = size * 10 + (digit - '0');
      --places_left;
    }
  };
  append(whole);
  append(fraction);
  for (; places_left > 0; --places_left) {
    if (size > scaled_limit / 10) {
      return std::nullopt;
    }
    size *= 10;
  }
  size += digit_at(*this, end) >= 5 ? 1 : 0;
  return size < scaled_limit ? std::optional(negative ? -size : size) : std::nullopt;
}

std::optional<Decimal> parse_decimal(std::string_view text) {
  Decimal number;
  number.negative = take_one_of(text, "+-") == '-';
  number.whole = take_digits(text);
  number.mark = take_one_of(text, ".,");
  number.fraction = take_digits(text);
  if (take_one_of(text, "eE") != 0) {
    const bool negative = take_one_of(text, "+-") == '-';
    const std::string_view digits = take_digits(text);
    if (digits.empty() || digits.size() > most_exponent_digits) {
      return std::nullopt;
    }
    int size = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), size);
    number.exponent = negative ? -size : size;
  }
  const bool has_digits = !number.whole.empty() || !number.fraction.empty();
  return has_digits && text.empty() ? std::optional(number) : std::nullopt;
}

}  // namespace orrery
