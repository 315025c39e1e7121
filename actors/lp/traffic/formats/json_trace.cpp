#include "lp/traffic/formats/json_trace.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/decimal.hpp"
#include "lp/traffic/formats/hash_ids.hpp"
#include "lp/traffic/formats/json_values.hpp"
#include "lp/traffic/formats/recorded_trace.hpp"
#include "lp/traffic/formats/timestamp.hpp"
#include "lp/traffic/trace/labels.hpp"
#include "lp/traffic/trace/sessions.hpp"

namespace orrery {
namespace {

namespace dom = simdjson::dom;

constexpr std::int64_t mooncake_block_tokens = 512;
constexpr std::int64_t bailian_block_tokens = 16;
constexpr std::size_t most_faulty_objects = 20;
constexpr std::int64_t most_chat_id = std::numeric_limits<std::int64_t>::max();

/// Also reads `374.0`, as a table of floats saves it.
std::optional<std::int64_t> whole_number(dom::element value) {
  if (std::int64_t integer = 0; value.get(integer) == simdjson::SUCCESS) {
    return integer;
  }
  if (double real = 0;
      value.get(real) == simdjson::SUCCESS && real == std::floor(real) && std::abs(real) < 0x1p53) {
    return static_cast<std::int64_t>(real);
  }
  return std::nullopt;
}

/// The checked values of one object. Its faults are thrown with no location.
class JsonObject {
 public:
  /// `path` names an object inside another, such as `requests[2].`.
  explicit JsonObject(dom::element value, std::string path = "") : path_(std::move(path)) {
    if (value.get(object_) != simdjson::SUCCESS) {
      throw InputError({}, fmt::format("{} is not an object", shown(value)),
                       "Write objects, as in {\"key\": 1}.");
    }
  }

  /// Null counts as absent.
  std::optional<dom::element> find(std::string_view key) const {
    std::optional<dom::element> found;
    for (const dom::key_value_pair field : object_) {
      if (field.key == key && !field.value.is_null()) {
        if (found) {
          throw InputError({}, fmt::format("{}{} is given twice", path_, key), "Remove one.");
        }
        found = field.value;
      }
    }
    return found;
  }

  dom::element need(std::string_view key) const {
    const auto value = find(key);
    if (!value) {
      throw InputError({}, fmt::format("{}{} is missing", path_, key),
                       "Add it, or remove the object if it is not a request.");
    }
    return *value;
  }

  std::int64_t integer(std::string_view key, std::int64_t min, std::int64_t max) const {
    const auto value = whole_number(need(key));
    if (!value || *value < min || *value > max) {
      refuse(key, fmt::format("Write a whole number from {} to {}, without quotes.", min, max));
    }
    return *value;
  }

  /// `value` is that of `key`.
  std::int64_t time_ns(std::string_view key, dom::element value, TimeUnit unit) const {
    std::optional<std::int64_t> ns;
    if (value.is_number()) {
      // The shortest digits are those in the file, and scale with no binary rounding.
      const std::string digits = value.is_int64()
                                     ? fmt::to_string(value.get_int64().value_unsafe())
                                     : fmt::to_string(value.get_double().value_unsafe());
      if (const auto decimal = parse_decimal(digits)) {
        ns = decimal->scaled(static_cast<int>(unit));
      }
    }
    if (!ns) {
      refuse(key, fmt::format("Write a number of {}, under 146 years and without quotes. For "
                              "another unit, set traffic.time_unit (--time-unit).",
                              unit_name(unit)));
    }
    return *ns;
  }

  std::optional<Time> span(std::string_view key, TimeUnit unit) const {
    if (!find(key)) {
      return std::nullopt;
    }
    const std::int64_t ns = time_ns(key, need(key), unit);
    if (ns < 0 || ns > max_simulated_time.ns()) {
      refuse(key, "Write a time from 0 to 10 years.");
    }
    return Time::from_ns(ns);
  }

  bool has_text(std::string_view key, std::string_view expected) const {
    const auto value = find(key);
    std::string_view text;
    return value && value->get(text) == simdjson::SUCCESS && text == expected;
  }

