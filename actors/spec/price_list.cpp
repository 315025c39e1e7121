#include "spec/price_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "base/csv_table.hpp"
#include "base/schema_version.hpp"
#include "spec/model/gpu_shard.hpp"

namespace orrery {
namespace {

constexpr std::array<Key, 5> price_list_keys{{
    schema_version_key,
    {.name = "provenance", .help = "who measured the prices, and how", .required = true},
    {.name = "measured_for", .help = "the machine, model, width and types", .required = true},
    {.name = "from_law", .help = "the operators that are left to the law"},
    {.name = "tables", .help = "the times, by operator or kind of step", .required = true},
}};

constexpr std::array<Key, 4> price_provenance_keys{{
    {.name = "authored_by", .type = Key::Type::text, .help = "who made it", .required = true},
    {.name = "date", .type = Key::Type::text, .help = "when it was measured"},
    {.name = "notes", .type = Key::Type::text, .help = "how it was measured"},
    {.name = "files", .help = "the files that it was imported from"},
}};

constexpr std::array<Key, 7> price_subject_keys{{
    {.name = "machine", .type = Key::Type::text, .help = "the spec's name", .required = true},
    {.name = "model", .type = Key::Type::text, .help = "the shape's name", .required = true},
    {.name = "model_parameters", .type = Key::Type::integer, .help = "its size", .min = 1},
    {.name = "tensor_parallel_size",
     .type = Key::Type::integer,
     .help = "the width",
     .min = 1,
     .max = max_tensor_parallel_size,
     .required = true},
    {.name = "dtype", .type = Key::Type::text, .help = "such as bfloat16", .required = true},
    {.name = "quantization", .type = Key::Type::text, .help = "such as fp8"},
    {.name = "kv_cache_dtype", .type = Key::Type::text, .help = "auto, or fp8"},
}};

constexpr std::array<Key, 2> price_table_keys{{
    {.name = "species",
     .type = Key::Type::text,
     .help = "how the rows were obtained",
     .choices = "measured interpolated"},
    {.name = "rows", .type = Key::Type::text, .help = "CSV, after 'rows: |'", .required = true},
}};

PriceSubject read_price_subject(const Node& section, Problems& problems) {
  const Fields fields(section, price_subject_keys, "measured_for", problems);
  return {fields.text("machine").value_or(""),
          fields.text("model").value_or(""),
          fields.integer("model_parameters"),
          fields.integer("tensor_parallel_size").value_or(1),
          fields.text("dtype").value_or(""),
          fields.text("quantization").value_or(""),
          fields.text("kv_cache_dtype").value_or("auto")};
}

/// Nothing if a cell has a fault.
std::optional<PriceRow> read_price_row(CsvTable& table, std::span<const std::string_view> columns) {
  PriceRow row;
  bool is_sound = true;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const auto key = table.count(column, max_price_key);
    if (key == 0 && columns[column] != "prefill_cached_tokens") {
      table.refuse(column, "is no work", "Write 1 or more, or remove the row.");
    }
    row.keys[column] = key.value_or(0);
    is_sound = is_sound && key;
  }
  const auto seconds = read_seconds(table, columns.size(), 6);
  row.seconds = seconds.value_or(0);
  return is_sound && seconds ? std::optional(row) : std::nullopt;
}

std::vector<PriceRow> parse_price_rows(const std::string& text, const listed::Kind& kind) {
  const auto columns = key_columns(kind.keyed_by);
  CsvFormat format{kind.name};
  for (const std::string_view column : columns) {
    format.columns.push_back({column});
  }
  format.columns.push_back({"time_us"});
  std::istringstream in(text);
  CsvTable table(in, "", {&format, 1});
  std::vector<PriceRow> rows;
  std::set<decltype(PriceRow::keys)> seen;
  while (table.next_row()) {
    if (const auto row = read_price_row(table, columns)) {
      if (!seen.insert(row->keys).second) {
        table.refuse(0, "begins a key that an earlier row has", "Keep one of the rows.");
      }
      rows.push_back(*row);
    }
  }
  if (rows.empty()) {
    throw InputError({}, "there are no rows", "Add rows, or remove the table.");
  }
  return rows;
}

ListedTable read_listed_table(const Node& section, const listed::Kind& kind, Problems& problems) {
  const Fields fields(section, price_table_keys, fmt::format("tables.{}", kind.name), problems);
  ListedTable table{.is_interpolated = fields.text("species") == "interpolated"};
  Problems faults;
  if (const auto text = fields.text("rows")) {
    collect(faults, [&] { table.rows = parse_price_rows(*text, kind); });
  }
  const Location start = fields.where("rows");
  for (const Problem& fault : faults) {
    problems.push_back({{start.file, start.line == 0 ? 0 : start.line + fault.where.line},
                        fmt::format("tables.{}: {}", kind.name, fault.cause),
                        fault.remedy});
  }
  return table;
}

ListedTables read_listed_tables(const Node& section, Problems& problems) {
  std::vector<Key> keys;
  keys.reserve(listed::count);
  for (const listed::Kind& kind : listed::kinds) {
    keys.push_back({.name = kind.name});
  }
  const Fields fields(section, keys, "tables", problems);
  ListedTables tables;
  std::set<bool> are_steps;
  for (std::size_t index = 0; index < listed::count; ++index) {
    if (const Node* table = fields.node(keys[index].name)) {
      tables[index] = read_listed_table(*table, listed::kinds[index], problems);
      are_steps.insert(index >= listed::step_prefill);
    }
  }
  if (are_steps.size() != 1 && fields.is_valid()) {
    problems.push_back(
        {section.where(),
         are_steps.empty() ? "tables is empty" : "tables holds both operators and whole steps",
         "Give a price list tables of operators, or else of whole steps."});
  }
  return tables;
}

void read_from_law(const Node& names, ListedTables& tables, Problems& problems) {
  std::vector<std::string> known;
  for (std::size_t index = 0; index < listed::attention_mixed; ++index) {
    known.emplace_back(listed::kinds[index].name);
  }
  for (const Node& name : names.is_list() ? names.children() : std::vector{names}) {
    const std::size_t index = std::ranges::find(known, name.text()) - known.begin();
    const bool is_attention =
        index == listed::attention_prefill || index == listed::attention_decode;
    if (index == known.size()) {
      problems.push_back({name.where(),
                          "from_law has the unknown operator " + in_quotes(name.text()),
                          suggest(name.text(), known)});
    } else if (!tables[index].rows.empty() || holds_whole_steps(tables) ||
               (is_attention && !tables[listed::attention_mixed].rows.empty())) {
      problems.push_back({name.where(), "from_law has " + name.text() + ", which a table prices",
                          "Remove the one or the other."});
    } else {
      tables[index].from_law = true;
    }
  }
}

Node listed_table_node(const ListedTable& table, KeyedBy keyed_by) {
  const auto columns = key_columns(keyed_by);
  std::string text = fmt::format("{},time_us\n", fmt::join(columns, ","));
  for (const PriceRow& row : table.rows) {
    text += fmt::format("{},{:.3f}\n", fmt::join(std::span(row.keys).first(columns.size()), ","),
                        row.seconds * 1e6);
  }
  return Node::map(
      {{"species", table.is_interpolated ? "interpolated" : "measured"}, {"rows", text}});
}

Node price_subject_node(const PriceSubject& subject) {
  return Node::map({{"machine", subject.machine},
                    {"model", subject.model},
                    {"model_parameters", subject.model_parameters},
                    {"tensor_parallel_size", subject.tensor_parallel_size},
                    {"dtype", subject.dtype},
                    {"quantization", subject.quantization.empty() ? Node() : subject.quantization},
                    {"kv_cache_dtype", subject.kv_cache_dtype}});
}

}  // namespace

