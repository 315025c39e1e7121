#pragma once

#include "host/child_process.hpp"
#include "host/credentials.hpp"

namespace orrery {

/// A ticket on disk, which only its owner can read. Nobody sees it half written, and it is removed
/// with this object, or else when this process is killed.
class ControlFile {
 public:
  /// Throws InputError if it cannot be written, or would replace anything but a dead run's ticket.
  ControlFile(const std::string& path, const Ticket& ticket);
  ControlFile(const ControlFile&) = delete;
  ControlFile& operator=(const ControlFile&) = delete;
  ~ControlFile();

 private:
  std::string path_;
  std::string text_;
  ChildProcess sweeper_;
  /// Locked, which tells other runs that this one is alive.
  int file_ = -1;
};

/// Reads a control file, or standard input for `-`. Throws InputError.
Ticket load_ticket(const std::string& path);

}  // namespace orrery
