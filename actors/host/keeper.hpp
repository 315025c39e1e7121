#pragma once

#include <sys/types.h>

#include <functional>

namespace orrery {

/// The whole life of a keeper: a forked process that starts a command, adopts whatever that leaves
/// behind, and ends it all when its parent is done or dead. A process group could not do this,
/// since outside the terminal's group ssh cannot ask for a password.
///
/// It sends two ints over `link`: the result of `spawn`, which is an error number or 0, and later
/// the command's wait status. A byte from the parent, or the end of the link, is its cue.
/// A process in a session of its own is a daemon, such as ssh's shared connection, and is spared.
///
/// The parent may have threads, so neither this nor `spawn` may allocate or take a lock.
[[noreturn]] void run_keeper(int link, const std::function<int(pid_t&)>& spawn);

}  // namespace orrery
