#pragma once

#include <iosfwd>

#include "spec/machine/fragment.hpp"

namespace orrery {

/// What vLLM says of the machine as it starts.
struct StartupFacts {
  std::string file;
  std::optional<std::int64_t> width;
  /// The least of any rank.
  std::optional<std::int64_t> capacity_bytes;
  /// The most of any rank.
  std::optional<std::int64_t> reserve_bytes;
  std::string nccl_version;
};

/// Reads the log of one start-up. Throws InputError if it says nothing of memory.
StartupFacts read_startup_log(std::istream& in, const std::string& file);

struct Probed {
  std::string name;
  std::string date;
  std::optional<std::int64_t> cores;
  std::vector<StartupFacts> logs;
  /// Whether the fragment replaces what others give.
  bool overrides = false;
};

/// The fragment of what was probed. Throws InputError if the logs disagree.
Node probe_document(const Probed& probed);

}  // namespace orrery
