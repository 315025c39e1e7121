#include "cluster/control/control_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <iostream>

#include "base/document.hpp"

namespace orrery {
namespace {

/// Removes the control file if this process is killed. Its input is the ticket, and ends when this
/// process is gone. It compares the two first, because by then another run may have taken the name.
constexpr const char* sweeper_script =
    R"sh(trap '' HUP TERM; ticket=$(cat); [ -f "$0" ] && [ -n "$ticket" ] &&
         [ "$(head -c 65536 <"$0")" = "$ticket" ] && rm -f -- "$0")sh";

bool is_locked(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool locked = file >= 0 && flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(file);
  return locked;
}

const std::string& replaceable(const std::string& path) {
  struct stat existing {};
  Problems not_a_ticket;
  if (lstat(path.c_str(), &existing) == 0 &&
      (!S_ISREG(existing.st_mode) ||
       (existing.st_size > 0 && !collect(not_a_ticket, [&] { load_ticket(path); })))) {
    throw InputError({path}, "exists, and is not a control file", "Give --control a new name.");
  }
  if (is_locked(path)) {
    throw InputError({path}, "is the control file of a run that is still going",
                     "Give --control a new name, or end that run.");
  }
  return path;
}

}  // namespace

ControlFile::ControlFile(const std::string& path, const Ticket& ticket)
    : path_(replaceable(path)),
      text_(ticket_text(ticket)),
      sweeper_({"/bin/sh", "-c", sweeper_script, path}, ChildProcess::Kind::in_own_session) {
  sweeper_.write_input(text_);
  std::string draft = path + ".XXXXXX";
  file_ = mkostemp(draft.data(), O_CLOEXEC);
  if (file_ >= 0) {
    flock(file_, LOCK_EX);
  }
  // It stays open, so on a network file system other hosts see its text only once it is synced.
  if (file_ < 0 || write(file_, text_.data(), text_.size()) != std::ssize(text_) ||
      fsync(file_) != 0 || std::rename(draft.c_str(), path.c_str()) != 0) {
    const std::string reason = std::strerror(errno);
    unlink(draft.c_str());
    close(file_);
    throw InputError({path}, "cannot be written: " + reason,
                     "Choose a folder that exists, and that you may write to.");
  }
}

ControlFile::~ControlFile() {
  // If it has been moved or written over, the name is now another file's.
  std::string held(text_.size() + 1, '\0');
  held.resize(std::max<ssize_t>(0, pread(file_, held.data(), held.size(), 0)));
  if (std::error_code gone;
      held == text_ &&
      std::filesystem::equivalent(path_, "/proc/self/fd/" + std::to_string(file_), gone)) {
    unlink(path_.c_str());
  }
  close(file_);
}

Ticket load_ticket(const std::string& path) {
  if (path == "-") {
    std::string text(std::size_t{1} << 16, '\0');
    text.resize(std::cin.read(text.data(), std::ssize(text)).gcount());
    return read_ticket(parse_document(text, "standard input"));
  }
  if (access(path.c_str(), F_OK) != 0) {
    throw InputError({path}, "there is no such control file: its run has finished, or not begun",
                     "It exists while 'orrery run --control FILE' goes on.");
  }
  return read_ticket(read_document(path));
}

}  // namespace orrery
