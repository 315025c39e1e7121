#include "jobs/report/sureness_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "jobs/report/run_text.hpp"
#include "spec/evidence/measured_cells.hpp"

namespace orrery {
namespace {

/// Lines of up to 80 columns, of which the later ones are indented.
std::string paragraph_of(std::string text) {
  constexpr std::size_t columns = 80;
  // The names in it are the user's.
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  std::istringstream words(text);
  std::string lines;
  std::string line;
  for (std::string word; words >> word;) {
    if (!line.empty() && line.size() + 1 + word.size() > columns) {
      lines += line + "\n";
      line = " ";
    }
    line += (line.empty() ? "" : " ") + word;
  }
  return lines + line + "\n";
}

std::string three_digits(double value) {
  return value < 99.5 ? fmt::format("{:#.3g}", value) : fmt::format("{:.0f}", value);
}

}  // namespace

std::string sureness_text(const sdk::ExpectedRange& range, const sdk::Evidence& evidence) {
  std::string rows;
  for (const auto& [label, figure] : {std::pair("  TTFT, mean (ms):", range.mean_ttft_ms),
                                      {"  TPOT, mean (ms):", range.mean_tpot_ms},
                                      {"  output tokens a second:", range.output_throughput}}) {
    if (figure) {
      rows += fmt::format("{:<40} {} to {}\n", label, three_digits(figure->low),
                          three_digits(figure->high));
    }
  }
  std::string text =
      banner("How sure this is", '-') +
      (rows.empty() ? "" : "Expected range, for four real runs in five\n" + rows) +
      fmt::format("{:<40} {}\n",
                  "Evidence:", evidence_level_names.at(static_cast<std::size_t>(evidence.level))) +
      paragraph_of("Nearest: " + evidence.nearest);
  if (!evidence.unmodelled.empty()) {
    text += paragraph_of(fmt::format("Not modelled: {}", fmt::join(evidence.unmodelled, ", ")));
  }
  return text;
}

}  // namespace orrery