std::span<const std::string_view> key_columns(KeyedBy keyed_by) {
  using Names = std::vector<std::string_view>;
  static const std::array<Names, 5> columns{
      Names{"tokens"}, Names{"requests"}, Names{"decode_requests", "decode_context_tokens"},
      Names{"prefill_tokens", "prefill_cached_tokens"},
      Names{"decode_requests", "prefill_tokens", "prefill_cached_tokens", "decode_context_tokens"}};
  return columns[static_cast<std::size_t>(keyed_by)];
}

PriceSubject subject_of(const MachineSpec& machine, const ModelShape& model,
                        const EngineSettings& settings) {
  return {machine.name,           model.name,
          parameter_count(model), settings.tensor_parallel_size,
          settings.dtype,         settings.quantization,
          settings.kv_cache_dtype};
}

std::optional<std::string> difference(const PriceSubject& measured, const PriceSubject& pool) {
  const auto shown = [](const Node& value) { return value.is_null() ? "none" : value.text(); };
  const Node theirs = price_subject_node(measured);
  const Node ours = price_subject_node(pool);
  std::vector<std::string> parts;
  for (const Node& value : theirs.children()) {
    // Releases count a few small weights differently, such as those of an image encoder.
    const double ratio = as_number(value).value_or(0) / number_at(ours, "model_parameters");
    const bool is_moot =
        value.key() == "model_parameters" &&
        (value.is_null() || measured.model != pool.model || (ratio > 0.98 && ratio < 1.02));
    if (!is_moot && value.text() != ours.at(value.key()).text()) {
      parts.push_back(
          fmt::format("{} {}, not {}", value.key(), shown(value), shown(ours.at(value.key()))));
    }
  }
  if (parts.empty()) {
    return std::nullopt;
  }
  return fmt::format("it was measured for {}", fmt::join(parts, ", and for "));
}

