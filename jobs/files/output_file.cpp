#include "jobs/files/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <optional>
#include <utility>

#include "base/problem.hpp"

namespace orrery {

namespace {

namespace fs = std::filesystem;

std::optional<int> own_stream_at(const std::string& path) {
  struct stat named {};
  struct stat own {};
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (stat(path.c_str(), &named) == 0 && fstat(stream, &own) == 0 && named.st_dev == own.st_dev &&
        named.st_ino == own.st_ino) {
      return stream;
    }
  }
  return std::nullopt;
}

/// A draft is named `.NAME.PID`. So may a user's backup be, so a draft also has the sticky bit,
/// which means nothing else on a file.
constexpr mode_t draft_mark = S_ISVTX;

bool has_draft_name(const fs::path& path) {
  return path.filename().string().starts_with('.') && path.has_extension() &&
         path.extension().string().find_first_not_of("0123456789", 1) == std::string::npos;
}

/// The regular files in the folder that are named as drafts are.
std::vector<fs::path> possible_drafts_in(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (std::error_code gone;
        has_draft_name(*entry) && fs::is_regular_file(entry->symlink_status(gone))) {
      paths.push_back(*entry);
    }
  }
  return paths;
}

void remove_unless_locked(const fs::path& path) {
  if (const int draft = open(path.c_str(), O_RDONLY | O_CLOEXEC); draft >= 0) {
    if (flock(draft, LOCK_SH | LOCK_NB) == 0) {
      unlink(path.c_str());
    }
    ::close(draft);
  }
}

void remove_dead_drafts(const fs::path& folder) {
  for (const fs::path& path : possible_drafts_in(folder)) {
    if (struct stat status{};
        lstat(path.c_str(), &status) == 0 && (status.st_mode & draft_mark) != 0) {
      remove_unless_locked(path);
    }
  }
}

}  // namespace

OutputFile::OutputFile(std::string path, NamedBy named_by) : path_(std::move(path)) {
  // Whatever goes wrong here makes the opening fail, which says why.
  std::error_code ignored;
  fs::create_directories(fs::path(path_).parent_path(), ignored);
  const bool is_users = named_by != NamedBy::orrery;
  if (const std::optional<int> stream = is_users ? own_stream_at(path_) : std::nullopt) {
    // Replacing the file behind /dev/stdout would lose what else is printed there.
    file_ = fdopen(dup(*stream), "w");
  } else if (is_users && fs::is_regular_file(path_, ignored)) {
    path_ = fs::canonical(path_, ignored);  // A link stays a link.
    open_draft();
  } else if (!is_users || (fs::path(path_).has_filename() && !fs::exists(path_, ignored))) {
    open_draft();
  } else {
    file_ = std::fopen(path_.c_str(), "we");
  }
  if (file_ == nullptr) {
    fail();
  }
}

void OutputFile::open_draft() {
  const fs::path target(path_);
  remove_dead_drafts(target.has_parent_path() ? target.parent_path() : ".");
  // What replaces a private file stays private.
  struct stat status {};
  const bool replaces = lstat(path_.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  for (std::int64_t number = getpid(); draft_ < 0; ++number) {
    draft_path_ = target.parent_path() / fmt::format(".{}.{}", target.filename().string(), number);
    draft_ = open(draft_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                  replaces ? S_IRUSR | S_IWUSR : DEFFILEMODE);
    if (draft_ < 0 && errno != EEXIST) {
      fail();
    }
  }
  if (!replaces) {
    fstat(draft_, &status);
  }
  mode_ = status.st_mode & ACCESSPERMS;
  // Where there are no locks it stays unmarked, or it would pass for a dead one.
  if (flock(draft_, LOCK_EX) == 0) {
    fchmod(draft_, mode_ | S_IRUSR | draft_mark);
  }
  file_ = fdopen(fcntl(draft_, F_DUPFD_CLOEXEC, 0), "w");
}

OutputFile::~OutputFile() {
  if (file_ != nullptr) {
    std::fclose(file_);
  }
  if (!draft_path_.empty()) {
    std::remove(draft_path_.c_str());
  }
  if (draft_ >= 0) {
    ::close(draft_);
  }
}

void OutputFile::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_) != text.size()) {
    fail();
  }
}

void OutputFile::close() {
  if (file_ != nullptr && std::fclose(std::exchange(file_, nullptr)) != 0) {
    fail();
  }
}

void OutputFile::publish_as(const std::string& path) {
  close();
  if (draft_path_.empty()) {
    return;
  }
  if (std::rename(draft_path_.c_str(), path.c_str()) != 0) {
    fail();
  }
  draft_path_.clear();
  fchmod(draft_, mode_);
}

std::string OutputFile::publish_incomplete() {
  const fs::path asked(path_);
  std::string path = path_;
  for (int number = 1; !draft_path_.empty() && is_name_taken(path); ++number) {
    path = fs::path(asked).replace_extension(
        fmt::format("incomplete{}{}", number == 1 ? "" : fmt::format("-{}", number),
                    asked.extension().string()));
  }
  publish_as(path);
  return path == path_ ? "" : path;
}

void OutputFile::fail() const {
  throw InputError({path_}, std::string("cannot be written: ") + std::strerror(errno),
                   "Choose a folder that you may write to, and that has room.");
}

void write_output(const std::string& path, std::string_view text,
                  const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    refuse_to_overwrite(input, path);
  }
  OutputFile file(path);
  file.write(text);
  file.publish();
}

void remove_dead_draft_sets(const std::string& folder, const std::vector<std::string>& names) {
  const std::vector<fs::path> found = possible_drafts_in(folder);
  for (const fs::path& last : found) {
    const std::string suffix = last.extension();
    const auto draft_of = [&](const std::string& name) {
      return last.parent_path() / fmt::format(".{}{}", name, suffix);
    };
    const auto is_there = [&](const std::string& name) {
      return std::ranges::count(found, draft_of(name)) > 0;
    };
    std::error_code gone;
    if (last == draft_of(names.back()) && fs::is_empty(last, gone) &&
        std::ranges::all_of(names, is_there) && !fs::exists("/proc/" + suffix.substr(1), gone)) {
      for (const std::string& name : names) {
        remove_unless_locked(draft_of(name));
      }
    }
  }
}

bool is_name_taken(const std::string& path) {
  std::error_code missing;
  return fs::exists(fs::symlink_status(path, missing));
}

bool is_same_path(const std::string& first, const std::string& second) {
  std::error_code ignored;
  const fs::path place = fs::weakly_canonical(fs::absolute(first, ignored), ignored);
  return !place.empty() && place == fs::weakly_canonical(fs::absolute(second, ignored), ignored);
}

void refuse_to_overwrite(const std::string& input, const std::string& output) {
  std::error_code one_is_missing;
  if (fs::equivalent(input, output, one_is_missing)) {
    throw InputError({output}, "is an input of this command, and would be overwritten",
                     "Write the output somewhere else.");
  }
}

}  // namespace orrery
