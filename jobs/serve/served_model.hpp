#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace orrery {

struct ServedModel {
  /// Clients may use any. The first is the one that they are told, and that a trace has.
  std::vector<std::string> names;
  /// As in a `Request`.
  std::uint8_t number = 0;
  std::int64_t vocab_size = 0;
  /// The longest that any of its pools takes.
  std::int64_t max_model_len = 0;
  /// Its adapters are numbered from 1, and only the first few are listed.
  std::int64_t listed_adapters = 0;
  std::int64_t adapters = 0;

  std::string adapter_name(std::int64_t adapter) const {
    return names[0] + "-lora-" + std::to_string(adapter);
  }
};

}  // namespace orrery
