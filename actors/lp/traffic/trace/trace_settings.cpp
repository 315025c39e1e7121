#include "lp/traffic/trace/trace_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lp/traffic/formats/trace_file.hpp"

namespace orrery {
namespace {

constexpr std::array<Key, 10> column_keys{{
    {"time", Key::Type::text, "the arrival; without it, rate or concurrency gives the arrivals"},
    {"input_tokens", Key::Type::text, "the prompt's length"},
    {"output_tokens", Key::Type::text, "the answer's length"},
    {"priority", Key::Type::text, "a whole number, of which the lower goes first; or none"},
    {"class", Key::Type::text, "the name of the request's class; or none"},
    {"model", Key::Type::text, "the name of the model that it asks for; or none"},
    {"adapter", Key::Type::text, "the name of its LoRA adapter; or none"},
    {"conversation", Key::Type::text, "what the turns of one conversation have in common"},
    {"timeout", Key::Type::text, "how long its client waits for the whole answer; or none"},
    {"replica", Key::Type::text, "the name of the replica that must serve it; or none"},
}};

bool read_columns(const Fields& traffic, const Node& map, TraceHints& hints) {
  const Fields names = traffic.section(map, column_keys, "columns");
  std::vector<std::string> all;
  for (const Key& key : column_keys) {
    const std::string name = names.text(key.name).value_or("");
    if (!name.empty() && name != no_column && std::ranges::count(all, name) > 0) {
      traffic.refuse("columns", "names " + in_quotes(name) + " twice", "Give each its own.");
      return false;
    }
    all.push_back(name);
  }
  bool has_labels = false;
  for (const label::Index index : label::all) {
    const auto name = names.text(label::names[index]);
    if (name && name != no_column && index == label::traffic_class && !hints.finds_classes) {
      names.refuse(label::names[index], "cannot be read from the trace of one class",
                   "Move the trace and its columns out of the class, to beside 'classes'.");
      return false;
    }
    hints.label_columns[index] = name.value_or("");
    has_labels = has_labels || name;
  }
  // Labels alone leave the times and the lengths to the trace's format.
  if (!has_labels || !(all[0] + all[1] + all[2]).empty()) {
    hints.columns = TraceColumns{all[0], all[1], all[2]};
  }
  return names.is_valid();
}

/// Nothing if a key is malformed: reading the trace without it would only add false faults.
std::optional<TraceHints> read_hints(const Fields& traffic, TraceHints hints) {
  hints.hash_block_size = traffic.integer("hash_block_size");
  for (const TimeUnit unit : {TimeUnit::ns, TimeUnit::us, TimeUnit::ms, TimeUnit::s}) {
    if (traffic.text("time_unit") == unit_name(unit)) {
      hints.time_unit = unit;
    }
  }
  const Node* columns = traffic.node("columns");
  if ((columns != nullptr && !read_columns(traffic, *columns, hints)) ||
      (traffic.has("time_unit") && !hints.time_unit)) {
    return std::nullopt;
  }
  return hints;
}

void refuse_missing_labels(const Fields& traffic, const TraceSettings& trace) {
  const TraceTraits& traits = trace.survey.traits;
  for (const label::Index index : label::all) {
    const std::string& name = trace.hints.label_columns[index];
    if (!name.empty() && name != no_column && !traits.has_label[index]) {
      traffic.refuse(
          "columns",
          fmt::format("names {} for the {}, but no row of the trace gives one there",
                      in_quotes(name), label::names[index]),
          traits.unused_columns.empty() || std::ranges::count(traits.unused_columns, name) > 0
              ? "Remove it."
              : suggest(name, traits.unused_columns));
    }
  }
}

void refuse_idle_keys(const Fields& traffic, const TraceTraits& traits) {
  const auto refuse_unless = [&](bool has_effect, std::string_view key, const char* trace) {
    if (!has_effect && traffic.has(key)) {
      traffic.refuse(key, fmt::format("cannot go with {}", trace), "Remove it.");
    }
  };
  refuse_unless(!is_csv(traits.format), "hash_block_size", "a CSV trace, which has no hash ids");
  refuse_unless(traits.time_unit.has_value(), "time_unit", "a trace whose times are not numbers");
  refuse_unless(traits.has_arrivals, "coarse_times", "a trace that has no arrival times");
  refuse_unless(traits.has_arrivals || traits.time_unit, "speedup", "a trace that has no times");
}

std::optional<Problem> doubt_about_times(const TraceSettings& trace) {
  const TraceSurvey& survey = trace.survey;
  if (survey.traits.format == TraceFormat::recorded) {
    return std::nullopt;
  }
  std::optional<Problem> doubt;
  if (!trace.hints.time_unit && !trace.hints.columns) {
    doubt = doubt_about_unit(survey.pattern, survey.traits);
  }
  if (!doubt && !trace.coarse_times) {
    doubt = doubt_about_precision(survey.pattern, survey.traits);
  }
  if (doubt) {
    doubt->where = {trace.path};
  }
  return doubt;
}

void warn_of_unused_columns(const TraceSettings& trace, Problems& warnings) {
  const TraceTraits& traits = trace.survey.traits;
  // These formats always have more columns than Orrery reads.
  if (traits.unused_columns.empty() || traits.format == TraceFormat::burstgpt ||
      traits.format == TraceFormat::bailian || traits.format == TraceFormat::weka) {
    return;
  }
  std::vector<std::string> names;
  std::ranges::transform(traits.unused_columns, std::back_inserter(names), in_quotes);
  warnings.push_back({{trace.path},
                      fmt::format("these columns are not used: {}", fmt::join(names, ", ")),
                      "What they say of the requests is not simulated."});
}

}  // namespace

std::span<const Key> traffic_column_keys() {
  return column_keys;
}

std::optional<TraceSettings> read_trace_settings(const Fields& traffic,
                                                 const SourceOptions& options, Problems& problems,
                                                 Problems& warnings) {
  const auto path = traffic.text("trace");
  const auto hints = read_hints(traffic, options.hints);
  TraceSettings trace;
  if (!path || !hints || !collect(problems, [&] {
        trace = survey_trace_file(*path, options.base_folder, *hints, traffic.where("trace"));
      })) {
    return std::nullopt;
  }
  refuse_idle_keys(traffic, trace.survey.traits);
  refuse_missing_labels(traffic, trace);
  trace.speedup = traffic.number("speedup").value_or(1);
  if (const auto choice = traffic.text("coarse_times")) {
    trace.coarse_times = *choice == "spread" ? CoarseTimes::spread : CoarseTimes::keep;
  }
  if (traffic.text("trace_digest").value_or(trace.digest) != trace.digest) {
    traffic.refuse("trace_digest",
                   fmt::format("does not match {:?}, whose digest is {}", trace.path, trace.digest),
                   "Restore the original trace, or remove trace_digest to run this one.");
  }
  if (const auto doubt = doubt_about_times(trace)) {
    // A digest marks the record of an earlier run, which must stay repeatable.
    (traffic.has("trace_digest") ? warnings : problems).push_back(*doubt);
  }
  warn_of_unused_columns(trace, warnings);
  return trace;
}

void write_trace_settings(const TraceSettings& trace, Node& traffic) {
  const TraceTraits& traits = trace.survey.traits;
  traffic.set("trace", trace.path).set("trace_digest", trace.digest);
  if (traits.has_arrivals || traits.time_unit) {
    traffic.set("speedup", trace.speedup);
  }
  if (traits.time_unit) {
    traffic.set("time_unit", unit_name(*traits.time_unit));
  }
  if (traits.has_arrivals) {
    traffic.set("coarse_times", trace.coarse_times == CoarseTimes::spread ? "spread" : "keep");
  }
  if (trace.hints.hash_block_size) {
    traffic.set("hash_block_size", trace.hints.hash_block_size);
  }
  const TraceColumns columns = trace.hints.columns.value_or(TraceColumns{});
  std::vector<std::string> all{columns.time, columns.input_tokens, columns.output_tokens};
  all.insert(all.end(), trace.hints.label_columns.begin(), trace.hints.label_columns.end());
  Node names = Node::map();
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (!all[index].empty()) {
      names.set(column_keys[index].name, all[index]);
    }
  }
  if (trace.hints.columns || !names.children().empty()) {
    traffic.set("columns", names);
  }
}

}  // namespace orrery
