#include "host/child_process.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <utility>

namespace orrery {

ChildProcess::ChildProcess(const std::vector<std::string>& command, bool has_own_session) {
  // A socket, unlike a pipe, can be written without a signal if the child has already gone.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t unheard;
  sigemptyset(&unheard);
  sigaddset(&unheard, SIGINT);
  posix_spawnattr_setsigmask(&attributes, &unheard);
  posix_spawnattr_setflags(&attributes, has_own_session
                                            ? POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID
                                            : POSIX_SPAWN_SETSIGMASK);

  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) {
    words[i] = const_cast<char*>(command[i].c_str());
  }
  const int error = posix_spawnp(&id_, words[0], &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  input_ = ends[1];
  if (error != 0) {
    close(input_);
    throw std::system_error(error, std::generic_category());
  }
}

ChildProcess::~ChildProcess() {
  if (!status()) {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  if (input_ >= 0) {
    close(input_);
  }
}

void ChildProcess::write_input(const std::string& text) const {
  send(input_, text.data(), text.size(), MSG_NOSIGNAL);
}

void ChildProcess::give_input(const std::string& text) {
  write_input(text);
  close(std::exchange(input_, -1));
}

std::optional<int> ChildProcess::status() {
  // It fails if the program ignores SIGCHLD and the child has ended. Its status then counts as 0.
  if (int how = 0; !status_ && waitpid(id_, &how, WNOHANG) != 0) {
    status_ = WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how);
  }
  return status_;
}

}  // namespace orrery
