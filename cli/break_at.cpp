#include "cli/break_at.hpp"

#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "build_info.hpp"
#include "cli/console.hpp"
#include "cli/topology_arguments.hpp"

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

LpId local_lp_named(const std::string& name, const Membership& membership) {
  std::vector<std::string> names;
  for (LpId lp = 0; lp < membership.network.lp_count(); ++lp) {
    if (names.emplace_back(membership.network.name(lp)) != name) {
      continue;
    }
    if (membership.host_index[lp] != 0) {
      throw InputError({break_flag},
                       fmt::format("{} runs on host {}, in a process that this one cannot stop",
                                   name, membership.host_of(lp).name),
                       "Run in one process, which gives the same result. Or give only the time, "
                       "and then attach to that host's node with 'gdb -p'.");
    }
    return lp;
  }
  throw InputError({break_flag}, "there is no LP " + in_quotes(name), suggest(name, names));
}

}  // namespace

std::optional<Breakpoint> breakpoint_from(const Arguments& arguments,
                                          const Membership& membership) {
  const std::optional<std::string> text = arguments.value(break_flag);
  if (!text) {
    return std::nullopt;
  }
  const std::size_t colon = text->find(':');
  Breakpoint breakpoint{.time = time_in(text->substr(0, colon), break_flag),
                        .stop = stop_in_debugger};
  if (colon != std::string::npos) {
    breakpoint.lp = local_lp_named(text->substr(colon + 1), membership);
  }
  if (!is_traced()) {
    throw InputError({break_flag}, "needs a debugger, and none is attached",
                     fmt::format("Put 'gdb -x {} --args' before the command. "
                                 "To attach one later, use --pause-at.",
                                 gdb_script()));
  }
  return breakpoint;
}

void warn_of_missed_breakpoint(const Arguments& arguments, Time end) {
  if (arguments.has(break_flag) && !has_met_breakpoint) {
    log_warnings({{{break_flag},
                   fmt::format("the run ended at {} s with no event at or after {}",
                               seconds_text(end), in_quotes(*arguments.value(break_flag)))}});
  }
}

}  // namespace orrery
