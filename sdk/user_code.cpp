#include "sdk/user_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "lp/traffic/formats/hash_ids.hpp"

namespace orrery {

sdk::Request public_view(const Request& request, const RequestNames& names) {
  const auto name_at = [](const std::vector<std::string>& all, std::size_t index) {
    return index < all.size() ? all[index] : std::string();
  };
  sdk::Request view{.id = request.client_attempt_id(),
                    .sent_at = public_view(request.sent_at),
                    .input_tokens = request.input_tokens,
                    .output_tokens = request.output_tokens,
                    .conversation = request.conversation,
                    .turn = request.turn,
                    .priority = request.priority,
                    .traffic_class = name_at(names.classes, request.traffic_class),
                    .model = request.model > 0 ? name_at(names.models, request.model - 1U) : "",
                    .adapter = request.adapter};
  // The content also names the output, which nobody knows yet.
  for (const Stretch& stretch : request.content) {
    view.prompt.push_back({stretch.key, std::min(stretch.end_token, request.input_tokens)});
    if (stretch.end_token >= request.input_tokens) {
      break;
    }
  }
  return view;
}

sdk::Deployment public_view(const MachineSpec& machine, const ModelShape& model,
                            const EngineSettings& settings) {
  return {model.name,
          machine.name,
          settings.engine,
          settings.engine_version,
          settings.tensor_parallel_size,
          settings.dtype,
          settings.quantization,
          settings.kv_cache_dtype == "auto" ? settings.dtype : settings.kv_cache_dtype};
}

std::string signed_seconds(sdk::Time time) {
  return fmt::format("{:.9f} s", std::chrono::duration<double>(time).count());
}

Node node_of_values(const sdk::Values& values) {
  Node node = Node::map();
  for (const auto& [name, value] : values) {
    node.append(std::isfinite(value) ? Node(value) : Node(), name);
  }
  return node;
}

std::vector<std::uint64_t> sdk::Request::block_hashes(std::int64_t block_tokens) const {
  if (block_tokens <= 0) {
    throw std::invalid_argument("a block must have at least one token");
  }
  // A retry has the same prompt, and its id differs only in its high bits.
  constexpr std::uint64_t attempt_ids = std::uint64_t{1} << 40;
  auto cache = static_cast<std::uint64_t>(adapter);
  for (const unsigned char letter : model) {
    cache = stretch_key(cache, 0, letter);
  }
  const std::uint64_t own_key = stretch_key(0, 2, id % attempt_ids);
  std::vector<std::uint64_t> hashes;
  auto stretch = prompt.begin();
  for (std::int64_t end = block_tokens; end <= input_tokens; end += block_tokens) {
    while (stretch != prompt.end() && stretch->end_token < end) {
      ++stretch;
    }
    hashes.push_back(stretch_key(stretch != prompt.end() ? stretch->key : own_key,
                                 static_cast<std::uint64_t>(end), cache));
  }
  return hashes;
}

}  // namespace orrery
