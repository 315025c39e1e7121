#include "spec/engine/engine_presets.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdlib>

#include "base/schema_version.hpp"

namespace orrery {
namespace {

using Type = Key::Type;

constexpr auto file_keys = std::to_array<Key>({
    schema_version_key,
    {.name = "name", .type = Type::text, .help = "the engine's name", .required = true},
    {.name = "notes", .type = Type::text, .help = "where the figures come from"},
    {.name = "default_release",
     .type = Type::text,
     .help = "the release for a pool that names none",
     .required = true},
    {.name = "policy", .type = Type::text, .help = "the scheduling policy", .required = true},
    {.name = "releases", .help = "a list of presets", .required = true},
    {"decode_stages_match_prefill", Type::boolean, "whether KV moves only between like pipelines"},
    {.name = "pool_defaults", .help = "a list of defaults that follow from a pool's other keys"},
    {.name = "startup_rules", .help = "a list of what the engine refuses as it starts"},
});

constexpr auto preset_keys = std::to_array<Key>({
    {.name = "release", .type = Type::text, .help = "a version such as 0.19", .required = true},
    {.name = "defaults", .help = "a map of pool keys"},
    {.name = "large_gpus", .help = "a list of defaults by GPU size"},
    {.name = "reserves", .help = "the memory that the release sets aside"},
    {"budget_covers_seqs", Type::boolean,
     "whether every running request must fit the token budget"},
    {"graphs_cover_given_seqs", Type::boolean, "whether max_num_seqs sizes the decode graphs"},
    {"spares_memory_for_prefill_graphs", Type::boolean, "whether the default fraction does"},
    {.name = "scheduler_rules", .help = "how requests and their tokens pass through it"},
    {"ranks_share_default_budget", Type::boolean,
     "whether attention ranks divide the default budget"},
    {"block_holds_state", Type::boolean, "whether a block grows to hold a linear layer's state"},
    {.name = "kv_rules", .help = "how the release hands out its KV cache"},
    {.name = "worker_rules", .help = "how it places its workers, and what they capture"},
    {"api_server_per_rank", Type::boolean, "whether each data-parallel rank gets a front end"},
});

constexpr auto large_gpu_keys = std::to_array<Key>({
    {"min_capacity_bytes", Type::integer, "the least GPU memory", 0, 0x1p50, {}, true},
    {.name = "unless_named", .type = Type::text, .help = "part of a machine's name"},
    {.name = "defaults", .help = "a map of pool keys", .required = true},
});

constexpr auto reserve_keys = std::to_array<Key>({
    {"sampler_bytes_per_logit", Type::number, "the sampler's workspace", 0, 1024, {}, true},
    {"fixed_activations_bytes", Type::integer, "constant activations", 0, 0x1p50, {}, true},
    {"cuda_graphs_bytes", Type::integer, "what is deducted for graphs", 0, 0x1p50, {}, true},
    {"cuda_graphs_bytes_per_layer", Type::integer, "and for each layer", 0, 0x1p40, {}, true},
    {"activations_in_budget", Type::boolean, "whether the fraction covers them", 0, 0, {}, true},
    {"longest_request_must_fit", Type::boolean, "whether start-up checks it", 0, 0, {}, true},
    {"margin_bytes", Type::integer, "the least that stays free of the whole GPU", 0, 0x1p50},
    {"margin_share", Type::number, "the same, as a share of the activations", 0, 16},
    {"long_context_share_on_rocm", Type::positive, "what is then used of the fraction", 0, 1},
});

/// The other keys come from the model or the machine, or are off unless they are set.
bool needs_default(std::string_view key) {
  constexpr auto keys = std::to_array<std::string_view>(
      {"tensor_parallel_size", "dtype", "kv_cache_dtype", "max_num_seqs", "max_num_batched_tokens",
       "block_size", "enable_prefix_caching", "enable_chunked_prefill", "async_scheduling",
       "all2all_backend", "load_balance_method"});
  return std::ranges::count(keys, key) > 0;
}

Node with_changes(Node map, const Node* changes) {
  if (changes != nullptr && !changes->is_map()) {
    return *changes;
  }
  for (const Node& value : changes != nullptr ? changes->children() : std::span<const Node>()) {
    map.set(value.key(), value);
  }
  return map;
}

Node read_defaults(const Fields& parent, bool complete, Problems& problems) {
  Node defaults = Node::map();
  const Fields fields(
      with_changes(Node::map().locate(parent.where("defaults")), parent.node("defaults")),
      engine_keys(), parent.path_of("defaults"), problems);
  for (const Key& key : engine_keys()) {
    if (const Node* value = fields.node(key.name)) {
      defaults.set(key.name, *value);
    } else if (complete && !fields.has(key.name) && needs_default(key.name)) {
      fields.refuse(key.name, "is missing", "Add the release's default.");
    }
  }
  return defaults;
}

std::span<const Node> items_of(const Fields& fields, std::string_view key) {
  const Node* list = fields.node(key);
  if (list != nullptr && !list->is_list()) {
    fields.refuse(key, "is not a list", "Start each item with '- '.");
    return {};
  }
  return list != nullptr ? list->children() : std::span<const Node>();
}

EnginePreset read_preset(const Node& map, const EnginePreset* previous, Problems& problems) {
  const Fields fields(map, preset_keys, "releases", problems);
  EnginePreset preset = previous != nullptr ? *previous : EnginePreset{.defaults = Node::map()};
  preset.release = fields.text("release").value_or("");
  if (!preset.release.empty() && !release_number(preset.release)) {
    fields.refuse("release", "is not a version", "Write one such as 0.19.");
  }
  const Node changed = read_defaults(fields, previous == nullptr, problems);
  preset.defaults = with_changes(preset.defaults, &changed);
  for (const Node& item : items_of(fields, "large_gpus")) {
    const Fields gpu(item, large_gpu_keys, fields.path_of("large_gpus"), problems);
    preset.large_gpus.push_back({gpu.integer("min_capacity_bytes").value_or(0),
                                 gpu.text("unless_named"), read_defaults(gpu, false, problems)});
  }
  const Node inherited =
      previous != nullptr ? to_node(previous->reserves) : Node::map().locate(map.where());
  preset.reserves =
      read_engine_reserves(with_changes(inherited, fields.node("reserves")), problems);
  const auto changes = [&](std::string_view key) {
    return fields.has(key) ? *fields.node(key) : Node();
  };
  preset.kv_rules = read_kv_rules(changes("kv_rules"), problems, preset.kv_rules);
  preset.worker_rules = read_worker_rules(changes("worker_rules"), problems, preset.worker_rules);
  preset.scheduler_rules =
      read_scheduler_rules(changes("scheduler_rules"), problems, preset.scheduler_rules);
  for (const auto& [key, trait] :
       {std::pair("api_server_per_rank", &preset.has_api_server_per_rank),
        {"budget_covers_seqs", &preset.budget_covers_seqs},
        {"graphs_cover_given_seqs", &preset.graphs_cover_given_seqs},
        {"spares_memory_for_prefill_graphs", &preset.spares_memory_for_prefill_graphs},
        {"ranks_share_default_budget", &preset.ranks_share_default_budget},
        {"block_holds_state", &preset.block_holds_state}}) {
    *trait = fields.boolean(key).value_or(*trait);
  }
  return preset;
}

bool contains_in_any_case(std::string_view text, std::string_view part) {
  const auto same = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  return std::search(text.begin(), text.end(), part.begin(), part.end(), same) != text.end();
}

}  // namespace

Node EnginePreset::defaults_on(const MachineSpec& machine) const {
  Node values = defaults;
  for (const LargeGpu& gpu : large_gpus) {
    if (machine.device.memory.capacity_bytes >= gpu.min_capacity_bytes &&
        !(gpu.unless_named && contains_in_any_case(machine.name, *gpu.unless_named))) {
      values = with_changes(values, &gpu.defaults);
    }
  }
  return values;
}

const EnginePreset& EnginePresets::nearest(std::int64_t release, std::int64_t patch) const {
  const auto number = [](const EnginePreset& preset) {
    return release_number(preset.release).value_or(0);
  };
  auto found = std::ranges::min_element(
      releases, {}, [&](const EnginePreset& preset) { return std::abs(number(preset) - release); });
  for (auto next = std::next(found);
       next != releases.end() && number(*next) == number(*found) &&
       std::pair(number(*next), patch_number(next->release)) <= std::pair(release, patch);
       ++next) {
    found = next;
  }
  return *found;
}

EnginePresets read_engine_presets(const Node& document) {
  check_schema_version(document);
  Problems problems;
  const Fields fields(document, file_keys, "", problems);
  EnginePresets presets{fields.text("name").value_or(""),
                        fields.text("default_release").value_or(""),
                        fields.text("policy").value_or("")};
  for (const Node& item : items_of(fields, "releases")) {
    presets.releases.push_back(
        read_preset(item, presets.releases.empty() ? nullptr : &presets.releases.back(), problems));
  }
  if (!presets.default_release.empty() &&
      std::ranges::count(presets.releases, presets.default_release, &EnginePreset::release) != 1) {
    fields.refuse("default_release", "does not name one preset",
                  "List that release once under 'releases'.");
  }
  presets.decode_stages_match_prefill =
      fields.boolean("decode_stages_match_prefill").value_or(false);
  presets.document = document;
  throw_if_any(problems);
  return presets;
}

EngineReserves read_engine_reserves(const Node& map, Problems& problems) {
  const Fields fields(map, reserve_keys, "reserves", problems);
  return {fields.number("sampler_bytes_per_logit").value_or(0),
          fields.integer("fixed_activations_bytes").value_or(0),
          fields.integer("cuda_graphs_bytes").value_or(0),
          fields.integer("cuda_graphs_bytes_per_layer").value_or(0),
          fields.boolean("activations_in_budget").value_or(true),
          fields.boolean("longest_request_must_fit").value_or(true),
          fields.integer("margin_bytes").value_or(0),
          fields.number("margin_share").value_or(0),
          fields.number("long_context_share_on_rocm").value_or(1)};
}

Node to_node(const EngineReserves& reserves) {
  return Node::map({{"sampler_bytes_per_logit", reserves.sampler_bytes_per_logit},
                    {"fixed_activations_bytes", reserves.fixed_activations_bytes},
                    {"cuda_graphs_bytes", reserves.cuda_graphs_bytes},
                    {"cuda_graphs_bytes_per_layer", reserves.cuda_graphs_bytes_per_layer},
                    {"activations_in_budget", reserves.activations_in_budget},
                    {"longest_request_must_fit", reserves.longest_request_must_fit},
                    {"margin_bytes", reserves.margin_bytes},
                    {"margin_share", reserves.margin_share},
                    {"long_context_share_on_rocm", reserves.long_context_share_on_rocm}});
}

std::optional<std::int64_t> release_number(std::string_view version) {
  version.remove_prefix(version.starts_with('v') ? 1 : 0);
  const char* end = version.data() + version.size();
  std::uint16_t major = 0;
  std::uint16_t minor = 0;
  const auto [dot, error] = std::from_chars(version.data(), end, major);
  if (error != std::errc{} || dot == end || *dot != '.' ||
      std::from_chars(dot + 1, end, minor).ec != std::errc{}) {
    return std::nullopt;
  }
  return (std::int64_t{major} << 16) + minor;
}

std::int64_t patch_number(std::string_view version) {
  const std::size_t end_of_minor = version.find_first_not_of("0123456789", version.find('.') + 1);
  std::uint16_t patch = 0;
  if (end_of_minor != std::string_view::npos && version[end_of_minor] == '.') {
    std::from_chars(version.data() + end_of_minor + 1, version.data() + version.size(), patch);
  }
  return patch;
}

}  // namespace orrery