  dom::array list(std::string_view key) const {
    dom::array items;
    if (need(key).get(items) != simdjson::SUCCESS) {
      refuse(key, "Write a list, in square brackets.");
    }
    return items;
  }

  [[noreturn]] void refuse(std::string_view key, std::string remedy) const {
    throw InputError({}, fmt::format("{}{} cannot be {}", path_, key, shown(need(key))),
                     std::move(remedy));
  }

  template <class Visit>
  void visit_keys_other_than(std::initializer_list<std::string_view> used,
                             const Visit& visit) const {
    for (const dom::key_value_pair field : object_) {
      if (std::ranges::find(used, field.key) == used.end() && !field.value.is_null()) {
        visit(field.key);
      }
    }
  }

  void note_keys_other_than(std::initializer_list<std::string_view> used,
                            TraceTraits& traits) const {
    visit_keys_other_than(used, [&](std::string_view key) { traits.note_unused(key); });
  }

  std::size_t size() const { return object_.size(); }
  const std::string& path() const { return path_; }

 private:
  static std::string shown(dom::element value) { return in_quotes(simdjson::minify(value)); }

  dom::object object_;
  std::string path_;
};

/// The keys of a row, under the names that `named` gives them or else their usual ones.
TraceColumns keys_of_row(const std::optional<TraceColumns>& named) {
  TraceColumns keys = named.value_or(TraceColumns{.time = "timestamp"});
  keys.input_tokens = keys.input_tokens.empty() ? "input_length" : keys.input_tokens;
  keys.output_tokens = keys.output_tokens.empty() ? "output_length" : keys.output_tokens;
  return keys;
}

/// What a list of hash ids means.
struct Hashing {
  std::int64_t block_tokens = 0;
  std::uint64_t scope = 0;
};

class JsonTraceReader : public JsonTrace {
 public:
  JsonTraceReader(std::istream& in, const std::string& file, TraceHints hints)
      : values_(in, file),
        hints_(std::move(hints)),
        keys_(keys_of_row(hints_.columns)),
        is_unread_(parse_next()) {
    if (!is_unread_) {
      stop("the file is empty", "Remove it, or add requests.");
    }
    note_faults([&] { read_format(JsonObject(value_)); });
    throw_if_any(problems_);
  }

  Location where() const override { return values_.where(); }

  std::optional<TraceRow> next() override {
    return next_sound<TraceRow>([&](const JsonObject& object) { return read_row(object); });
  }

  std::optional<AgentLog> next_log(std::uint64_t scope) override {
    return next_sound<AgentLog>([&](const JsonObject& object) {
      const bool is_global = object.has_text("hash_id_scope", "global");
      if (!is_global && object.find("hash_id_scope") &&
          !object.has_text("hash_id_scope", "local")) {
        object.refuse("hash_id_scope", R"(Write "local" or "global".)");
      }
      object.note_keys_other_than({"hash_id_scope", "block_size", "requests"}, traits_);
      return read_log(object,
                      {hints_.hash_block_size ? *hints_.hash_block_size
                                              : object.integer("block_size", 1, max_token_count),
                       is_global ? 0 : scope});
    });
  }

 private:
  std::optional<TraceFormat> format_of(const JsonObject& object) const {
    if (object.find("parent_chat_id")) {
      return TraceFormat::bailian;
    }
    if (!hints_.columns && object.find(recorded_time_key)) {
      return TraceFormat::recorded;
    }
    if (object.find(keys_.input_tokens) || object.find(keys_.output_tokens)) {
      return hints_.columns ? TraceFormat::json : TraceFormat::mooncake;
    }
    return object.find("requests") && !hints_.columns ? std::optional(TraceFormat::weka)
                                                      : std::nullopt;
  }

