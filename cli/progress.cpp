#include "cli/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "cli/console.hpp"
#include "cli/interrupt.hpp"

namespace orrery {
namespace {

constexpr int bar_width = 24;
constexpr const char* wipe_line = "\r\x1b[K";

std::string progress_text(const sdk::Progress& progress) {
  return progress.stage == "requests"
             ? fmt::format("{} requests, {:.0f} s simulated", progress.done,
                           std::chrono::duration<double>(progress.simulated).count())
             : fmt::format("{} of {} {}", progress.done, progress.total, progress.stage);
}

}  // namespace

sdk::JobOptions ProgressLine::following(sdk::JobOptions options) {
  options.on_progress = [this](const sdk::Progress& progress) {
    // Until now nothing has been written, so Ctrl-C could simply end the process.
    if (!shows_from_) {
      catch_interrupts();
      shows_from_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    }
    if (std::chrono::steady_clock::now() >= *shows_from_ && isatty(STDERR_FILENO) != 0) {
      draw(progress);
    }
    return !was_interrupted();
  };
  options.on_warning = [this](const Problem& warning) {
    wipe();
    log_warnings({warning});
  };
  options.on_news = [this](const std::string& news) {
    wipe();
    log_news(news);
  };
  return options;
}

void ProgressLine::wipe() {
  if (std::exchange(is_shown_, false)) {
    std::fputs(wipe_line, stderr);
  }
}

void ProgressLine::draw(const sdk::Progress& progress) {
  const std::string bar(static_cast<std::size_t>(progress.fraction * bar_width), '#');
  std::string line = fmt::format("[{:.<{}}] {:3.0f}%  {}", bar, bar_width, 100 * progress.fraction,
                                 progress_text(progress));
  // A line that wraps could not be wiped.
  if (winsize size{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    line.resize(std::min<std::size_t>(line.size(), size.ws_col - 1));
  }
  std::fputs((wipe_line + line).c_str(), stderr);
  is_shown_ = true;
}

}  // namespace orrery
