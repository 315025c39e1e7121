#include "host/child_process.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <utility>

#include "host/keeper.hpp"

namespace orrery {

ChildProcess::ChildProcess(const std::vector<std::string>& command, Kind kind) {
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
  posix_spawnattr_setflags(&attributes, kind == Kind::in_own_session
                                            ? POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID
                                            : POSIX_SPAWN_SETSIGMASK);

  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) {
    words[i] = const_cast<char*>(command[i].c_str());
  }
  const auto spawn = [&](pid_t& id) {
    return posix_spawnp(&id, words[0], &actions, &attributes, words.data(), environ);
  };
  const int error = kind == Kind::with_descendants ? start_keeper(spawn) : spawn(id_);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  input_ = ends[1];
  if (error != 0) {
    end();
    throw std::system_error(error, std::generic_category());
  }
}

int ChildProcess::start_keeper(const std::function<int(pid_t&)>& spawn) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return errno;
  }
  // Unlike fork, it runs no handlers of other libraries.
  id_ = _Fork();
  if (id_ == 0) {
    run_keeper(ends[0], spawn);
  }
  int error = id_ < 0 ? errno : ECHILD;
  close(ends[0]);
  keeper_link_ = ends[1];
  TEMP_FAILURE_RETRY(recv(keeper_link_, &error, sizeof error, 0));
  return error;
}

ChildProcess::~ChildProcess() {
  end();
}

void ChildProcess::end() {
  if (id_ > 0 && (keeper_link_ >= 0 || !status())) {
    if (keeper_link_ >= 0) {
      send(keeper_link_, "", 1, MSG_NOSIGNAL);
    } else {
      kill(id_, SIGKILL);
    }
    TEMP_FAILURE_RETRY(waitpid(id_, nullptr, 0));
  }
  for (const int socket : {input_, keeper_link_}) {
    if (socket >= 0) {
      close(socket);
    }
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
  // If the program ignores SIGCHLD, or the keeper has been killed, the status counts as 0.
  if (int how = 0;
      !status_ && (keeper_link_ >= 0 ? recv(keeper_link_, &how, sizeof how, MSG_DONTWAIT) >= 0
                                     : waitpid(id_, &how, WNOHANG) != 0)) {
    status_ = WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how);
  }
  return status_;
}

}  // namespace orrery
