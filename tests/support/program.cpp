#include "tests/support/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <utility>

#include "base/document.hpp"
#include "build_info.hpp"

namespace orrery::test {

Node Finished::json() const {
  return parse_document(out, "standard output");
}

Process::Process(const std::vector<std::string>& command, const std::string& folder) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const auto& [stream, name] : {std::pair(STDOUT_FILENO, "out"), {STDERR_FILENO, "err"}}) {
    posix_spawn_file_actions_addopen(&actions, stream, output_.path(name).c_str(),
                                     O_WRONLY | O_CREAT, 0600);
  }
  if (!folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  }
  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) {
    words[i] = const_cast<char*>(command[i].c_str());
  }
  const int error = posix_spawnp(&id_, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::runtime_error("cannot start " + command[0]);
  }
}

Process::~Process() {
  if (id_ != 0) {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
}

Finished Process::wait() {
  int status = 0;
  if (!eventually([&] { return waitpid(id_, &status, WNOHANG) == id_; })) {
    throw std::runtime_error("a process does not end. It said: " + output_.read("err"));
  }
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output_.read("out"),
          output_.read("err")};
}

std::vector<std::string> orrery_command(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), std::string(build_info::build_folder) + "/orrery");
  return arguments;
}

Finished run_orrery(const std::vector<std::string>& arguments, const std::string& folder) {
  return Process(orrery_command(arguments), folder).wait();
}

bool eventually(const std::function<bool()>& holds) {
  // Time is counted apart from the tries, since one may take long.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(3);
  while (std::chrono::steady_clock::now() < deadline) {
    if (holds()) {
      return true;
    }
    usleep(2'000);
  }
  return false;
}

}  // namespace orrery::test
