#include "spec/evidence/weigh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace orrery {
namespace {

using Words = std::vector<std::string>;

/// A model within this factor of another of its type is of its family.
constexpr double family_size_factor = 2;
/// Past this factor in size, the runs of another model say little.
constexpr double like_size_factor = 4;

struct SpanRule {
  const char* name;
  sdk::Range sdk::RunTraits::*span;
  /// A question is far outside a span if it is beyond it by more than this factor.
  double far_factor;
  /// Values below this are all alike.
  double least;
};

constexpr auto span_rules =
    std::to_array<SpanRule>({{"number of GPUs", &sdk::RunTraits::gpus, 2, 1},
                             {"concurrency", &sdk::RunTraits::concurrency, 4, 1},
                             {"input length", &sdk::RunTraits::input_tokens, 4, 256},
                             {"output length", &sdk::RunTraits::output_tokens, 4, 256}});

/// By what factor the value lies outside the span: 1 within it.
double factor_outside(double value, const sdk::Range& span, double least = 1) {
  value = std::max(value, least);
  return std::max({1.0, span.low / value, value / std::max(span.high, least)});
}

/// How a question differs from a cell.
struct CellGap {
  const MeasuredCell* cell = nullptr;
  Words differences;
  /// The spans that it is far outside.
  Words far_outside;
  /// Levels below `measured`. It may be more than there are.
  int steps = 0;
  /// Orders the cells that are as many steps away. It is 1 for the same model, within every span.
  double distance = 1;
};

CellGap gap_to(const MeasuredCell& cell, const sdk::RunTraits& question) {
  const sdk::RunTraits& runs = cell.traits;
  const auto size = static_cast<double>(runs.parameters);
  const double size_factor = factor_outside(static_cast<double>(question.parameters), {size, size});
  const bool is_family = runs.model_type == question.model_type &&
                         size_factor <= (runs.model_type.empty() ? 1 : family_size_factor);
  CellGap gap{.cell = &cell, .distance = size_factor * (is_family ? 1 : like_size_factor)};
  for (const auto& [name, is_same] : {std::pair("model", is_family),
                                      {"machine", runs.machine == question.machine},
                                      {"engine", runs.engine == question.engine},
                                      {"layout", runs.layout == question.layout},
                                      {"split pools", runs.split_pools == question.split_pools},
                                      {"drafts", runs.drafts == question.drafts}}) {
    gap.differences.insert(gap.differences.end(), is_same ? 0 : 1, name);
  }
  gap.steps = static_cast<int>(gap.differences.size()) + (size_factor > like_size_factor ? 1 : 0);
  if (is_family && runs.machine == question.machine) {
    gap.steps = std::min(gap.steps, 1);
  }
  for (const SpanRule& rule : span_rules) {
    const double factor = factor_outside((question.*rule.span).low, runs.*rule.span, rule.least);
    gap.far_outside.insert(gap.far_outside.end(), factor > rule.far_factor ? 1 : 0, rule.name);
    gap.distance *= factor;
  }
  gap.steps += gap.far_outside.empty() ? 0 : 1;
  return gap;
}

std::string layout_words(const std::string& layout) {
  static const std::map<std::string, std::string> words{{"tp", "plain TP"},
                                                        {"tp-ep", "experts across a TP group"},
                                                        {"attention-dp", "attention DP"},
                                                        {"pipeline", "a pipeline"}};
  return words.at(layout);
}

/// All of a run's parts that a simulation could get wrong in a way of their own.
Words parts_of(const sdk::RunTraits& traits) {
  Words parts = traits.mechanisms;
  parts.insert(parts.end(), {traits.machine, traits.engine, layout_words(traits.layout)});
  parts.insert(parts.end(), traits.split_pools ? 1 : 0, "split pools");
  parts.insert(parts.end(), traits.drafts ? 1 : 0, "drafts");
  return parts;
}

Words parts_never_measured(const sdk::RunTraits& question, std::span<const MeasuredCell> cells) {
  Words parts = parts_of(question);
  for (const MeasuredCell& cell : cells) {
    for (const std::string& known : parts.empty() ? Words() : parts_of(cell.traits)) {
      std::erase(parts, known);
    }
  }
  return parts;
}

/// "a, b and c".
std::string joined_with(const Words& words, std::string_view last_link) {
  return words.size() == 1
             ? words[0]
             : fmt::format("{} {} {}", fmt::join(words.begin(), words.end() - 1, ", "), last_link,
                           words.back());
}

std::string span_words(const sdk::Range& span, std::string_view noun) {
  const std::string low = fmt::format("{:.0f}", std::max(1.0, span.low));
  const std::string high = fmt::format("{:.0f}", std::max(1.0, span.high));
  return fmt::format("{} {}{}", low == high ? low : low + " to " + high, noun,
                     high == "1" ? "" : "s");
}

std::string gap_words(const CellGap& gap, std::string_view whose) {
  const sdk::RunTraits& runs = gap.cell->traits;
  std::string text = fmt::format(
      "{} {}run{} of {} on {} with {} ({}{}{}): {} and {} at once for each replica, {} in and {} "
      "out.",
      gap.cell->runs, whose, gap.cell->runs == 1 ? "" : "s", runs.model, runs.machine, runs.engine,
      layout_words(runs.layout), runs.split_pools ? ", split pools" : "",
      runs.drafts ? ", drafts" : "", span_words(runs.gpus, "GPU"),
      span_words(runs.concurrency, "request"), span_words(runs.input_tokens, "token"),
      span_words(runs.output_tokens, "token"));
  if (!gap.differences.empty()) {
    text += " This differs from them in " + joined_with(gap.differences, "and") + ".";
  }
  if (!gap.far_outside.empty()) {
    text += " It is far from them in " + joined_with(gap.far_outside, "and") + ".";
  }
  return text;
}

/// Holds the level to what the machine's origin allows, and says why.
void weigh_origin(MachineOrigin origin, sdk::EvidenceLevel if_written, Weighed& weighed) {
  constexpr std::array reasons{"", " The machine's host or links are not those that ship.",
                               " The machine's constants were transferred from another.",
                               " The machine's constants are not those that ship."};
  weighed.nearest += reasons.at(static_cast<std::size_t>(origin));
  if (origin != MachineOrigin::shipped) {
    weighed.level = std::max(
        weighed.level, origin == MachineOrigin::written ? if_written : sdk::EvidenceLevel::similar);
  }
}

Weighed weigh_on_table(const sdk::RunTraits& question, MachineOrigin origin,
                       const EvidenceTable& table) {
  std::optional<CellGap> nearest;
  const auto order = [](const CellGap& gap) {
    return std::tuple(gap.steps, gap.differences.size(), gap.distance, -gap.cell->runs);
  };
  for (const MeasuredCell& cell : table.cells) {
    if (CellGap gap = gap_to(cell, question); !nearest || order(gap) < order(*nearest)) {
      nearest = std::move(gap);
    }
  }
  Weighed weighed{.nearest = "No run was measured."};
  if (nearest) {
    const Words unknown = parts_never_measured(question, table.cells);
    weighed = {
        static_cast<sdk::EvidenceLevel>(std::min(2, nearest->steps + (unknown.empty() ? 0 : 1))),
        gap_words(*nearest, "") +
            (unknown.empty() ? "" : " No measured run has " + joined_with(unknown, "or") + ".")};
  }
  weigh_origin(origin, sdk::EvidenceLevel::extrapolated, weighed);
  const ErrorFactors& factors = table.factors_by_level.at(static_cast<std::size_t>(weighed.level));
  weighed.factors = {factors.mean_tpot,
                     question.split_pools ? factors.split_mean_ttft : factors.mean_ttft,
                     factors.output_throughput};
  return weighed;
}

}  // namespace

