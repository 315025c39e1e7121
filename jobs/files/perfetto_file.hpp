#pragma once

#include <vector>

#include "clock/membership.hpp"
#include "jobs/files/output_file.hpp"
#include "lp/results/results_lp.hpp"

namespace orrery {

/// Streams steps, transfers and requests in the JSON trace format that Perfetto opens.
/// Each LP is a process there.
class PerfettoFile {
 public:
  PerfettoFile(const std::string& path, const MembershipBook& book);

  void add(const RequestRecord& record);
  void add(LpId lp, const Slices& slices);
  /// Returns the file, ready to publish.
  OutputFile& finish();

 private:
  /// Names the LP, the first time.
  void introduce(LpId lp);
  /// One of those that may overlap.
  void add_span(LpId lp, std::string_view name, std::uint64_t request_id, Time start, Time end,
                const std::string& arguments);

  const MembershipBook& book_;
  OutputFile file_;
  std::vector<bool> is_introduced_;
};

}  // namespace orrery
