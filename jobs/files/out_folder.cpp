#include "jobs/files/out_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace orrery {
namespace {

namespace fs = std::filesystem;

/// `NAME`, then `NAME-2` and so on.
std::string numbered_subfolder(const std::string& folder, std::string_view name, int number) {
  return fs::path(folder) / (number == 1 ? std::string(name) : fmt::format("{}-{}", name, number));
}

/// A link may lead anywhere.
bool is_real_folder(const std::string& path) {
  std::error_code missing;
  return fs::is_directory(fs::symlink_status(path, missing));
}

}  // namespace

OutFolder::OutFolder(std::string folder, ResultKind kind, std::vector<std::string> in_use,
                     bool has_trace)
    : folder_(std::move(folder)),
      kind_(kind),
      names_(file_names_of(kind)),
      in_use_(std::move(in_use)) {
  if (has_trace) {
    names_.emplace_back(result_file::trace);
  }
  if (folder_.empty()) {
    throw InputError({"--out"}, "is empty", "Name a folder, such as --out results.");
  }
  const StoredResults there(folder_);
  if (const std::string name = obstacle_in(there); !name.empty()) {
    const std::string path = there.path_of(name);
    throw InputError({path},
                     is_in_use(path)
                         ? "is an input or another output of this command, and would be overwritten"
                         : "would be overwritten, and is not part of an earlier result",
                     "Move it, or give --out another folder.");
  }
  for (const ResultKind any : {ResultKind::run, ResultKind::plan}) {
    remove_dead_draft_sets(folder_, file_names_of(any));
  }
  for (const std::string& name : names_) {
    files_.try_emplace(name, there.path_of(name), OutputFile::NamedBy::orrery);
  }
}

bool OutFolder::is_in_use(const std::string& path) const {
  return std::ranges::any_of(in_use_,
                             [&](const std::string& used) { return is_same_path(used, path); });
}

bool OutFolder::may_take(const StoredResults& there, const std::string& name) const {
  const std::string path = there.path_of(name);
  // A resolved.yaml may be replayed into its own folder.
  return (name == result_file::resolved || !is_in_use(path)) &&
         (!is_name_taken(path) || there.owns(name));
}

std::string OutFolder::obstacle_in(const StoredResults& there) const {
  for (const std::string& name : names_) {
    const bool is_kept = is_editable(name) && there.holds_any() && !is_in_use(there.path_of(name));
    if (!is_kept && !may_take(there, name)) {
      return name;
    }
  }
  return "";
}

bool OutFolder::has_room(const std::string& folder) const {
  const StoredResults there(folder);
  // Only the folder that the user named may lose a complete result, and only to another.
  const bool may_replace_complete = is_complete_ && folder == folder_;
  return (folder == folder_ || !is_name_taken(folder) || is_real_folder(folder)) &&
         (may_replace_complete || !there.holds_complete()) && obstacle_in(there).empty();
}

const std::string& OutFolder::choose_destination(bool is_complete) {
  if (!destination_.empty()) {
    return destination_;
  }
  is_complete_ = is_complete;
  destination_ = folder_;
  for (int number = 1; !has_room(destination_); ++number) {
    destination_ = numbered_subfolder(folder_, is_complete ? "new" : "incomplete", number);
  }
  if (destination_ != folder_) {
    warnings_.push_back({{},
                         fmt::format("the result is in {}, so as not to replace what {} holds",
                                     destination_, folder_)});
  }
  std::error_code shows_on_publishing;
  fs::create_directory(destination_, shows_on_publishing);
  return destination_;
}

std::string OutFolder::publish_trace(bool is_complete) {
  std::string path = StoredResults(choose_destination(is_complete)).path_of(result_file::trace);
  file(result_file::trace).publish_as(path);
  return path;
}

Problems OutFolder::publish() {
  const std::vector<std::string> names = file_names_of(kind_);
  for (const std::string& name : names) {
    if (files_.contains(name)) {
      file(name).close();
    }
  }
  const StoredResults there(destination_);
  for (const std::string& name : names) {
    if (is_editable(name)) {
      publish_editable(there, name);
    } else {
      file(name).publish_as(there.path_of(name));
    }
  }
  for (int number = 1; is_complete_; ++number) {
    const std::string incomplete = numbered_subfolder(destination_, "incomplete", number);
    if (!is_name_taken(incomplete)) {
      break;
    }
    remove_incomplete_result(incomplete);
  }
  return warnings_;
}

void OutFolder::publish_editable(const StoredResults& there, const std::string& name) {
  const bool is_kept = !may_take(there, name);
  std::string written_as;
  for (const std::string& place : {name, name + result_file::beside_edited}) {
    if (!may_take(there, place)) {
      continue;
    }
    if (files_.contains(name) && written_as.empty()) {
      file(name).publish_as(there.path_of(place));
      written_as = place;
    } else {
      std::error_code absent;
      fs::remove(there.path_of(place), absent);
    }
  }
  if (is_kept) {
    warnings_.push_back({{there.path_of(name)},
                         "was edited or is your own, so it is kept, and is not this plan's",
                         written_as.empty() ? "" : "This plan's is " + written_as + "."});
  }
}

void OutFolder::remove_incomplete_result(const std::string& folder) const {
  const StoredResults there(folder);
  if (!is_real_folder(folder) || !there.holds(kind_) || there.holds_complete()) {
    return;
  }
  std::vector<std::string> names = file_names_of(kind_);
  if (there.holds(ResultKind::run) && there.holds(ResultKind::plan)) {
    std::erase(names, result_file::report);  // It may be the other's.
  }
  std::erase_if(names,
                [&](const std::string& name) { return !is_name_taken(there.path_of(name)); });
  std::error_code ignored;
  // The last was written last, so a newer file has been changed since.
  const auto written_at = fs::last_write_time(there.path_of(names.back()), ignored);
  if (std::ranges::all_of(names, [&](const std::string& name) {
        const std::string path = there.path_of(name);
        return there.owns(name) && !is_in_use(path) &&
               fs::last_write_time(path, ignored) <= written_at;
      })) {
    for (const std::string& name : names) {
      fs::remove(there.path_of(name), ignored);
    }
    fs::remove(folder, ignored);  // Only if that has emptied it.
  }
}

}  // namespace orrery
