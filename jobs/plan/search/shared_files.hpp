#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/node.hpp"

namespace orrery {

/// The files that a plan's nodes copy from the first host, which are its traces.
class SharedFiles {
 public:
  SharedFiles() = default;
  explicit SharedFiles(const std::set<std::string>& traces);

  /// `files` lists their names on a node, and `traces` gives each trace's name by its path here.
  Node listing() const { return Node::map({{"files", names_}, {"traces", trace_names_}}); }
  /// The answer to `fetch`, which is empty at the end of the file. Throws InputError.
  std::string read_piece(const Node& request) const;

 private:
  void add(const std::string& path, const std::string& name);
  /// Adds the files whose names contain `kind`.
  void add_folder(const std::string& folder, const std::string& name, std::string_view kind);

  std::vector<std::string> paths_;
  Node names_ = Node::list();
  Node trace_names_ = Node::map();
};

}  // namespace orrery
