#include "host/keeper.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>

namespace orrery {
namespace {

/// For processes to end by themselves, and again after SIGTERM.
constexpr std::chrono::seconds time_to_end(1);

/// Gives each process its signal once, since a second SIGTERM would cut a wrapper's tidying short.
/// A forked process may not allocate, so it remembers only so many.
struct Signaller {
  int signal = 0;
  std::array<pid_t, 1024> signalled{};

  /// Returns whether the process is there to take it.
  bool send_to(pid_t id) {
    const bool is_new = std::ranges::count(signalled, id) == 0;
    if (auto* const slot = std::ranges::find(signalled, 0); is_new && slot != signalled.end()) {
      *slot = id;
    }
    return kill(id, is_new ? signal : 0) == 0;
  }
};

/// Returns whether there was a child to take it. Signal 0 only asks that.
bool signal_children(Signaller& signaller) {
  const int list = open("/proc/thread-self/children", O_RDONLY);
  bool is_taken = false;
  pid_t child = 0;
  for (char digit = 0; read(list, &digit, 1) == 1;) {
    if (digit != ' ') {
      child = 10 * child + (digit - '0');
    } else {
      is_taken = (getsid(child) == getsid(0) && signaller.send_to(child)) || is_taken;
      child = 0;
    }
  }
  close(list);
  return is_taken;
}

/// The children of one that ends become the keeper's own, and get the signal in their turn.
void signal_until_gone(int signal, const sigset_t& child_ended) {
  const auto deadline = std::chrono::steady_clock::now() + time_to_end;
  Signaller signaller{signal};
  for (timespec left{}; true;) {
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
    const std::int64_t left_ns = (deadline - std::chrono::steady_clock::now()).count();
    left = {left_ns / 1'000'000'000, left_ns % 1'000'000'000};
    if (!signal_children(signaller) || left_ns <= 0 ||
        sigtimedwait(&child_ended, nullptr, &left) < 0) {
      return;
    }
  }
}

}  // namespace

void run_keeper(int link, const std::function<int(pid_t&)>& spawn) {
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_NAME, "orrery-keeper");
  pid_t command = 0;
  const int error = spawn(command);
  link = dup2(link, 0);
  closefrom(1);
  send(link, &error, sizeof error, 0);

  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  std::array<pollfd, 2> events{{{link, POLLIN}, {signalfd(-1, &signals, SFD_NONBLOCK), POLLIN}}};
  while (events[0].revents == 0) {
    poll(events.data(), events.size(), -1);
    signalfd_siginfo unused{};
    [[maybe_unused]] const ssize_t drained = read(events[1].fd, &unused, sizeof unused);
    int how = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &how, WNOHANG)) > 0;) {
      if (ended == command) {
        send(link, &how, sizeof how, 0);
      }
    }
  }
  // A parent that was killed has not waited for its node, which may have files to remove.
  if (char cue = 0; recv(link, &cue, 1, 0) != 1) {
    signal_until_gone(0, signals);
  }
  signal_until_gone(SIGTERM, signals);
  signal_until_gone(SIGKILL, signals);
  _exit(0);
}

}  // namespace orrery