  void read_format(const JsonObject& first) {
    const auto format = format_of(first);
    if (!format) {
      TraceTraits seen;
      first.note_keys_other_than({}, seen);
      std::vector<std::string> keys;
      std::ranges::transform(seen.unused_columns, std::back_inserter(keys), in_quotes);
      throw InputError(
          {},
          fmt::format("the object has {}; its keys are {}",
                      hints_.columns ? "neither length that traffic.columns names"
                                     : "the keys of no known trace",
                      fmt::join(keys, ", ")),
          "Say in traffic.columns which are its time, input_tokens and output_tokens, as in "
          "--columns '{time: arrival_ms, input_tokens: in, output_tokens: out}'.");
    }
    traits_.format = *format;
    traits_.has_arrivals = hints_.columns
                               ? !keys_.time.empty()
                               : *format == TraceFormat::bailian ||
                                     (*format == TraceFormat::mooncake && first.find(keys_.time));
    if (*format == TraceFormat::recorded) {
      keys_.time = recorded_time_key;
      traits_.has_arrivals = true;
      traits_.time_unit = hints_.time_unit.value_or(TimeUnit::ns);
    }
    if (*format == TraceFormat::weka) {
      traits_.time_unit = hints_.time_unit.value_or(TimeUnit::s);
    }
  }

  template <class Record, class Read>
  std::optional<Record> next_sound(const Read& read) {
    std::optional<Record> record;
    while (!record && (std::exchange(is_unread_, false) || parse_next())) {
      note_faults([&] {
        const JsonObject object(value_,
                                list_ ? fmt::format("[{}].", items_taken_ - 1) : std::string());
        if (format_of(object).value_or(traits_.format) != traits_.format) {
          throw InputError({}, "the object has the keys of another format than the first",
                           "Keep to one of Mooncake, Bailian and Weka.");
        }
        record = read(object);
      });
    }
    if (!record) {
      throw_if_any(problems_);
    }
    return record;
  }

  template <class Work>
  void note_faults(const Work& work) {
    if (collect(problems_, work)) {
      return;
    }
    problems_.back().where = where();
    if (problems_.size() == 2 && problems_[0].cause == problems_[1].cause && !traits_.time_unit &&
        hints_.columns) {
      problems_.pop_back();  // It is a fault of the hints, which every row would repeat.
      throw InputError(problems_);
    }
    if (problems_.size() > most_faulty_objects) {
      problems_.pop_back();
      stop(fmt::format("more faults follow the {} above", most_faulty_objects),
           "Mend those, and the rows like them.");
    }
  }

  [[noreturn]] void stop(std::string cause, std::string remedy) {
    problems_.push_back({where(), std::move(cause), std::move(remedy)});
    throw InputError(problems_);
  }

  /// Moves to the next value of the file, or of the list that the file holds.
  bool parse_next() {
    while (!list_ || list_->first == list_->second) {
      list_.reset();
      std::optional<dom::element> value;
      if (!collect(problems_, [&] { value = values_.next(); })) {
        throw InputError(problems_);
      }
      if (!value) {
        return false;
      }
      value_ = *value;
      dom::array items;
      if (value_.get(items) != simdjson::SUCCESS && !wraps_rows(items)) {
        return true;
      }
      list_.emplace(items.begin(), items.end());
      items_taken_ = 0;
    }
    value_ = *list_->first;
    ++list_->first;
    ++items_taken_;
    return true;
  }

  /// Whether the value is `{"requests": [ROW, ...]}`, and not an agent's log.
  bool wraps_rows(dom::array& rows) const {
    return value_["requests"].get(rows) == simdjson::SUCCESS &&
           rows.at(0)[keys_.input_tokens].error() == simdjson::SUCCESS;
  }

  TimeUnit time_unit() {
    if (!traits_.time_unit) {
      const TimeUnit usual = traits_.format == TraceFormat::bailian ? TimeUnit::s : TimeUnit::ms;
      traits_.time_unit = hints_.columns && traits_.has_arrivals
                              ? unit_of_named_column(hints_, where())
                              : hints_.time_unit.value_or(usual);
    }
    return *traits_.time_unit;
  }

