#include "spec/registry.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "base/document.hpp"
#include "base/json.hpp"
#include "schema/wire.hpp"
#include "spec/document_wire.hpp"
#include "spec/engine/engine_presets.hpp"
#include "spec/machine/merge.hpp"
#include "spec/machine/validate.hpp"
#include "spec/model/gpu_shard.hpp"
#include "spec/model/hugging_face.hpp"
#include "spec/model/hugging_face_ids.hpp"
#include "spec/price_list.hpp"
#include "spec/shipped_files.hpp"

namespace orrery {
namespace {

constexpr std::size_t most_fragments = 256;

std::string_view noun_for(SpecKind kind) {
  return kind == SpecKind::machine ? "machine" : kind == SpecKind::model ? "model" : "engine";
}

std::string join_path(const std::string& folder, const std::string& path) {
  if (folder.empty() || path.starts_with('/')) {
    return path;
  }
  return folder + (folder.ends_with('/') ? "" : "/") + path;
}

std::string summary_of(const MachineSpec& machine) {
  const MachineSpec::Device& device = machine.device;
  return fmt::format("{:.1f} GiB, {:.2f} TB/s, {:.0f} TFLOP/s in BF16, {} GPUs a node{}",
                     static_cast<double>(device.memory.capacity_bytes) / 0x1p30,
                     device.memory.bandwidth_bytes_per_s / 1e12, device.compute.bf16_flops / 1e12,
                     device.count_per_node,
                     machine.domain_gpus() > device.count_per_node
                         ? fmt::format(", {} on one NVLink", machine.domain_gpus())
                         : "");
}

std::string summary_of(const ModelShape& model) {
  return fmt::format("{:.1f}B parameters, {} layers, context of {} tokens",
                     static_cast<double>(parameter_count(model)) / 1e9, model.layers,
                     model.max_context_tokens);
}

std::string summary_of(const EnginePresets& presets) {
  std::string text;
  for (const EnginePreset& preset : presets.releases) {
    text += (text.empty() ? "presets for " : ", ") + preset.release;
  }
  return text;
}

/// Throws InputError unless the document is valid.
std::string check_and_summarise(SpecKind kind, const Node& document) {
  if (kind == SpecKind::price_list) {
    return "prices of " + read_price_list(document).subject.model;
  }
  if (kind == SpecKind::machine) {
    return summary_of(read_machine_spec(document));
  }
  return kind == SpecKind::model ? summary_of(read_model_shape(document))
                                 : summary_of(read_engine_presets(document));
}

std::string digest_of(const Node& document) {
  const std::string text = to_json(document);
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// A file that cannot be read is one more refusal, so that the others are still examined.
template <class Read>
Fragment refusing_illegible(SpecRefusals& refusals, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    for (const Problem& problem : error.problems()) {
      refusals.push_back({SpecRule::shape, problem});
    }
    return {.is_legible = false};
  }
}

/// Reading a transfer sets its pins aside. If it is the whole machine, they must be put back.
void restore_pins(Fragment& machine) {
  for (const auto& [component, version] : machine.transfers.front().pins) {
    machine.values[fmt::format("{}.{}", pins_path, component)] = {find_machine_field(pins_path),
                                                                  component, version};
  }
}

std::string shipped_folder(SpecKind kind) {
  return fmt::format("configs/{}s", noun_for(kind));
}

/// The files that are compiled into the library.
class ShippedSpecFiles : public SpecFiles {
 public:
  bool exists(const std::string& path) const override {
    return std::ranges::count(shipped_files(), path, &ShippedFile::path) > 0 || is_folder(path);
  }
  bool is_folder(const std::string& path) const override { return !yaml_names(path).empty(); }
  /// Also has the names of the folders in `folder`, because a machine ships as a folder.
  std::vector<std::string> yaml_names(const std::string& folder) const override {
    const std::string prefix = folder + "/";
    std::set<std::string> names;
    for (const ShippedFile& file : shipped_files()) {
      if (file.path.starts_with(prefix)) {
        const std::string_view rest = file.path.substr(prefix.size());
        names.emplace(rest.substr(0, std::min(rest.find('/'), rest.rfind(".yaml"))));
      }
    }
    return {names.begin(), names.end()};
  }
  Node read(const std::string& path, const Location& named_at) const override {
    const auto files = shipped_files();
    const auto file = std::ranges::find(files, path, &ShippedFile::path);
    if (file == files.end()) {
      throw InputError(named_at, in_quotes(path) + " does not ship", "See 'orrery list'.");
    }
    return from_wire(Decoded<wire::Node>(file->frame).root());
  }
};

const ShippedSpecFiles shipped_spec_files;

struct SpecPath {
  const SpecFiles& files;
  std::string path;
};

Fragment read_folder(const SpecFiles& files, const std::string& path, const Node& reference,
                     SpecRefusals& refusals) {
  std::vector<Fragment> parts;
  for (const std::string& name : files.yaml_names(path)) {
    parts.push_back(refusing_illegible(refusals, [&] {
      return read_fragment(files.read(join_path(path, name + ".yaml"), reference.where()),
                           join_path(reference.text(), name + ".yaml"), refusals);
    }));
  }
  if (parts.empty()) {
    throw InputError(reference.where(), "the folder " + in_quotes(path) + " has no .yaml file",
                     "Give a folder of fragments, or the files themselves.");
  }
  // Among fragments that override, a machine's own measurements come last and win.
  std::ranges::stable_sort(parts, {}, [](const Fragment& part) { return part.transfers.empty(); });
  Fragment machine = merge_fragments(parts, refusals);
  machine.file = reference.text();
  // A fragment in a folder overrides only others in that folder, not those listed beside it.
  for (auto& [each, value] : machine.values) {
    value.overrides = false;
  }
  return machine;
}

/// A shipped name comes before a file of the same name.
SpecPath locate_spec(const SpecFiles& files, SpecKind kind, const Node& reference,
                     const std::string& base_folder) {
  const std::string& name = reference.text();
  if (name.empty()) {
    throw InputError(reference.where(), fmt::format("no {} is named", noun_for(kind)),
                     "Give one name from 'orrery list', or the path of one file.");
  }
  const std::vector<std::string> shipped = shipped_spec_files.yaml_names(shipped_folder(kind));
  if (std::ranges::count(shipped, name) > 0) {
    return {shipped_spec_files,
            join_path(shipped_folder(kind), kind == SpecKind::machine ? name : name + ".yaml")};
  }
  std::string path = join_path(base_folder, name);
  if (files.exists(path)) {
    return {files, path};
  }
  // The last part of a path is often close to a shipped name.
  const std::string typed = name.substr(name.rfind('/') + 1);
  // 'h100' is two letters from 'b200', but it means 'h100-sxm'.
  const auto longer = std::ranges::find_if(
      shipped, [&](const std::string& each) { return each.starts_with(typed + "-"); });
  std::string nearest = suggest(typed, longer != shipped.end() ? std::vector{*longer} : shipped);
  // A checkpoint's folder usually has the last part of its id, which also tells its format.
  for (const std::string& id :
       known_ids(shipped_spec_files.read("configs/hugging-face/ids.yaml", {}))) {
    if (kind == SpecKind::model && id.ends_with("/" + typed)) {
      nearest = "Did you mean " + in_quotes(id) + "?";
      break;
    }
  }
  throw InputError(reference.where(),
                   fmt::format("unknown {} {}: none ships by that name, and there is no file {}",
                               noun_for(kind), in_quotes(name), in_quotes(path)),
                   fmt::format("{} Or give the path of {}.", nearest,
                               kind == SpecKind::model ? "a config.json" : "a file of your own"));
}

Node read_model(const SpecFiles& files, std::string path, const Location& named_at) {
  if (files.is_folder(path)) {
    path = join_path(path, "config.json");
  }
  Node document = files.read(path, named_at);
  if (!is_hugging_face_config(document)) {
    return document;
  }
  // A checkpoint's folder has the plain name; a folder of many configs has NAME.hf_quant_config.
  const std::string stem = path.substr(0, path.rfind('.') + 1);
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  for (const std::string& prefix : {stem, folder}) {
    if (const std::string beside = prefix + "hf_quant_config.json";
        prefix.size() >= folder.size() && files.exists(beside)) {
      return shape_from_hugging_face(document, files.read(beside, named_at));
    }
  }
  return shape_from_hugging_face(document, {});
}

/// A shape that ships comes before the local cache, so that a result is the same on every host.
Node read_model_by_id(const SpecFiles& files, const Node& reference) {
  const std::string& id = reference.text();
  const Node known = shipped_spec_files.read("configs/hugging-face/ids.yaml", {});
  const auto shipped_shape = [](const std::string& name) {
    return shipped_spec_files.read(join_path(shipped_folder(SpecKind::model), name + ".yaml"), {});
  };
  if (Node shape = shape_of_known_id(known, id, shipped_shape); !shape.is_null()) {
    return shape;
  }
  if (const std::string folder = files.cached_checkpoint(id); !folder.empty()) {
    return read_model(files, folder, reference.where());
  }
  // So many ids ship that only a near one is worth naming.
  const std::string nearest = suggest(id, known_ids(known));
  throw InputError(
      reference.where(),
      fmt::format("unknown model {}: none ships by that id, it is not in the Hugging Face cache, "
                  "and there is no such file",
                  in_quotes(id)),
      fmt::format("Orrery opens no connection. Fetch the model's sizes with 'hf download {} "
                  "config.json hf_quant_config.json', or give the path of a config.json.{}",
                  id, nearest.ends_with('?') ? " " + nearest : ""));
}

}  // namespace

const EnginePresets& shipped_engine(const std::string& name) {
  // Each trial of a plan resolves its pools again, and these never change.
  static std::mutex mutex;
  static std::map<std::string, EnginePresets> engines;
  const std::scoped_lock lock(mutex);
  if (!engines.contains(name)) {
    const std::string path = join_path(shipped_folder(SpecKind::engine), name + ".yaml");
    engines.emplace(name, read_engine_presets(shipped_spec_files.read(path, {})));
  }
  return engines.at(name);
}

const Fragment* shipped_fragments(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, Fragment> machines;
  const std::scoped_lock lock(mutex);
  if (!machines.contains(name)) {
    const std::string path = join_path(shipped_folder(SpecKind::machine), name);
    if (name.empty() || !shipped_spec_files.is_folder(path)) {
      return nullptr;
    }
    SpecRefusals none;
    machines.emplace(name, read_folder(shipped_spec_files, path, name, none));
  }
  return &machines.at(name);
}

Node shipped_document(const std::string& path) {
  return shipped_spec_files.read(path, {});
}

LoadedSpec SpecRegistry::load(SpecKind kind, const Node& reference,
                              const std::string& base_folder) {
  const Node document = find(kind, reference, base_folder);
  if (kind != SpecKind::machine) {  // That was checked as it was put together.
    check_and_summarise(kind, document);
  }
  const std::string digest = digest_of(document);
  by_digest_.emplace(digest, document);
  return {digest, document};
}

const Node& SpecRegistry::fetch(const std::string& digest) const {
  const auto found = by_digest_.find(digest);
  if (found == by_digest_.end()) {
    throw InputError({}, "no spec has the digest " + in_quotes(digest), "Load the spec first.");
  }
  return found->second;
}

std::vector<ShippedSpec> SpecRegistry::list(SpecKind kind) const {
  std::vector<ShippedSpec> specs;
  for (const std::string& name : shipped_spec_files.yaml_names(shipped_folder(kind))) {
    specs.push_back({name, check_and_summarise(kind, find(kind, name, ""))});
  }
  return specs;
}

Node SpecRegistry::find(SpecKind kind, const Node& reference,
                        const std::string& base_folder) const {
  if (kind == SpecKind::machine) {
    return find_machine(reference, base_folder);
  }
  if (reference.is_map()) {
    return reference;
  }
  if (kind == SpecKind::price_list) {
    if (reference.text().empty()) {
      throw InputError(reference.where(), "price_list is not a path", "Give the path of one file.");
    }
    return user_files_->read(join_path(base_folder, reference.text()), reference.where());
  }
  if (kind == SpecKind::model && is_hugging_face_id(reference.text()) &&
      !user_files_->exists(join_path(base_folder, reference.text()))) {
    return read_model_by_id(*user_files_, reference);
  }
  const auto [files, path] = locate_spec(*user_files_, kind, reference, base_folder);
  return kind == SpecKind::model ? read_model(files, path, reference.where())
                                 : files.read(path, reference.where());
}

Node SpecRegistry::find_machine(const Node& reference, const std::string& base_folder) const {
  SpecRefusals refusals;
  std::vector<Fragment> parts = read_parts(reference, base_folder, refusals);
  // One document stays as it is, so that a spec that was inlined loads again with the same digest.
  Fragment machine =
      parts.size() == 1 ? std::move(parts.front()) : merge_fragments(parts, refusals);
  throw_if_any(as_problems(validate_machine(machine, {}, refusals).refusals));
  if (machine.method.starts_with(transfer_method_prefix)) {
    restore_pins(machine);
  }
  return to_document(machine);
}

Fragment SpecRegistry::gather(const Node& reference, const std::string& base_folder,
                              SpecRefusals& refusals) const {
  return merge_fragments(read_parts(reference, base_folder, refusals), refusals);
}

std::vector<Fragment> SpecRegistry::read_parts(const Node& reference,
                                               const std::string& base_folder,
                                               SpecRefusals& refusals) const {
  const std::vector<Node> items =
      reference.is_list() ? reference.children() : std::vector{reference};
  if (items.empty() || items.size() > most_fragments) {
    throw InputError(reference.where(),
                     fmt::format("a machine cannot have {} fragments", items.size()),
                     fmt::format("List from 1 to {} names, paths or maps.", most_fragments));
  }
  std::vector<Fragment> parts;
  parts.reserve(items.size());
  for (const Node& item : items) {
    parts.push_back(refusing_illegible(refusals, [&] {
      if (item.is_map()) {
        return read_fragment(item, fmt::format("inline fragment {}", parts.size() + 1), refusals);
      }
      const auto [files, path] = locate_spec(*user_files_, SpecKind::machine, item, base_folder);
      if (&files == &shipped_spec_files) {
        return *shipped_fragments(item.text());
      }
      return files.is_folder(path)
                 ? read_folder(files, path, item, refusals)
                 : read_fragment(files.read(path, item.where()), item.text(), refusals);
    }));
  }
  return parts;
}

}  // namespace orrery
