#include "spec/evidence/measured_cells.hpp"

#include <algorithm>

#include "base/node_of.hpp"
#include "base/schema_version.hpp"

namespace orrery {
namespace {

constexpr Key needed(std::string_view name, Key::Type type = Key::Type::any) {
  return {.name = name, .type = type, .required = true};
}

constexpr auto cell_keys = std::to_array<Key>({
    needed("model", Key::Type::text),
    {.name = "model_type", .type = Key::Type::text},
    {.name = "parameters", .type = Key::Type::integer, .min = 1, .max = 0x1p53, .required = true},
    needed("machine", Key::Type::text),
    needed("engine", Key::Type::text),
    {.name = "layout",
     .type = Key::Type::text,
     .choices = "tp tp-ep attention-dp pipeline",
     .required = true},
    needed("split_pools", Key::Type::boolean),
    needed("drafts", Key::Type::boolean),
    {.name = "mechanisms"},
    needed("gpus"),
    needed("concurrency"),
    needed("input_tokens"),
    needed("output_tokens"),
    {.name = "runs", .type = Key::Type::integer, .min = 1, .max = 1e9, .required = true},
    {.name = "factors"},
});

constexpr std::array cell_spans{std::pair("gpus", &sdk::RunTraits::gpus),
                                std::pair("concurrency", &sdk::RunTraits::concurrency),
                                std::pair("input_tokens", &sdk::RunTraits::input_tokens),
                                std::pair("output_tokens", &sdk::RunTraits::output_tokens)};

constexpr std::array ranged_figures{
    std::pair("mean_tpot_ms", &sdk::ExpectedRange::mean_tpot_ms),
    std::pair("mean_ttft_ms", &sdk::ExpectedRange::mean_ttft_ms),
    std::pair("output_throughput", &sdk::ExpectedRange::output_throughput)};

std::optional<sdk::Range> range_at(const Fields& fields, std::string_view key) {
  const Node* const list = fields.node(key);
  if (list == nullptr) {
    return std::nullopt;
  }
  sdk::Range range;
  if (list->is_list() && list->children().size() == 2) {
    range = {as_number(list->children()[0]).value_or(0),
             as_number(list->children()[1]).value_or(0)};
  }
  if (range.low <= 0 || range.high < range.low || range.high > 1e15) {
    fields.refuse(key, "is not a range of positive numbers", "Write it as [low, high].");
  }
  return range;
}

Fields section_at(const Fields& parent, std::string_view key, std::span<const Key> keys) {
  return parent.section(parent.node(key) != nullptr ? *parent.node(key) : Node(), keys, key);
}

MeasuredCell cell_from(const Fields& fields) {
  MeasuredCell cell{{.model = fields.text("model").value_or(""),
                     .model_type = fields.text("model_type").value_or(""),
                     .parameters = fields.integer("parameters").value_or(1),
                     .machine = fields.text("machine").value_or(""),
                     .engine = fields.text("engine").value_or(""),
                     .layout = fields.text("layout").value_or(""),
                     .split_pools = fields.boolean("split_pools").value_or(false),
                     .drafts = fields.boolean("drafts").value_or(false)},
                    fields.integer("runs").value_or(1)};
  if (const Node* const mechanisms = fields.node("mechanisms")) {
    std::ranges::transform(mechanisms->children(), std::back_inserter(cell.traits.mechanisms),
                           &Node::text);
  }
  for (const auto& [key, span] : cell_spans) {
    cell.traits.*span = range_at(fields, key).value_or(sdk::Range());
  }
  return cell;
}

Node traits_node(const sdk::RunTraits& traits) {
  Node node = Node::map({{"model", traits.model},
                         {"model_type", traits.model_type.empty() ? Node() : traits.model_type},
                         {"parameters", traits.parameters},
                         {"machine", traits.machine},
                         {"engine", traits.engine},
                         {"layout", traits.layout},
                         {"split_pools", traits.split_pools},
                         {"drafts", traits.drafts},
                         {"mechanisms", list_of(traits.mechanisms)}});
  for (const auto& [key, span] : cell_spans) {
    node.set(key, to_node(traits.*span));
  }
  return node;
}

}  // namespace

EvidenceTable read_evidence_table(const Node& document) {
  constexpr std::array file_keys{schema_version_key, needed("factors"), needed("cells")};
  constexpr std::array level_keys{needed(evidence_level_names[0]), needed(evidence_level_names[1]),
                                  needed(evidence_level_names[2])};
  constexpr std::array factor_keys{needed("mean_tpot_ms"), needed("mean_ttft_ms"),
                                   needed("split_mean_ttft_ms"), needed("output_throughput")};
  check_schema_version(document);
  Problems problems;
  const Fields file(document, file_keys, "", problems);
  throw_if_any(problems);
  EvidenceTable table;
  const Fields levels = section_at(file, "factors", level_keys);
  for (std::size_t level = 0; level < level_keys.size(); ++level) {
    const Fields factors = section_at(levels, level_keys[level].name, factor_keys);
    const auto at = [&](std::size_t index) {
      return range_at(factors, factor_keys[index].name).value_or(sdk::Range());
    };
    table.factors_by_level[level] = {at(0), at(1), at(2), at(3)};
  }
  for (const Node& cell : document.at("cells").children()) {
    table.cells.push_back(cell_from(file.section(cell, cell_keys, "cells")));
  }
  throw_if_any(problems);
  return table;
}

OwnRuns read_own_runs(const Fields& parent, std::string_view key) {
  constexpr auto factor_keys = std::to_array<Key>(
      {{ranged_figures[0].first}, {ranged_figures[1].first}, {ranged_figures[2].first}});
  const Fields fields = section_at(parent, key, cell_keys);
  const Fields factors = section_at(fields, "factors", factor_keys);
  OwnRuns own{cell_from(fields)};
  for (const auto& [name, figure] : ranged_figures) {
    own.factors.*figure = range_at(factors, name);
  }
  return own;
}

void add_run(MeasuredCell& cell, const sdk::RunTraits& run) {
  if (cell.runs++ == 0) {
    cell.traits = run;
  }
  for (const auto& [key, span] : cell_spans) {
    sdk::Range& range = cell.traits.*span;
    range = {std::min(range.low, (run.*span).low), std::max(range.high, (run.*span).high)};
  }
}

Node to_node(const sdk::Range& range) {
  return Node::list().append(range.low).append(range.high);
}

Node to_node(const OwnRuns& own) {
  return traits_node(own.cell.traits)
      .set("runs", own.cell.runs)
      .set("factors", to_node(own.factors));
}

Node to_node(const sdk::ExpectedRange& range) {
  Node node = Node::map();
  for (const auto& [name, figure] : ranged_figures) {
    node.set(name, range.*figure ? to_node(*(range.*figure)) : Node());
  }
  return node;
}

Node to_node(const sdk::Evidence& evidence) {
  return Node::map({{"level", evidence_level_names.at(static_cast<std::size_t>(evidence.level))},
                    {"nearest", evidence.nearest},
                    {"unmodelled", list_of(evidence.unmodelled)},
                    {"traits", traits_node(evidence.traits)}});
}

}  // namespace orrery
