#include <fmt/core.h>

#include <iostream>

#include "tools/refit/fragments.hpp"
#include "tools/refit/levels.hpp"
#include "tools/refit/sensitivity.hpp"

int main(int count, char** arguments) {
  using namespace orrery::refit;
  constexpr int bad_input = 2;
  if (count == 2 && arguments[1] == std::string_view("sensitivities")) {
    answer_sensitivities(std::cin, std::cout);
    return 0;
  }
  const std::string_view job = count == 4 ? arguments[1] : "";
  if (job == "levels") {
    print_levels(arguments[2], arguments[3]);
    return 0;
  }
  if (job != "fit" && job != "accuracy") {
    fmt::print(stderr,
               "Usage: refit fit|accuracy DATA_FOLDER CONFIGS_FOLDER\n"
               "       refit sensitivities\n"
               "       refit levels EVIDENCE_FILE QUESTIONS_FILE\n");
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
