#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "cluster/cluster.hpp"

namespace orrery {

/// A user's text as a cell that neither breaks the row nor runs as a spreadsheet's formula.
std::string text_cell(std::string text);

/// Formats the rows of requests.csv and of a timeline. A row is valid until the next is asked for.
class CsvRows {
 public:
  static constexpr std::string_view requests_header =
      "id,arrival_s,replica,input_tokens,output_tokens,cached_tokens,queue_ms,ttft_ms,tpot_ms,"
      "e2el_ms,preemptions,outcome,class,conversation,turn,attempts\n";
  static constexpr std::string_view timeline_header = "lp,time_s,until_s,horizon_s,released,kind\n";

  explicit CsvRows(const Cluster& cluster) : cluster_(cluster) {}

  std::string_view row(const RequestRecord& record);
  std::string_view row(const Grant& grant);

 private:
  const std::string& name_cell(LpId lp);
  std::string_view end_row(std::string_view last_cell);
  void add_cell(std::int64_t value);
  /// Exact: the count of nanoseconds, with a decimal point put in.
  void add_cell(const std::optional<Time>& time, std::size_t decimals);

  const Cluster& cluster_;
  std::vector<std::string> name_cells_;
  std::vector<std::string> class_cells_;
  fmt::memory_buffer row_;
};

}  // namespace orrery