Weighed weigh(const sdk::RunTraits& question, MachineOrigin origin,
              const std::optional<OwnRuns>& own, const EvidenceTable& table) {
  Weighed weighed = weigh_on_table(question, origin, table);
  if (!own) {
    return weighed;
  }
  if (own->cell.runs == 1) {
    weighed.nearest += " Your calibration has one run, and so no leave-one-out error.";
    return weighed;
  }
  CellGap gap = gap_to(own->cell, question);
  if (gap.differences.empty()) {
    // A family will not do: the fit has taken up the errors of that very model.
    gap.differences = own->cell.traits.parameters != question.parameters
                          ? Words{"model"}
                          : parts_never_measured(question, {&own->cell, 1});
  }
  Words apart = gap.differences;
  apart.insert(apart.end(), gap.far_outside.begin(), gap.far_outside.end());
  if (!apart.empty()) {
    weighed.nearest += " Your calibration's runs differ in " + joined_with(apart, "and") +
                       ", so its error is not used.";
    return weighed;
  }
  weighed.level = sdk::EvidenceLevel::measured;
  weighed.nearest =
      gap_words(gap, "of your own ") + " The range is their calibration's leave-one-out error.";
  weigh_origin(origin, sdk::EvidenceLevel::similar, weighed);
  for (const auto figure : {&sdk::ExpectedRange::mean_tpot_ms, &sdk::ExpectedRange::mean_ttft_ms,
                            &sdk::ExpectedRange::output_throughput}) {
    weighed.factors.*figure = own->factors.*figure ? own->factors.*figure : weighed.factors.*figure;
  }
  return weighed;
}

}  // namespace orrery
