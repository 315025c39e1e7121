#include "tests/support/live_run.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace orrery::test {
namespace {

std::vector<std::string> with_words(std::vector<std::string> first,
                                    const std::vector<std::string>& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

std::string result_in(const ScratchFolder& folder) {
  return folder.read("out/summary.json") + folder.read("out/requests.csv");
}

std::string first_line_of(pid_t process, const std::string& file) {
  std::string line;
  std::getline(std::ifstream("/proc/" + std::to_string(process) + "/" + file), line);
  return line;
}

}  // namespace

LiveRun::LiveRun(const std::string& topology, const std::vector<std::string>& flags,
                 const std::vector<std::string>& prefix)
    : prefix_(prefix),
      process_(with_words(
          prefix, orrery_command(with_words({"run", folder_.write("topology.yaml", topology),
                                             "--control", control(), "--out", folder_.path("out")},
                                            flags)))) {
  eventually([&] { return access(control().c_str(), F_OK) == 0 || is_gone(process_.id()); });
}

Finished LiveRun::tell(const std::string& command,
                       const std::vector<std::string>& arguments) const {
  return Process(with_words(prefix_, orrery_command(with_words({command, control()}, arguments))))
      .wait();
}

bool LiveRun::reaches_pause() const {
  return eventually([&] { return table().at("paused").text() == "true"; });
}

std::vector<pid_t> LiveRun::nodes() const {
  const std::string id = std::to_string(process_.id());
  std::ifstream children("/proc/" + id + "/task/" + id + "/children");
  std::vector<pid_t> found;
  for (pid_t child = 0; children >> child;) {
    if (first_line_of(child, "cmdline").ends_with(std::string("\0node\0-\0", 8))) {
      found.push_back(child);
    }
  }
  return found;
}

std::string LiveRun::result() const {
  return result_in(folder_);
}

std::string result_of(const std::string& topology, const std::vector<std::string>& flags) {
  const ScratchFolder folder;
  const Finished run = run_orrery(with_words(
      {"run", folder.write("topology.yaml", topology), "--out", folder.path("out")}, flags));
  if (run.status != 0) {
    throw std::runtime_error(run.err);
  }
  return result_in(folder);
}

bool is_gone(pid_t process) {
  const std::string status = first_line_of(process, "stat");
  return status.empty() || status.find(") Z ") != std::string::npos;
}

bool is_asleep(pid_t process) {
  const std::filesystem::directory_iterator threads("/proc/" + std::to_string(process) + "/task");
  return std::none_of(begin(threads), end(threads), [&](const auto& thread) {
    const std::string file = "task/" + thread.path().filename().string() + "/stat";
    return first_line_of(process, file).find(") R ") != std::string::npos;
  });
}

}  // namespace orrery::test
