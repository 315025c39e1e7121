#pragma once

#include <sys/types.h>

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace orrery {

/// A file that appears whole or not at all: it is written as a hidden draft, and renamed.
/// Every call throws InputError on failure.
class OutputFile {
 public:
  /// Who chose the path. A link, device or pipe is written through only if the user named it.
  enum class NamedBy { user, orrery };

  /// Makes the file's folders too, and clears the drafts that killed processes left there.
  explicit OutputFile(std::string path, NamedBy named_by = NamedBy::user);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Without `publish`, leaves what was at the path untouched.
  ~OutputFile();

  void write(std::string_view text);
  /// Finishes writing. Close every file of a set before publishing any.
  void close();
  void publish() { publish_as(path_); }
  /// `path` must be on the same file system.
  void publish_as(const std::string& path);
  /// For a file that was cut short, which replaces nothing: if `a.csv` is taken, it becomes
  /// `a.incomplete.csv`. Returns that other path, or "" if there was no need for one.
  std::string publish_incomplete();

 private:
  void open_draft();
  [[noreturn]] void fail() const;

  std::string path_;
  /// Empty when the path itself is written.
  std::string draft_path_;
  /// Holds a lock on the draft, which tells other processes that its writer is alive.
  int draft_ = -1;
  mode_t mode_ = 0;
  std::FILE* file_ = nullptr;
};

/// Writes a file whole. Throws InputError if that fails, or if it is one of the `inputs`.
void write_output(const std::string& path, std::string_view text,
                  const std::vector<std::string>& inputs = {});

/// Clears drafts that have no mark, as some file systems keep none and release 0.2 set none. They
/// are known by coming as a set: one for each of `names`, the last still empty, of a dead process.
void remove_dead_draft_sets(const std::string& folder, const std::vector<std::string>& names);

/// Whether anything has the name, even a link that leads nowhere.
bool is_name_taken(const std::string& path);

/// Whether both lead to one place, where there need be no file yet.
bool is_same_path(const std::string& first, const std::string& second);

/// Throws InputError if writing `output` would replace `input`.
void refuse_to_overwrite(const std::string& input, const std::string& output);

}  // namespace orrery
