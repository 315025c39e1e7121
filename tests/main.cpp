#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <iostream>

#include "tests/support/files.hpp"

namespace {

/// Closes the output with one line of totals.
struct Totals : doctest::ConsoleReporter {
  using ConsoleReporter::ConsoleReporter;

  void test_run_end(const doctest::TestRunStats& stats) override {
    ConsoleReporter::test_run_end(stats);
    std::cout << stats.numTestCasesPassingFilters - stats.numTestCasesFailed << " passed, "
              << stats.numTestCasesFailed << " failed\n";
  }
};

}  // namespace

REGISTER_REPORTER("totals", 1, Totals);

int main(int argc, char** argv) {
  // Runs note where their traces are, which must not be in the real home folder.
  const orrery::test::ScratchFolder state;
  setenv("XDG_STATE_HOME", state.path().c_str(), 1);
  doctest::Context context(argc, argv);
  context.addFilter("reporters", "totals");
  return context.run();
}
