#include <fmt/core.h>

#include "tools/refit/fragments.hpp"

int main(int count, char** arguments) {
  using namespace orrery::refit;
  constexpr int bad_input = 2;
  const std::string_view job = count == 4 ? arguments[1] : "";
  if (job != "fit" && job != "accuracy") {
    fmt::print(stderr, "Usage: refit fit|accuracy DATA_FOLDER CONFIGS_FOLDER\n");
    return bad_input;
  }
  try {
    const Folders folders{arguments[2], arguments[3]};
    const std::vector<MachineFit> fits = fit_kernels(folders);
    if (job == "fit") {
      for (const MachineFit& fit : fits) {
        write_fragments(fit, folders.configs);
      }
    }
    print_kernel_errors(fits);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return bad_input;
  }
}
