#pragma once

#include <span>
#include <string_view>

namespace orrery {

struct ShippedFile {
  /// As in the source tree, such as `configs/models/qwen3-8b.yaml`.
  std::string_view path;
  /// The parsed document, as a Cap'n Proto frame.
  std::span<const char> frame;
};

/// The files of configs/, which the build compiles into the library.
std::span<const ShippedFile> shipped_files();

}  // namespace orrery
