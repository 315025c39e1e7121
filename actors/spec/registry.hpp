#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/node.hpp"

namespace orrery {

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

/// The files that the registry may read.
class SpecFiles {
 public:
  virtual ~SpecFiles() = default;
  virtual bool exists(const std::string& path) const = 0;
  virtual bool is_folder(const std::string& path) const = 0;
  /// The names of the `.yaml` files in a folder, without that ending, sorted.
  virtual std::vector<std::string> yaml_names(const std::string& folder) const = 0;
  /// The names of the folders in a folder, sorted.
  virtual std::vector<std::string> folder_names(const std::string& folder) const = 0;
  /// Throws InputError.
  virtual Node read(const std::string& path, const Location& named_at) const = 0;
};

/// Finds, checks and keeps machine specs, model shapes, engine presets and price lists.
class SpecRegistry {
 public:
  SpecRegistry(const SpecFiles& files, std::string configs_folder);

  /// `reference` is a shipped name, a path from `base_folder`, or the document itself. A model's
  /// path may also be a Hugging Face config.json or its folder. A machine may also be a folder or a
  /// list of fragments, which are merged. Throws InputError.
  LoadedSpec load(SpecKind kind, const Node& reference, const std::string& base_folder);
  /// Throws InputError if nothing with this digest was loaded.
  const Node& fetch(const std::string& digest) const;
  std::vector<ShippedSpec> list(SpecKind kind) const;
  /// A machine's fragments, read and merged. What is wrong with them goes to `refusals`.
  Fragment gather(const Node& reference, const std::string& base_folder,
                  std::vector<SpecRefusal>& refusals) const;

 private:
  std::vector<std::string> shipped_names(SpecKind kind) const;
  std::string path_of(SpecKind kind, const Node& reference, const std::string& base_folder) const;
  Node find_machine(const Node& reference, const std::string& base_folder) const;
  std::vector<Fragment> read_parts(const Node& reference, const std::string& base_folder,
                                   std::vector<SpecRefusal>& refusals) const;
  Fragment read_folder(const std::string& path, const Node& reference,
                       std::vector<SpecRefusal>& refusals) const;
  std::string folder_of(SpecKind kind) const;
  Node find(SpecKind kind, const Node& reference, const std::string& base_folder) const;
  Node read_model(std::string path, const Location& named_at) const;

  const SpecFiles* files_;
  std::string configs_folder_;
  std::map<std::string, Node> by_digest_;
};

}  // namespace orrery
