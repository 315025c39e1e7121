#pragma once

#include <simdjson.h>

#include "base/line_reader.hpp"

namespace orrery {

/// The JSON values of a file, one after another, however they are spread over lines.
class JsonValues {
 public:
  JsonValues(std::istream& in, const std::string& file) : lines_(in, file) {}

  /// Valid until the next call. Throws InputError if the text is not JSON.
  std::optional<simdjson::dom::element> next();
  /// Where the last value began.
  Location where() const { return lines_.where(line_); }

 private:
  std::optional<simdjson::dom::element> next_in_window();
  void fill_window();
  void count_lines_to(std::size_t byte);
  [[noreturn]] void refuse(simdjson::error_code error) const;

  LineReader lines_;
  simdjson::dom::parser parser_;
  std::int64_t line_ = 0;

  // Once a line is not a value by itself, the rest is parsed many lines at a time.
  std::string window_;
  bool is_last_window_ = false;
  /// The byte of the window that `line_` is the line of.
  std::size_t counted_bytes_ = 0;
  simdjson::dom::document_stream stream_;
  std::optional<simdjson::dom::document_stream::iterator> place_;
};

/// Whether the line is a comment, or the fence of a block of Markdown.
bool is_remark(std::string_view line);

}  // namespace orrery
