#include "lp/traffic/traffic_settings.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/document.hpp"
#include "lp/traffic/generator.hpp"
#include "lp/traffic/open_traffic.hpp"
#include "lp/traffic/trace/speedup.hpp"
#include "lp/traffic/trace/trace_settings.hpp"

namespace orrery {
namespace {

using Type = Key::Type;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double most_requests = 1e9;
constexpr double most_tokens = max_token_count;
constexpr auto most_ns = static_cast<double>(max_simulated_time.ns());
// The defaults of `vllm bench serve`.
constexpr Lengths default_input_tokens{.min = 1024, .max = 1024};
constexpr Lengths default_output_tokens{.min = 128, .max = 128};

constexpr std::array<Key, 18> keys{{
    {"trace", Type::text, "a trace to replay, in CSV or JSON: Azure, Mooncake, AIPerf and more"},
    {"trace_digest", Type::text, "refuse the trace unless it has this digest"},
    {"speedup", Type::number, "divide the trace's times by this (default 1)", 1e-6, 1e9},
    {.name = "time_unit",
     .type = Type::text,
     .help = "the unit of a trace whose times are numbers",
     .choices = "s ms us ns"},
    {.name = "coarse_times",
     .type = Type::text,
     .help = "keep rounded times, or spread each group over its tick",
     .choices = "keep spread"},
    {"columns", Type::any, "a trace's own names: {time: A, input_tokens: B, output_tokens: C}"},
    {"hash_block_size", Type::integer, "the tokens that one of a trace's hash ids stands for", 1,
     most_tokens},
    {"requests", Type::integer, "how many requests to send", 1, most_requests},
    {"duration", Type::duration, "how long to send for, such as 10min", 1, most_ns},
    {"rate", Type::any, "a second: a number, inf (default) for all at once, or {0h: 2, 12h: 20}"},
    {"burstiness", Type::number, "1 is Poisson (default), less is burstier, inf is even", 1e-3,
     infinity},
    {"concurrency", Type::integer, "the most requests or conversations at a time", 1,
     most_requests},
    {"input_tokens", Type::any, "prompt length: a number (default 1024), {min, max} or {mean, cv}"},
    {"output_tokens", Type::any, "answer length: a number (default 128), {min, max} or {mean, cv}"},
    {"prefix_tokens", Type::integer, "shared tokens added before each first prompt (default 0)", 0,
     most_tokens},
    {"prefixes", Type::integer, "how many different prefixes there are (default 1)", 1,
     most_requests},
    {"turns", Type::any, "turns of a conversation: a number (default 1), {min, max} or {mean, cv}"},
    {"think_time", Type::any,
     "the pause before a turn: a time (default 0s), {min, max} or {mean, cv}"},
}};

// Two of these keys, where their value is no map.
constexpr Key plain_rate_key{"rate", Type::positive, "", 0, infinity};
constexpr Key plain_think_time_key{"think_time", Type::duration, "", 0, most_ns};

constexpr std::array<std::string_view, 6> keys_of_traces{
    "speedup", "trace_digest", "hash_block_size", "time_unit", "coarse_times", "columns"};

constexpr std::array<Key, 4> pause_keys{{
    {"min", Type::duration, "the shortest pause", 0, most_ns},
    {"max", Type::duration, "the longest pause", 0, most_ns},
    {"mean", Type::duration, "the mean pause", 1, most_ns},
    {"cv", Type::number, "the standard deviation over the mean", 0, 100},
}};

constexpr std::array<Key, 4> length_keys{{
    {"min", Type::integer, "the shortest length", 1, most_tokens},
    {"max", Type::integer, "the longest length", 1, most_tokens},
    {"mean", Type::number, "the mean length", 1, most_tokens},
    {"cv", Type::number, "the standard deviation over the mean", 0, 100},
}};

constexpr const char* length_remedy =
    "Write a whole number from 1 to 2147483647, or {min: 819, max: 1024}, or {mean: 1000, cv: "
    "1.2}.";

/// The map that a file has in quotes, such as `'{min:1,max:9}'`; or else `value` itself.
Node expand_inline_map(const Node& value) {
  if (!value.text().starts_with('{')) {
    return value;
  }
  std::string spaced;
  for (const char c : value.text()) {
    spaced += c == ':' ? ": " : std::string(1, c);
  }
  Node parsed;
  Problems left_to_caller;
  if (!collect(left_to_caller, [&] { parsed = parse_document(spaced, value.where().file); })) {
    return value;
  }
  Node map = Node::map().locate(value.where());
  for (Node entry : parsed.children()) {
    map.append(entry.locate(value.where()), entry.key());
  }
  return map;
}

/// `table` is `length_keys` or `pause_keys`.
Lengths read_length_map(const Node& map, const Fields& traffic, std::string_view key,
                        std::span<const Key> table) {
  const Fields fields = traffic.section(map, table, key);
  const bool is_pause = table[0].type == Type::duration;
  const bool is_uniform = fields.has("min");
  if (fields.has("max") != is_uniform || fields.has("mean") == is_uniform ||
      fields.has("cv") == is_uniform) {
    traffic.refuse(
        key, "needs either min and max, or mean and cv",
        is_pause ? "Write 20s, or {min: 5s, max: 1min}, or {mean: 20s, cv: 1}." : length_remedy);
    return {};
  }
  if (!is_uniform) {
    return {.kind = Lengths::Kind::log_normal,
            .mean = is_pause ? static_cast<double>(fields.duration_ns("mean").value_or(1))
                             : fields.number("mean").value_or(1),
            .cv = fields.number("cv").value_or(0)};
  }
  const auto bound = [&](std::string_view name) {
    return is_pause ? fields.duration_ns(name) : fields.integer(name);
  };
  if (bound("max") && bound("min") > bound("max")) {
    fields.refuse("min",
                  fmt::format("is above max: {} > {}", fields.text("min").value(),
                              fields.text("max").value()),
                  "Swap them.");
  }
  return {.min = bound("min").value_or(1), .max = bound("max").value_or(max_token_count)};
}

Lengths read_lengths(const Fields& traffic, std::string_view key, const Lengths& fallback) {
  if (traffic.node(key) == nullptr) {
    return fallback;
  }
  const Node value = expand_inline_map(*traffic.node(key));
  if (value.is_map()) {
    return read_length_map(value, traffic, key, length_keys);
  }
  const auto count = as_integer(value);
  if (!count || *count < 1 || *count > max_token_count) {
    traffic.refuse(key, "cannot be " + (value.is_list() ? "a list" : in_quotes(value.text())),
                   length_remedy);
    return fallback;
  }
  return {.min = *count, .max = *count};
}

Node lengths_node(const Lengths& lengths) {
  if (lengths.kind == Lengths::Kind::log_normal) {
    return Node::map({{"mean", lengths.mean}, {"cv", lengths.cv}});
  }
  return lengths.min == lengths.max ? Node(lengths.min)
                                    : Node::map({{"min", lengths.min}, {"max", lengths.max}});
}

/// A key that may be a map, checked as what it is when it is not.
Fields as_plain(const Fields& fields, const Key& key, Problems& problems) {
  const Node* value = fields.node(key.name);
  std::string path = fields.path_of("");
  path.pop_back();
  return {Node::map({{std::string(key.name), value != nullptr ? *value : Node()}}),
          {&key, 1},
          path,
          problems};
}

Lengths read_think_time(const Fields& fields, Problems& problems) {
  if (const Node* value = fields.node("think_time");
      value != nullptr && expand_inline_map(*value).is_map()) {
    return read_length_map(expand_inline_map(*value), fields, "think_time", pause_keys);
  }
  const std::int64_t ns =
      as_plain(fields, plain_think_time_key, problems).duration_ns("think_time").value_or(0);
  return {.min = ns, .max = ns};
}

Node pause_node(const Lengths& pause) {
  const auto time = [](std::int64_t ns) { return Node::plain(duration_text(ns)); };
  if (pause.kind == Lengths::Kind::log_normal) {
    return Node::map({{"mean", time(std::llround(pause.mean))}, {"cv", pause.cv}});
  }
  return pause.min == pause.max ? time(pause.min)
                                : Node::map({{"min", time(pause.min)}, {"max", time(pause.max)}});
}

void refuse_each(const Fields& fields, std::initializer_list<std::string_view> names,
                 const std::string& cause, const std::string& remedy) {
  for (const std::string_view name : names) {
    if (fields.has(name)) {
      fields.refuse(name, cause, remedy);
    }
  }
}

bool is_paced(const TrafficSettings& settings) {
  return settings.rate && std::isfinite(*settings.rate);
}

/// Refuses generated traffic that would never end, or end too late.
void check_generated_end(const Fields& fields, const TrafficSettings& settings) {
  const Node* written_rate = fields.node("rate");
  if (!fields.has("requests") && !fields.has("duration") &&
      (written_rate == nullptr || !expand_inline_map(*written_rate).is_map())) {
    fields.refuse("requests", "is missing, so the traffic has no end",
                  "Add requests (such as 1000), duration (such as 10min) or a trace.");
  }
  if (fields.has("rate") && !settings.rate) {
    return;
  }
  const double rate = settings.rate.value_or(infinity);
  if (settings.duration && !fields.has("requests") && !fields.has("concurrency")) {
    if (!is_paced(settings)) {
      fields.refuse("duration", "alone would send endless requests at once",
                    "Add a finite rate, a concurrency or a number of requests.");
    } else if (rate * settings.duration->seconds() > most_requests) {
      fields.refuse("rate", "would send over a billion requests in that duration",
                    "Lower the rate or the duration.");
    }
  }
  if (settings.requests && !fields.has("duration") &&
      Time::from_seconds(static_cast<double>(*settings.requests) / rate) > max_simulated_time) {
    fields.refuse("rate", "would spread the requests over more than 10 years",
                  "Raise the rate, or send fewer requests.");
  }
}

void read_changing_rate(const Fields& fields, const Node& map, TrafficSettings& settings,
                        Problems& problems) {
  settings.rate_curve = read_rate_curve(map, fields.path_of("rate"), problems);
  if (settings.rate_curve.empty()) {
    return;
  }
  const Time end = settings.duration.value_or(settings.rate_curve.back().at);
  if (!fields.has("requests")) {
    settings.duration = end;
  }
  if (const double arrivals = arrivals_until(settings.rate_curve, end); arrivals > 0) {
    settings.rate = arrivals / end.seconds();
  } else {
    fields.refuse("rate", "is 0 for as long as the traffic lasts", "Raise it at some time.");
  }
}

void read_pace(const Fields& fields, TrafficSettings& settings, Problems& problems) {
  if (const Node* rate = fields.node("rate");
      rate != nullptr && expand_inline_map(*rate).is_map()) {
    read_changing_rate(fields, expand_inline_map(*rate), settings, problems);
  } else {
    settings.rate = as_plain(fields, plain_rate_key, problems).number("rate");
  }
  settings.burstiness = fields.number("burstiness").value_or(1);
  if (!fields.has("rate") || settings.rate == infinity) {
    refuse_each(fields, {"burstiness"}, "needs a finite rate", "Add one, or remove burstiness.");
  }
}

void read_sharing(const Fields& fields, TrafficSettings& settings, Problems& problems) {
  settings.prefix_tokens = fields.integer("prefix_tokens").value_or(0);
  settings.prefixes = fields.integer("prefixes").value_or(1);
  // With 0 tokens or 1 turn the other key is let be, so that a sweep can include those.
  if (!fields.has("prefix_tokens")) {
    refuse_each(fields, {"prefixes"}, "needs prefix_tokens", "Add it, or remove prefixes.");
  }
  if (!fields.has("turns")) {
    refuse_each(fields, {"think_time"}, "needs turns", "Add it, or remove think_time.");
  }
  const Lengths turns = read_lengths(fields, "turns", {});
  if (std::max(static_cast<double>(turns.max), turns.mean) > max_turns) {
    fields.refuse("turns", "is above 10,000", "Make the conversations shorter.");
  }
  const Lengths think_time_ns = read_think_time(fields, problems);
  if (turns.max > 1 || turns.kind == Lengths::Kind::log_normal) {
    settings.turns = turns;
    settings.think_time_ns = think_time_ns;
  }
}

void read_generated(const Fields& fields, TrafficSettings& settings, Problems& problems) {
  for (const std::string_view key : keys_of_traces) {
    refuse_each(fields, {key}, "needs a trace", "Add a trace, or remove it.");
  }
  read_pace(fields, settings, problems);
  read_sharing(fields, settings, problems);
  settings.input_tokens = read_lengths(fields, "input_tokens", default_input_tokens);
  settings.output_tokens = read_lengths(fields, "output_tokens", default_output_tokens);
  settings.expected_requests = settings.requests;
  check_generated_end(fields, settings);
}

/// Counts the requests that will be replayed, and refuses a replay that ends too late.
void check_trace_end(const Fields& fields, const TraceSettings& trace, TrafficSettings& settings) {
  std::int64_t count = std::min(trace.survey.rows, settings.requests.value_or(trace.survey.rows));
  Time last = Speedup(trace.speedup).arrival(trace.span_ns());
  const bool may_end_sooner = settings.duration || count < trace.survey.rows;
  if (may_end_sooner && last > settings.duration.value_or(max_simulated_time)) {
    const auto replay = open_workload(settings, Random(0, "traffic"));
    for (count = 0; const auto demand = replay->next(); ++count) {
      last = demand->at;
    }
  }
  settings.expected_requests = count;
  if (last > max_simulated_time) {
    fields.refuse("trace", "would take more than 10 years to replay",
                  "Look for a wrong time in it, set time_unit, raise speedup, or set a duration.");
  }
}

void read_trace(const Fields& fields, const SourceOptions& options, TrafficSettings& settings,
                Problems& problems, Problems& warnings) {
  refuse_each(fields, {"prefix_tokens", "prefixes", "turns", "think_time"},
              "is for generated traffic, and cannot go with a trace", "Remove it, or the trace.");
  refuse_each(fields, {"input_tokens", "output_tokens"},
              "cannot go with a trace, which has its own lengths", "Remove it, or the trace.");
  settings.trace = read_trace_settings(fields, options, problems, warnings);
  if (!settings.trace) {
    return;
  }
  if (settings.has_timed_trace()) {
    refuse_each(fields, {"rate", "burstiness"}, "cannot go with a trace, which has its own times",
                "Remove it. To change a trace's pace, use speedup; to take only its lengths, give "
                "columns with no time.");
  } else {
    read_pace(fields, settings, problems);
  }
  if (settings.requests > settings.trace->survey.rows) {
    warnings.push_back(
        {fields.where("requests"),
         fmt::format("{} is {}, but the trace has only {}", fields.path_of("requests"),
                     *settings.requests, settings.trace->survey.rows),
         "The whole trace is replayed, once."});
  }
  check_trace_end(fields, *settings.trace, settings);
}

/// A file of lengths may be one whose time column was overlooked, so it is not sent all at once
/// unasked.
bool lacks_arrivals(const Fields& fields, const TrafficSettings& settings) {
  return settings.trace && !settings.has_timed_trace() && !settings.has_format(TraceFormat::weka) &&
         !fields.has("rate") && !fields.has("concurrency");
}

}  // namespace

Problem too_many_at_once() {
  return {{},
          "more than 5,000,000 requests are sent at one instant",
          "Give the traffic a finite rate, or a lower concurrency."};
}

bool TrafficSettings::is_open_loop() const {
  return has_timed_trace() || is_paced(*this);
}

std::int64_t TrafficSettings::first_burst() const {
  if (trace || is_paced(*this)) {
    return 0;
  }
  constexpr auto endless = static_cast<std::int64_t>(most_requests);
  const std::int64_t most_turns = !turns                                  ? 1
                                  : turns->kind == Lengths::Kind::uniform ? turns->max
                                                                          : max_turns;
  return std::min(requests.value_or(endless) / most_turns, concurrency.value_or(endless));
}

std::span<const Key> traffic_source_keys() {
  return keys;
}

std::span<const Key> traffic_length_keys() {
  return length_keys;
}

std::span<const Key> traffic_pause_keys() {
  return pause_keys;
}

bool suits_source(std::string_view key, bool has_trace,
                  const std::function<bool(std::string_view)>& has_key) {
  if (key == "concurrency" || std::ranges::count(keys_of_traces, key) > 0) {
    return key == "concurrency" || has_trace;
  }
  return !has_trace && (key != "burstiness" || has_key("rate")) &&
         (key != "think_time" || has_key("turns")) &&
         (key != "prefixes" || has_key("prefix_tokens"));
}

TrafficSettings read_source(const Fields& fields, const SourceOptions& options, Problems& problems,
                            Problems& warnings) {
  TrafficSettings settings;
  settings.requests = fields.integer("requests");
  settings.concurrency = fields.integer("concurrency");
  if (const auto duration_ns = fields.duration_ns("duration")) {
    settings.duration = Time::from_ns(*duration_ns);
  }
  if (fields.has("trace")) {
    collect(problems, [&] { read_trace(fields, options, settings, problems, warnings); });
  } else {
    read_generated(fields, settings, problems);
  }
  if (lacks_arrivals(fields, settings)) {
    settings.rate = options.default_rate;
    if (!settings.rate) {
      fields.refuse("trace", "has no arrival times",
                    "Add a rate (inf is all at once) or a concurrency. If it does have times, "
                    "name them as 'time' in traffic.columns.");
    }
  }
  return settings;
}

Node to_node(const TrafficSettings& settings) {
  Node node = Node::map();
  if (settings.trace) {
    write_trace_settings(*settings.trace, node);
  }
  if (settings.requests) {
    node.set("requests", settings.requests);
  }
  if (settings.duration) {
    node.set("duration", Node::plain(duration_text(settings.duration->ns())));
  }
  if (settings.rate) {
    node.set("rate",
             settings.rate_curve.empty() ? Node(settings.rate) : to_node(settings.rate_curve));
  }
  if (is_paced(settings)) {
    node.set("burstiness", settings.burstiness);
  }
  if (settings.concurrency) {
    node.set("concurrency", settings.concurrency);
  }
  if (!settings.trace) {
    node.set("input_tokens", lengths_node(settings.input_tokens));
    node.set("output_tokens", lengths_node(settings.output_tokens));
  }
  if (settings.prefix_tokens > 0) {
    node.set("prefix_tokens", settings.prefix_tokens);
    node.set("prefixes", settings.prefixes);
  }
  if (settings.turns) {
    node.set("turns", lengths_node(*settings.turns));
    node.set("think_time", pause_node(settings.think_time_ns));
  }
  return node;
}

}  // namespace orrery
