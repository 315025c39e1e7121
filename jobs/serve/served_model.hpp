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
  /// How many adapters it lists. If there are any, it takes others too.
  std::int64_t adapters = 0;

  std::string adapter_name(std::int64_t adapter) const {
    return names[0] + "-lora-" + std::to_string(adapter);
  }
};

}  // namespace orrery
