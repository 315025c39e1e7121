#include "cli/interrupt.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>

#include "cli/command.hpp"

namespace orrery {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<std::time_t> interrupted_at_s = 0;
std::atomic<std::time_t> patience_s = 0;

void on_interrupt(int /*signal*/) {
  const std::time_t now_s = std::time(nullptr);
  std::time_t first_s = 0;
  if (!interrupted_at_s.compare_exchange_strong(first_s, now_s) && now_s - first_s >= patience_s) {
    _exit(static_cast<int>(ExitStatus::interrupted));
  }
}

}  // namespace

void catch_interrupts(std::chrono::seconds patience) {
  patience_s = patience.count();
  std::signal(SIGINT, on_interrupt);
  std::signal(SIGTERM, on_interrupt);
  // Under nohup a hang-up stays ignored.
  if (std::signal(SIGHUP, on_interrupt) == SIG_IGN) {
    std::signal(SIGHUP, SIG_IGN);
  }
}

bool was_interrupted() {
  return interrupted_at_s != 0;
}

}  // namespace orrery
