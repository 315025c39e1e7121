#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "base/document.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

/// How one figure of the predictions stands to the measurements.
struct FigureErrors {
  std::vector<double> sizes;
  double inside_range = 0;

  void add(const Node& summary, const Node& measured) {
    const double real = as_number(measured).value_or(0);
    const std::vector<Node>& range = summary.at("expected_range").at(measured.key()).children();
    sizes.push_back(std::abs(number_at(summary, measured.key()) / real - 1));
    std::ranges::sort(sizes);
    inside_range += as_number(range[0]) <= real && real <= as_number(range[1]) ? 1 : 0;
  }
  double at_percentile(std::size_t percent) const { return sizes[sizes.size() * percent / 100]; }
  double share_inside() const { return inside_range / static_cast<double>(sizes.size()); }
};

TEST_CASE("measured runs of real engines are predicted, and mostly lie in the expected range") {
  const ScratchFolder folder;
  const Node runs = read_document(source_path("tests/cli/measured_runs.yaml"));
  REQUIRE(runs.children().size() >= 36);
  FigureErrors tpot;
  FigureErrors ttft;
  for (const Node& run : runs.children()) {
    folder.write("run.yaml", to_yaml(run.at("topology")));
    const Finished finished = run_orrery({"run", "run.yaml", "--json"}, folder.path());
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    const Node summary = finished.json();
    tpot.add(summary, run.at("measured").at("mean_tpot_ms"));
    ttft.add(summary, run.at("measured").at("mean_ttft_ms"));
  }
  // The fit saw these runs, so they must do at least as well as left-out runs are meant to.
  CHECK(tpot.at_percentile(50) < 0.06);
  CHECK(tpot.at_percentile(90) < 0.25);
  CHECK(ttft.at_percentile(50) < 0.2);
  CHECK(tpot.share_inside() >= 0.7);
  CHECK(ttft.share_inside() >= 0.7);
}

}  // namespace
}  // namespace orrery::test
