#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/node.hpp"

namespace orrery {

struct EnginePresets;
struct Fragment;
struct SpecRefusal;

enum class SpecKind { machine, model, engine, price_list };

/// A valid document in Orrery's own format. The digest depends on its content alone.
struct LoadedSpec {
  std::string digest;
  Node document;
};

struct ShippedSpec {
  std::string name;
  std::string summary;
};

/// A tree of files that the registry may read: the user's, or those that ship.
class SpecFiles {
 public:
  virtual ~SpecFiles() = default;
  virtual bool exists(const std::string& path) const = 0;
  virtual bool is_folder(const std::string& path) const = 0;
  /// The names of the `.yaml` files in a folder, without that ending, sorted.
  virtual std::vector<std::string> yaml_names(const std::string& folder) const = 0;
  /// The folder in Hugging Face's cache that has this model's config.json, or else empty.
  virtual std::string cached_checkpoint(const std::string& /*id*/) const { return {}; }
  /// Throws InputError.
  virtual Node read(const std::string& path, const Location& named_at) const = 0;
};

/// The descriptor of an engine that a pool can name. Throws InputError for any other.
const EnginePresets& shipped_engine(const std::string& name);

/// The fragments of the machine that ships under this name, merged. Null if none does.
const Fragment* shipped_fragments(const std::string& name);

/// A file that ships, by its path in the source tree. Throws InputError for any other.
Node shipped_document(const std::string& path);

/// Finds, checks and keeps machine specs, model shapes, engine presets and price lists.
class SpecRegistry {
 public:
  explicit SpecRegistry(const SpecFiles& user_files) : user_files_(&user_files) {}

  /// `reference` is a shipped name, a path from `base_folder`, or the document itself. A model's
  /// path may also be a Hugging Face config.json or its folder, and its name an id. A machine may
  /// also be a folder or a list of fragments, which are merged. Throws InputError.
  LoadedSpec load(SpecKind kind, const Node& reference, const std::string& base_folder);
  /// Throws InputError if nothing with this digest was loaded.
  const Node& fetch(const std::string& digest) const;
  std::vector<ShippedSpec> list(SpecKind kind) const;
  /// A machine's fragments, read and merged. What is wrong with them goes to `refusals`.
  Fragment gather(const Node& reference, const std::string& base_folder,
                  std::vector<SpecRefusal>& refusals) const;

 private:
  Node find(SpecKind kind, const Node& reference, const std::string& base_folder) const;
  Node find_machine(const Node& reference, const std::string& base_folder) const;
  std::vector<Fragment> read_parts(const Node& reference, const std::string& base_folder,
                                   std::vector<SpecRefusal>& refusals) const;

  const SpecFiles* user_files_;
  std::map<std::string, Node> by_digest_;
};

}  // namespace orrery