bool holds_whole_steps(const ListedTables& tables) {
  return std::any_of(tables.begin() + listed::step_prefill, tables.end(),
                     [](const ListedTable& table) { return !table.rows.empty(); });
}

PriceList read_price_list(const Node& document) {
  check_schema_version(document);
  Problems problems;
  const Fields top(document, price_list_keys, "", problems);
  PriceList list;
  if (const Node* provenance = top.node("provenance")) {
    const Fields checked(*provenance, price_provenance_keys, "provenance", problems);
    list.provenance = *provenance;
  }
  if (const Node* subject = top.node("measured_for")) {
    list.subject = read_price_subject(*subject, problems);
  }
  if (const Node* tables = top.node("tables")) {
    list.tables = read_listed_tables(*tables, problems);
  }
  if (const Node* names = top.node("from_law")) {
    read_from_law(*names, list.tables, problems);
  }
  throw_if_any(problems);
  return list;
}

Node to_node(const PriceList& list) {
  Node from_law = Node::list();
  Node tables = Node::map();
  for (std::size_t index = 0; index < listed::count; ++index) {
    const listed::Kind& kind = listed::kinds[index];
    if (list.tables[index].from_law) {
      from_law.append(kind.name);
    } else if (!list.tables[index].rows.empty()) {
      tables.set(kind.name, listed_table_node(list.tables[index], kind.keyed_by));
    }
  }
  return Node::map({{"schema_version", 1},
                    {"provenance", list.provenance},
                    {"measured_for", price_subject_node(list.subject)},
                    {"from_law", from_law},
                    {"tables", tables}});
}

std::optional<double> read_seconds(CsvTable& table, std::size_t column, int unit_digits) {
  constexpr std::int64_t hour_ps = 3'600'000'000'000'000;
  const auto number = table.decimal(column);
  if (!number) {
    return std::nullopt;
  }
  const std::int64_t time_ps = number->scaled(12 - unit_digits).value_or(0);
  if (time_ps < 1000 || time_ps > hour_ps) {
    table.refuse(column, "is not a time from a nanosecond to an hour",
                 "Check the unit, or remove the row.");
    return std::nullopt;
  }
  return static_cast<double>(time_ps) / 1e12;
}

}  // namespace orrery
