#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spec/engine/engine_settings.hpp"

namespace orrery {

class CsvTable;

/// What a table's rows are keyed by.
enum class KeyedBy { tokens, requests, decodes, prefill, decodes_and_prefill };

/// The names of those keys' columns. The context, if there is one, is the last.
std::span<const std::string_view> key_columns(KeyedBy keyed_by);

namespace listed {

/// The tables that a price list may have: operators, or else whole steps.
enum Index : std::size_t {
  elementwise,
  attention_projection,
  mlp,
  experts,
  all_reduce,
  lm_head,
  sampling,
  attention_prefill,
  attention_decode,
  attention_mixed,
  step_prefill,
  step_decode,
  step_mixed,
  count
};

struct Kind {
  std::string_view name;
  KeyedBy keyed_by;
};

constexpr std::array<Kind, count> kinds{{
    {"elementwise", KeyedBy::tokens},
    {"attention.projection", KeyedBy::tokens},
    {"mlp", KeyedBy::tokens},
    {"mlp.experts", KeyedBy::tokens},
    {"collective.all_reduce", KeyedBy::tokens},
    {"lm_head", KeyedBy::requests},
    {"sampling", KeyedBy::requests},
    {"attention.prefill", KeyedBy::prefill},
    {"attention.decode", KeyedBy::decodes},
    {"attention.mixed", KeyedBy::decodes_and_prefill},
    {"step.prefill", KeyedBy::prefill},
    {"step.decode", KeyedBy::decodes},
    {"step.mixed", KeyedBy::decodes_and_prefill},
}};

}  // namespace listed

constexpr std::size_t max_price_keys = 4;
/// The largest key. Doubles hold every count up to it.
constexpr std::int64_t max_price_key = std::int64_t{1} << 50;

/// The time of an operator in all layers, or of a whole step.
struct PriceRow {
  /// In the order of `key_columns`; the rest are zero.
  std::array<std::int64_t, max_price_keys> keys{};
  double seconds = 0;

  bool operator==(const PriceRow&) const = default;
};

struct ListedTable {
  /// Empty for a table that the list does not have.
  std::vector<PriceRow> rows;
  /// Whether the rows were themselves worked out from measurements of other shapes.
  bool is_interpolated = false;
  /// Whether the list leaves this operator to the law on purpose.
  bool from_law = false;

  bool operator==(const ListedTable&) const = default;
};

using ListedTables = std::array<ListedTable, listed::count>;

/// What a price list was measured for.
struct PriceSubject {
  std::string machine;
  std::string model;
  /// Tells apart two shapes of one name.
  std::optional<std::int64_t> model_parameters;
  std::int64_t tensor_parallel_size = 1;
  std::string dtype;
  /// Empty for none.
  std::string quantization;
  std::string kv_cache_dtype;
};

PriceSubject subject_of(const MachineSpec& machine, const ModelShape& model,
                        const EngineSettings& settings);

/// Names everything in which a pool differs from what was measured, if it does.
std::optional<std::string> difference(const PriceSubject& measured, const PriceSubject& pool);

struct PriceList {
  Node provenance;
  PriceSubject subject;
  ListedTables tables;
};

bool holds_whole_steps(const ListedTables& tables);

/// Throws InputError with every problem in the document.
PriceList read_price_list(const Node& document);
/// The inverse of `read_price_list`, with times rounded to the nanosecond.
Node to_node(const PriceList& list);

/// A cell as seconds, from a nanosecond to an hour; or else nothing, and a fault.
/// `unit_digits` is 3 for milliseconds and 6 for microseconds.
std::optional<double> read_seconds(CsvTable& table, std::size_t column, int unit_digits);

}  // namespace orrery
