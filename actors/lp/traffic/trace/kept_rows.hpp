#pragma once

#include <cstdint>
#include <deque>

#include "lp/traffic/trace/trace_rows.hpp"

namespace orrery {

/// The rows of a trace, held in memory in the order of its file.
class KeptRows {
 public:
  void add(TraceRow&& row) {
    const Brief brief{row.time_ns, static_cast<std::int32_t>(row.demand.input_tokens),
                      static_cast<std::int32_t>(row.demand.output_tokens)};
    TraceRow plain;
    brief.fill(plain);
    if (whole_.empty() && plain == row) {
      briefs_.push_back(brief);
      bytes_ += sizeof brief;
    } else {
      bytes_ += sizeof row + row.demand.content.capacity() * sizeof(Stretch);
      whole_.push_back(std::move(row));
    }
  }

  std::size_t bytes() const { return bytes_; }
  /// Nothing past the last.
  std::optional<TraceRow> at(std::size_t index) const {
    std::optional<TraceRow> row;
    if (index < briefs_.size()) {
      briefs_[index].fill(row.emplace());
    } else if (index - briefs_.size() < whole_.size()) {
      row = whole_[index - briefs_.size()];
    }
    return row;
  }

 private:
  /// Most traces have only a time and two lengths, which take a seventh of a whole row's memory.
  struct Brief {
    std::int64_t time_ns = 0;
    std::int32_t input_tokens = 0;
    std::int32_t output_tokens = 0;

    void fill(TraceRow& row) const {
      row.time_ns = time_ns;
      row.demand.input_tokens = input_tokens;
      row.demand.output_tokens = output_tokens;
    }
  };

  /// The rows before the first that says more.
  std::deque<Brief> briefs_;
  std::deque<TraceRow> whole_;
  std::size_t bytes_ = 0;
};

}  // namespace orrery
