#include "lp/traffic/formats/json_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace orrery {

bool is_remark(std::string_view line) {
  return line.starts_with('#') || line.starts_with("//") || line.starts_with("```");
}

std::optional<simdjson::dom::element> JsonValues::next() {
  if (place_) {
    ++*place_;
    return next_in_window();
  }
  auto line = lines_.next();
  while (line && line->find_first_not_of(" \t") == std::string_view::npos) {
    line = lines_.next();
  }
  if (!line) {
    return std::nullopt;
  }
  line_ = lines_.number();
  if (simdjson::dom::element value;
      parser_.parse(line->data(), line->size()).get(value) == simdjson::SUCCESS) {
    return value;
  }
  window_ = *line;
  fill_window();
  return next_in_window();
}

std::optional<simdjson::dom::element> JsonValues::next_in_window() {
  while (!(*place_ != stream_.end())) {
    count_lines_to(window_.size() - std::min(stream_.truncated_bytes(), window_.size()));
    if (is_last_window_ && counted_bytes_ == window_.size()) {
      place_.reset();
      return std::nullopt;
    }
    if (is_last_window_) {
      refuse(simdjson::CAPACITY);
    }
    window_.erase(0, std::exchange(counted_bytes_, 0));
    fill_window();
  }
  simdjson::dom::element value;
  const simdjson::error_code error = (**place_).get(value);
  count_lines_to(place_->current_index());
  if (error != simdjson::SUCCESS) {
    refuse(error);
  }
  return value;
}

void JsonValues::fill_window() {
  while (!is_last_window_ && window_.size() <= max_line_bytes) {
    const auto line = lines_.next();
    is_last_window_ = !line;
    if (line) {
      window_.append("\n").append(*line);
    }
  }
  window_.reserve(window_.size() + simdjson::SIMDJSON_PADDING);
  if (const auto error =
          parser_.parse_many(window_.data(), window_.size(), window_.size()).get(stream_)) {
    refuse(error);
  }
  place_ = stream_.begin();
  const bool has_value = *place_ != stream_.end();
  if (!has_value && window_.find_first_not_of(" \t\n") != std::string::npos) {
    refuse(simdjson::CAPACITY);
  }
}

void JsonValues::count_lines_to(std::size_t byte) {
  byte = std::clamp(byte, counted_bytes_, window_.size());
  line_ += std::count(window_.data() + counted_bytes_, window_.data() + byte, '\n');
  counted_bytes_ = byte;
}

void JsonValues::refuse(simdjson::error_code error) const {
  const std::string_view rest = std::string_view(window_).substr(counted_bytes_);
  if (is_remark(rest)) {
    throw InputError(where(), in_quotes(rest.substr(0, rest.find('\n'))) + " is not JSON",
                     "Remove it: JSON has no comments.");
  }
  if (error == simdjson::CAPACITY && !is_last_window_) {
    throw InputError(where(), "the JSON that begins here is not closed within 64 MiB",
                     "Complete it. If it is a long list, unpack it with `jq -c '.[]'`.");
  }
  if (error == simdjson::CAPACITY) {
    throw InputError(where(), "the JSON that begins here is not closed",
                     "Complete or remove it. If it is the last, the file may be truncated.");
  }
  throw InputError(
      where(),
      fmt::format("the JSON that begins here is not valid ({})", simdjson::error_message(error)),
      "Mend or remove it. Commas stand between objects only in a list, and no number is NaN or "
      "Infinity.");
}

}  // namespace orrery
