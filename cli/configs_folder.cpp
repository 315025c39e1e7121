#include "cli/configs_folder.hpp"

// Finds the configs that go with this program, wherever it was built or installed.

#include <dlfcn.h>

#include <filesystem>

#include "base/problem.hpp"
#include "build_info.hpp"

namespace orrery {
namespace {

/// Where the loader looks for this program's libraries. The pkg-config file adds Orrery's folder.
std::vector<std::string> library_folders() {
  const std::unique_ptr<void, int (*)(void*)> program(dlopen(nullptr, RTLD_LAZY), dlclose);
  Dl_serinfo size{};
  if (!program || dlinfo(program.get(), RTLD_DI_SERINFOSIZE, &size) != 0) {
    return {};
  }
  std::vector<Dl_serinfo> buffer(size.dls_size / sizeof size + 1, size);
  if (dlinfo(program.get(), RTLD_DI_SERINFO, buffer.data()) != 0) {
    return {};
  }
  const Dl_serpath* const paths = buffer[0].dls_serpath;
  std::vector<std::string> folders(size.dls_cnt);
  for (std::size_t index = 0; index < folders.size(); ++index) {
    folders[index] = paths[index].dls_name;
  }
  return folders;
}

}  // namespace

std::string configs_folder() {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path program_folder = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  const fs::path installed = build_info::installed_configs;
  const fs::path in_source = fs::path(build_info::source_folder) / "configs";
  std::vector<fs::path> candidates;
  if ((program_folder / "").string().starts_with(std::string(build_info::build_folder) + "/")) {
    candidates.push_back(in_source);
  }
  candidates.push_back(program_folder / installed.lexically_relative(build_info::installed_bin));
  for (const std::string& folder : library_folders()) {
    candidates.push_back(folder / installed.lexically_relative(build_info::installed_lib));
  }
  candidates.insert(candidates.end(), {installed, in_source});
  for (const fs::path& candidate : candidates) {
    if (fs::is_directory(candidate, ignored)) {
      return fs::canonical(candidate, ignored);
    }
  }
  throw InputError(
      {}, "cannot find Orrery's machines, models and engines",
      "Put its configs folder back at " + installed.string() + ", or install it again.");
}

}  // namespace orrery