  std::int64_t read_time(const JsonObject& object, dom::element value) {
    std::string_view text;
    const auto date = value.get(text) == simdjson::SUCCESS ? dates_.read(text) : std::nullopt;
    const int kind = !date ? 0 : date->has_zone ? 1 : 2;
    if (first_time_kind_.value_or(kind) != kind) {
      object.refuse(keys_.time, "Write every time in the same way.");
    }
    first_time_kind_ = kind;
    traits_.has_real_times |= value.type() == dom::element_type::DOUBLE;
    return date ? date->ns : object.time_ns(keys_.time, value, time_unit());
  }

  /// Other logs have a `session_id` too, but their lengths are those of whole prompts.
  std::optional<std::string> session_of(const JsonObject& object) const {
    const auto id = traits_.format != TraceFormat::bailian &&
                            keys_.input_tokens == "input_length" &&
                            labels_.columns_of(label::conversation).empty()
                        ? object.find("session_id")
                        : std::nullopt;
    return id ? std::optional(simdjson::minify(*id)) : std::nullopt;
  }

  std::int64_t usual_block_tokens() const {
    return traits_.format == TraceFormat::bailian    ? bailian_block_tokens
           : traits_.format == TraceFormat::recorded ? recorded_block_tokens
                                                     : mooncake_block_tokens;
  }

  TraceRow read_row(const JsonObject& object) {
    const bool is_bailian = traits_.format == TraceFormat::bailian;
    const auto time = object.find(keys_.time);
    TraceRow row{.demand = read_demand(object, keys_.input_tokens, keys_.output_tokens,
                                       {hints_.hash_block_size.value_or(usual_block_tokens())})};
    // Most rows have no other key, and looking for one would slow the reading of all.
    const bool has_other_keys = object.size() > 2U + (time ? 1 : 0) + (ids_.empty() ? 0 : 1);
    const auto session = has_other_keys ? session_of(object) : std::nullopt;
    const bool is_later_turn = session && sessions_.has_begun(*session);
    row.has_own_time = traits_.has_arrivals && (!is_later_turn || time);
    if (row.has_own_time) {
      row.time_ns = read_time(object, time ? *time : object.need(keys_.time));
    } else if (time && !hints_.columns) {
      object.refuse(keys_.time, "The first request has no timestamp. Give it one.");
    }
    if (is_bailian) {
      row.demand.chat_id = object.integer("chat_id", 0, most_chat_id);
      row.demand.parent_chat_id = object.integer("parent_chat_id", -1, most_chat_id);
    } else if (session) {
      // AIPerf heeds a delay only where a turn has no timestamp.
      if (is_later_turn && !row.has_own_time && object.find("delay")) {
        row.demand.delay = object.span("delay", time_unit()).value();
      }
      sessions_.add_turn(*session, row);
      traits_.has_sessions = true;
    }
    if (has_other_keys) {
      const auto [name, link] = is_bailian ? std::pair("chat_id", "parent_chat_id")
                                : session  ? std::pair("session_id", "delay")
                                           : std::pair("", "");
      object.visit_keys_other_than(
          {keys_.time, keys_.input_tokens, keys_.output_tokens, "hash_ids", name, link},
          [&](std::string_view key) { read_label(object, key, row.demand); });
    }
    return row;
  }

  void read_label(const JsonObject& object, std::string_view key, Demand& demand) {
    const std::optional<label::Index> index = labels_.label_in(key);
    if (!index && traits_.format == TraceFormat::recorded && key == "session") {
      demand.labels.session = static_cast<std::uint32_t>(object.integer(key, 0, UINT32_MAX));
      return;
    }
    if (!index || (index == label::conversation && traits_.format == TraceFormat::bailian)) {
      return traits_.note_unused(key);
    }
    const dom::element value = object.need(key);
    if (value.is_array() || value.is_object()) {
      object.refuse(key, "Write a name or a number.");
    }
    const std::string cell = value.is_string()
                                 ? boost::trim_copy(std::string(value.get_string().value_unsafe()))
                                 : simdjson::minify(value);
    if (auto remedy =
            cell.empty() ? std::nullopt : labels_.read(*index, key, cell, where().line, demand)) {
      object.refuse(key, std::move(*remedy));
    }
  }

