#include "cli/break_at.hpp"

#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "build_info.hpp"
#include "cli/console.hpp"
#include "jobs/flag_values.hpp"

namespace orrery {
namespace {

constexpr const char* break_flag = "--break-at";

std::atomic<bool> has_met_breakpoint = false;

bool is_traced() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (word == "TracerPid:") {
      return status >> word && word != "0";
    }
  }
  return false;
}

void stop_in_debugger(const std::string& place) {
  has_met_breakpoint = true;
  log_news((is_traced() ? "stopped at " : "the debugger has left, so the run goes on past ") +
           place);
  // A debugger sees even a signal that is ignored, and without one it then does no harm.
  const auto handler = std::signal(SIGTRAP, SIG_IGN);
  std::raise(SIGTRAP);
  std::signal(SIGTRAP, handler);
}

/// In this program's prefix, which may have been moved; else where it was built or installed.
std::string gdb_script() {
  namespace fs = std::filesystem;
  std::error_code unknown;
  const fs::path installed = fs::path(build_info::installed_data) / "gdb/orrery.py";
  for (const fs::path& path : {fs::read_symlink("/proc/self/exe", unknown).parent_path() /
                                   installed.lexically_relative(build_info::installed_bin),
                               fs::path(build_info::source_folder) / "tools/gdb/orrery.py"}) {
    if (fs::exists(path, unknown)) {
      return path.lexically_normal();
    }
  }
  return installed;
}

}  // namespace

sdk::BreakAt break_at_in(const std::string& text) {
  const std::size_t colon = text.find(':');
  return {sdk::Time(time_in(text.substr(0, colon), break_flag).ns()),
          colon == std::string::npos ? std::nullopt : std::optional(text.substr(colon + 1)),
          stop_in_debugger};
}

void require_debugger() {
  if (!is_traced()) {
    throw InputError({break_flag}, "needs a debugger, and none is attached",
                     fmt::format("Put 'gdb -x {} --args' before the command. "
                                 "To attach one later, use --pause-at.",
                                 gdb_script()));
  }
}

void warn_of_missed_breakpoint(const std::string& text, sdk::Time end) {
  if (!has_met_breakpoint) {
    log_warnings({{{break_flag},
                   fmt::format("the run ended at {} s with no event at or after {}",
                               seconds_text(Time::from_ns(end.count())), in_quotes(text))}});
  }
}

}  // namespace orrery
