#pragma once

#include <algorithm>
#include <cctype>
#include <cstring>
#include <string>

namespace orrery {

/// The text as one word of a POSIX shell.
inline std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return c > 0 && c < 0x80 && (std::isalnum(c) != 0 || std::strchr("_./-", c) != nullptr);
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) {
    return text;
  }
  std::string word = "'";
  for (const char c : text) {
    word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  }
  return word + "'";
}

}  // namespace orrery