  AgentLog read_log(const JsonObject& agent, Hashing hashing) {
    AgentLog log;
    for (const dom::element item : agent.list("requests")) {
      const JsonObject object(item, fmt::format("{}requests[{}].", agent.path(), log.size()));
      object.note_keys_other_than({"t", "type", "requests", "duration_ms", "api_time", "think_time",
                                   "in", "out", "hash_ids"},
                                  traits_);
      AgentEntry entry{.at = object.span("t", time_unit())};
      if (object.has_text("type", "subagent") || object.find("requests")) {
        entry.took = object.span("duration_ms", TimeUnit::ms);
        entry.sub_agent = read_log(object, hashing);
      } else {
        entry.took = object.span("api_time", time_unit());
        entry.think_time = object.span("think_time", time_unit());
        entry.request = read_demand(object, "in", "out", hashing);
      }
      log.push_back(std::move(entry));
    }
    return log;
  }

  Demand read_demand(const JsonObject& object, std::string_view input_key,
                     std::string_view output_key, Hashing hashing) {
    Demand demand{.input_tokens = object.integer(input_key, 0, max_token_count),
                  .output_tokens = object.integer(output_key, 0, max_token_count)};
    read_ids(object);
    // Some traces name a last block that is not full, and some do not.
    const std::int64_t named_tokens = std::ssize(ids_) * hashing.block_tokens;
    if (!ids_.empty() && std::abs(named_tokens - demand.input_tokens) >= hashing.block_tokens) {
      throw InputError(
          {},
          fmt::format("{}hash_ids has {} ids, which does not suit {} tokens in blocks "
                      "of {}",
                      object.path(), ids_.size(), demand.input_tokens, hashing.block_tokens),
          "Set traffic.hash_block_size to the tokens that one id stands for.");
    }
    demand.content =
        content_of_blocks(ids_, hashing.block_tokens, demand.input_tokens, hashing.scope);
    return demand;
  }

  void read_ids(const JsonObject& object) {
    ids_.clear();
    if (!object.find("hash_ids")) {
      return;
    }
    traits_.has_hash_ids = true;
    traits_.has_stated_hash_size = hints_.hash_block_size.has_value();
    for (const dom::element item : object.list("hash_ids")) {
      if (std::uint64_t id = 0; item.get(id) == simdjson::SUCCESS) {
        ids_.push_back(id);
      } else if (const auto whole = whole_number(item)) {
        ids_.push_back(*whole);
      } else {
        object.refuse("hash_ids", "Write whole numbers, without quotes.");
      }
    }
  }

  JsonValues values_;
  TraceHints hints_;
  TraceColumns keys_;
  LabelReader labels_{hints_, traits_};
  dom::element value_;
  /// What is left of the list that `value_` is in, if it is in one.
  std::optional<std::pair<dom::array::iterator, dom::array::iterator>> list_;
  std::int64_t items_taken_ = 0;
  TimestampReader dates_;
  /// Numbers, dates with a zone and dates without one cannot be compared.
  std::optional<int> first_time_kind_;
  Sessions sessions_;
  Problems problems_;
  std::vector<std::uint64_t> ids_;
  /// The first object has told the format, but has not been returned.
  bool is_unread_;
};

}  // namespace

bool is_json_trace(std::istream& in, const std::string& file) {
  LineReader lines(in, file);
  std::string start;
  while (const auto line = start.size() < 2 ? lines.next() : std::nullopt) {
    if (is_remark(*line)) {
      continue;
    }
    for (std::size_t i = 0; i < line->size() && start.size() < 2; ++i) {
      start += (*line)[i] == ' ' || (*line)[i] == '\t' ? "" : line->substr(i, 1);
    }
  }
  return start == "{\"" || start == "[{" || start == "[]";
}

std::unique_ptr<JsonTrace> read_json_trace(std::istream& in, const std::string& file,
                                           const TraceHints& hints) {
  return std::make_unique<JsonTraceReader>(in, file, hints);
}

}  // namespace orrery
