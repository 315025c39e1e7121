#pragma once

#include <span>
#include <string_view>

namespace orrery {

struct ShippedFile {
  /// As in the source tree, such as `configs/models/qwen3-8b.yaml`.
  std::string_view path;
  std::string_view text;
};

/// The files of configs/, which scripts/embed-configs compiles into the library.
std::span<const ShippedFile> shipped_files();

}  // namespace orrery
