#include "cli/console.hpp"

#include <fmt/color.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace orrery {
namespace {

void log_line(std::string_view level, fmt::terminal_color colour, const std::string& text) {
  const char* const terminal = std::getenv("TERM");
  const bool has_colours =
      isatty(STDERR_FILENO) != 0 && terminal != nullptr && std::strcmp(terminal, "dumb") != 0;
  const std::string line = fmt::format(
      "{}: {}\n", fmt::styled(level, has_colours ? fmt::fg(colour) : fmt::text_style()), text);
  // In one write, so that the lines of two threads do not mix. A failure has nowhere to be told.
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError({}, std::string("cannot write to standard output: ") + std::strerror(errno),
                     "Check the pipe or the disk that it goes to.");
  }
}

void log_news(const std::string& news) {
  log_line("info", fmt::terminal_color::green, news);
}

void log_warnings(const Problems& warnings) {
  for (const Problem& warning : warnings) {
    log_line("warning", fmt::terminal_color::yellow, describe(warning));
  }
}

void log_errors(const Problems& errors) {
  for (const Problem& error : errors) {
    log_line("error", fmt::terminal_color::red, describe(error));
  }
}

}  // namespace orrery
