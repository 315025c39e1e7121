#pragma once

#include <array>
#include <string>
#include <unordered_map>

#include "lp/traffic/trace/trace_rows.hpp"

namespace orrery {

/// Reads what a trace's rows say of their requests besides times and lengths, from CSV or JSON.
class LabelReader {
 public:
  /// `traits` must outlive it.
  LabelReader(TraceHints hints, TraceTraits& traits) : hints_(std::move(hints)), traits_(&traits) {}

  /// The names that its column may have: the user's, or the usual ones. None if it is not read.
  std::vector<std::string_view> columns_of(label::Index index) const;
  /// The label that a key of JSON holds, if any.
  std::optional<label::Index> label_in(std::string_view key) const;

  /// Puts a cell that is not empty into `demand`. If it is unsound, returns the remedy.
  std::optional<std::string> read(label::Index index, std::string_view column,
                                  std::string_view cell, int line, Demand& demand);

 private:
  std::optional<std::string> read_timeout(std::string_view column, std::string_view cell,
                                          Labels& labels) const;
  std::optional<std::string> read_name(label::Index index, std::string_view cell, int line,
                                       Demand& demand);

  TraceHints hints_;
  TraceTraits* traits_;
  /// From 1, in the order in which the file first has them.
  std::array<std::unordered_map<std::string, std::int64_t>, label::count> numbers_;
};

}  // namespace orrery
