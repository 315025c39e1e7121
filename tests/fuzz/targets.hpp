#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace orrery::test {

struct FuzzSeed {
  std::string name;
  std::string bytes;
  /// Otherwise it must be refused.
  bool is_sound = true;
};

/// Some readers, and what is done with their results. scripts/fuzz feeds them random input, and
/// the tests feed them the seeds.
struct FuzzTarget {
  std::string name;
  /// Whether the input is taken. Anything that it throws is a fault.
  bool (*accepts)(const std::string& bytes);
  /// Seeds from elsewhere in the project.
  std::vector<FuzzSeed> (*own_seeds)() = nullptr;

  /// Those, and the files in tests/fuzz/cases/NAME. One that is named `bad-...` must be refused.
  std::vector<FuzzSeed> seeds() const;
};

std::span<const FuzzTarget> fuzz_targets();

/// A path, headers, an empty line and a body, for the endpoint.
bool accepts_request(const std::string& bytes);

/// The first byte chooses the decoder, and the rest is the frame.
bool accepts_frame(const std::string& bytes);
std::vector<FuzzSeed> frame_seeds();

}  // namespace orrery::test
