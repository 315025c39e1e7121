#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/problem.hpp"
#include "jobs/files/output_file.hpp"
#include "jobs/files/stored_result.hpp"

namespace orrery {

/// The folder of `--out`: decides where a result goes, and what it may replace. The files are
/// opened before the work, so that a bad folder is refused at once.
class OutFolder {
 public:
  /// `in_use` are the command's inputs and its other outputs. Throws InputError if the result would
  /// replace one of those, or any other file that is not part of an earlier result.
  /// An endpoint's result also `has_trace`.
  OutFolder(std::string folder, ResultKind kind, std::vector<std::string> in_use,
            bool has_trace = false);

  OutputFile& file(const std::string& name) { return files_.at(name); }
  /// The result has no such file, so an earlier result's must not pass for it.
  void leave_out(const std::string& name) { files_.erase(name); }

  /// Once the work is over: makes and returns the folder that the result goes to. That is one
  /// inside this one if the result is incomplete and a complete one is here, or if a name has been
  /// taken meanwhile.
  const std::string& choose_destination(bool is_complete);
  /// Before the rest, which describe it. Returns its path.
  std::string publish_trace(bool is_complete);
  /// Returns warnings of whatever did not go where it was asked to.
  Problems publish();

 private:
  bool is_in_use(const std::string& path) const;
  /// Whether the name is free, or holds what Orrery wrote and the command does not need.
  bool may_take(const StoredResults& there, const std::string& name) const;
  /// The first of the result's names that keeps it out of that folder, or "".
  std::string obstacle_in(const StoredResults& there) const;
  bool has_room(const std::string& folder) const;
  void publish_editable(const StoredResults& there, const std::string& name);
  void remove_incomplete_result(const std::string& folder) const;

  std::string folder_;
  ResultKind kind_;
  std::vector<std::string> names_;
  std::vector<std::string> in_use_;
  std::map<std::string, OutputFile> files_;
  bool is_complete_ = false;
  std::string destination_;
  Problems warnings_;
};

}  // namespace orrery
