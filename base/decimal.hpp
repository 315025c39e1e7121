#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace orrery {

/// A number as it was written in decimal, so that it can be scaled without binary rounding.
struct Decimal {
  bool negative = false;
  /// The digits before and after the decimal mark. They point into the parsed text.
  std::string_view whole;
  std::string_view fraction;
  /// '.' or ',', or 0 if there is none.
  char mark = 0;
  std::optional<int> exponent;

  /// Whether the mark could as well group thousands, as in `1,234`.
  bool looks_grouped() const;
  bool is_whole() const;
  /// The number times 10^`decimals`, rounded half away from zero, if that is below 2^62 in size.
  std::optional<std::int64_t> scaled(int decimals) const;
};

/// Reads `12`, `-0.5`, `0,5` or `1.2E+03`.
std::optional<Decimal> parse_decimal(std::string_view text);

/// Removes the digits at the start of `text`, and returns them.
inline std::string_view take_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') {
    ++count;
  }
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

/// Removes the first character of `text` if it is one of `choices`, and returns it, or else 0.
inline char take_one_of(std::string_view& text, std::string_view choices) {
  for (const char choice : choices) {
    if (text.starts_with(choice)) {
      text.remove_prefix(1);
      return choice;
    }
  }
  return 0;
}

}  // namespace orrery
