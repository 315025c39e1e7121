#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "lp/traffic/trace/speedup.hpp"
#include "lp/traffic/traffic.hpp"

namespace orrery {
namespace {

constexpr auto longest_wait_ns = static_cast<double>(max_simulated_time.ns());
/// For a trace's rows that name no class, beside those that do.
constexpr const char* default_class = "default";

constexpr std::array<Key, 5> client_keys{{
    {"priority", Key::Type::integer, "lower goes first, under a priority policy (default 0)",
     -max_priority, max_priority},
    {"timeout", Key::Type::duration, "how long a client waits for a whole answer", 1e6,
     longest_wait_ns},
    {"retries", Key::Type::integer, "how often it tries again after a timeout, rejection or loss",
     0, 100},
    {"retry_backoff", Key::Type::duration,
     "the pause before a retry, doubled each time (default 0s)", 0, longest_wait_ns},
    {"adapters", Key::Type::integer, "how many LoRA adapters the requests draw from (default 0)", 0,
     max_adapters},
}};

std::vector<Key> source_and_client_keys_with(std::initializer_list<Key> own) {
  std::vector<Key> all(traffic_source_keys().begin(), traffic_source_keys().end());
  all.insert(all.end(), client_keys.begin(), client_keys.end());
  all.insert(all.end(), own);
  return all;
}

bool is_among(std::string_view key, std::span<const Key> table) {
  return std::ranges::count(table, key, &Key::name) > 0;
}

std::optional<Time> time_under(const Fields& fields, std::string_view key) {
  const auto ns = fields.duration_ns(key);
  return ns ? std::optional(Time::from_ns(*ns)) : std::nullopt;
}

/// No request is sent after this time.
Time last_send(const TrafficSettings& source) {
  Time last = Time::infinity();
  if (source.has_timed_trace() && !source.waits_for_replies()) {
    last = Speedup(source.trace->speedup).arrival(source.trace->span_ns());
  } else if (!source.trace && !source.waits_for_replies() && source.requests &&
             source.rate_curve.empty()) {
    last =
        Time::from_seconds(static_cast<double>(*source.requests) / source.rate.value_or(HUGE_VAL));
  }
  return std::min(last, source.duration.value_or(last));
}

class TrafficReader {
 public:
  TrafficReader(const Node& section, const TrafficOptions& options, Problems& problems,
                Problems& warnings)
      : options_(options),
        problems_(problems),
        warnings_(warnings),
        top_(section, traffic_keys(), "traffic", problems),
        has_shared_trace_(top_.has("trace")) {}

  Traffic read() {
    traffic_.requests = top_.integer("requests");
    traffic_.duration = time_under(top_, "duration");
    traffic_.warmup = time_under(top_, "warmup").value_or(Time());
    if (has_shared_trace_ || !top_.has("classes")) {
      add_source(top_, "");
      traffic_.duration = traffic_.sources[0].settings.duration;
    }
    if (const Node* classes = top_.node("classes")) {
      read_classes(*classes);
    }
    add_classes_of_rows();
    refuse_unused_defaults();
    traffic_.classes.clear();
    for (auto& entry : classes_) {
      entry.second.adapters_before = adapters_;
      adapters_ += entry.second.adapters;
      traffic_.classes.push_back(entry.second);
    }
    for (TrafficSource& source : traffic_.sources) {
      number_labels(source);
    }
    check_whole();
    return std::move(traffic_);
  }

 private:
  void add_source(const Fields& fields, const std::string& name) {
    const Node* trace = fields.node("trace");
    const TraceHints hints{.finds_models = options_.has_several_models && !fields.has("model"),
                           .finds_adapters = options_.has_lora,
                           .finds_classes = name.empty()};
    traffic_.sources.push_back({read_source(fields,
                                            {trace != nullptr ? options_.folder_of(*trace) : "",
                                             hints, options_.default_rate},
                                            problems_, warnings_),
                                name});
  }

  void read_classes(const Node& classes) {
    const auto is_class = [](const Node& each) { return each.is_map() || each.is_null(); };
    if (!classes.is_map() || std::ranges::none_of(classes.children(), is_class)) {
      return top_.refuse("classes", "names no class",
                         "Put each class's keys under its name: 'classes: {chat: {rate: 2}}'.");
    }
    if (std::ssize(classes.children()) > max_traffic_names) {
      return top_.refuse("classes", fmt::format("has more than {} classes", max_traffic_names),
                         "Join those that are alike.");
    }
    for (const Node& each : classes.children()) {
      const std::string path = "traffic.classes." + each.key();
      if (!is_printable_name(each.key())) {
        problems_.push_back({each.where(), "a class cannot be named " + in_quotes(each.key()),
                             "Use 1 to 200 printable characters."});
        continue;
      }
      const bool has_source =
          !has_shared_trace_ || std::ranges::any_of(each.children(), [](const Node& entry) {
            return is_among(normal_key(entry.key()), traffic_source_keys());
          });
      const Fields fields(with_defaults(each, has_source), traffic_class_keys(), path, problems_);
      if (has_source && is_class(each)) {
        add_source(fields, each.key());
      }
      add_class(fields, each.key(), each.where());
    }
    std::ranges::sort(traffic_.sources, {}, &TrafficSource::name);
  }

  /// Whether a class that lacks `key` takes the value that stands beside `classes`.
  bool inherits(const Fields& own, std::string_view key, bool has_source) const {
    const auto is_given = [&](std::string_view other) { return own.has(other) || top_.has(other); };
    if (is_among(key, client_keys)) {
      return key != "retry_backoff" || is_given("retries");
    }
    if (key == "duration" || key == "requests") {
      return has_source && (key == "duration" || !own.has("trace"));
    }
    return !has_shared_trace_ && is_among(key, traffic_source_keys()) &&
           suits_source(key, own.has("trace"), is_given);
  }

  Node with_defaults(const Node& written, bool has_source) {
    if (!written.is_map() && !written.is_null()) {
      return written;
    }
    Problems found_again_later;
    const Fields own(written, traffic_class_keys(), "", found_again_later);
    Node merged = Node::map().locate(written.where());
    for (const Node& entry : written.children()) {
      const bool outlasts_all = entry.key() == "duration" && traffic_.duration &&
                                time_under(own, "duration") > traffic_.duration;
      if (!entry.is_null()) {
        merged.append(outlasts_all ? *top_.node("duration") : entry, entry.key());
      }
    }
    for (const Key& key : traffic_keys()) {
      if (top_.node(key.name) != nullptr && !own.has(key.name) &&
          inherits(own, key.name, has_source)) {
        merged.append(*top_.node(key.name), std::string(key.name));
        used_defaults_.insert(key.name);
      }
    }
    return merged;
  }

  void add_class(const Fields& fields, const std::string& name, const Location& where) {
    TrafficClass& added = classes_[name] = {
        .name = name,
        .priority = static_cast<std::int32_t>(fields.integer("priority").value_or(0)),
        .patience = {time_under(fields, "timeout").value_or(Time::infinity()),
                     fields.integer("retries").value_or(0),
                     time_under(fields, "retry_backoff").value_or(Time())},
        .adapters = fields.integer("adapters").value_or(0),
        .where = where};
    if (const auto model = fields.text("model")) {
      added.model = model_number({*model, fields.where("model")});
    }
    if (const Node* slo = fields.node("slo")) {
      added.slo = read_slo(*slo, fields.path_of("slo"), problems_);
    }
    if (fields.has("retry_backoff") && !fields.has("retries")) {
      fields.refuse("retry_backoff", "needs retries", "Add them, or remove retry_backoff.");
    }
  }

  /// The classes that only the section's own requests have, which take the section's own keys.
  void add_classes_of_rows() {
    std::vector<std::string> names;
    if (!traffic_.sources.empty() && traffic_.sources[0].name.empty()) {
      const TrafficSettings& settings = traffic_.sources[0].settings;
      if (has_shared_trace_ && !settings.trace) {
        return;  // It has been refused.
      }
      for (const RowKind& kind : kinds_of(settings)) {
        names.push_back(class_name(traffic_.sources[0], kind.traffic_class));
      }
    }
    for (const auto& [name, declared] : classes_) {
      if (has_shared_trace_ && std::ranges::count(names, name) == 0 &&
          std::ranges::count(traffic_.sources, name, &TrafficSource::name) == 0) {
        problems_.push_back(
            {declared.where, "no row of the trace has the class " + in_quotes(name),
             traffic_.sources[0].settings.has_label(label::traffic_class)
                 ? suggest(name, names)
                 : "Name its column as 'class' in traffic.columns, or give the class a rate."});
      }
    }
    for (const std::string& name : names) {
      if (!classes_.contains(name)) {
        add_class(top_, name, top_.where("adapters"));
        std::ranges::transform(client_keys, std::inserter(used_defaults_, used_defaults_.end()),
                               &Key::name);
      }
    }
  }

  void refuse_unused_defaults() const {
    for (const Key& key : traffic_class_keys()) {
      const bool is_default =
          is_among(key.name, client_keys) ||
          (!has_shared_trace_ && key.name != "duration" && key.name != "requests");
      if (top_.has("classes") && !classes_.empty() && top_.node(key.name) != nullptr &&
          is_default && !used_defaults_.contains(key.name)) {
        top_.refuse(key.name, "is a default for the classes, but none of them takes it",
                    fmt::format("Remove it, or set it in a class, as traffic.classes.{}.{}.",
                                classes_.begin()->first, key.name));
      }
    }
  }

  static std::set<RowKind> kinds_of(const TrafficSettings& settings) {
    return settings.trace && !settings.trace->survey.kinds.empty() ? settings.trace->survey.kinds
                                                                   : std::set<RowKind>{{}};
  }

  std::string class_name(const TrafficSource& source, std::size_t number) const {
    if (number > 0) {
      return source.settings.trace->survey.traits.names[label::traffic_class][number - 1].text;
    }
    const bool has_others = top_.has("classes") || source.settings.has_label(label::traffic_class);
    return source.name.empty() && has_others ? default_class : source.name;
  }

  std::uint8_t model_number(const NamedModel& model) {
    std::vector<NamedModel>& models = traffic_.models;
    const auto index = std::ranges::find(models, model.name, &NamedModel::name) - models.begin();
    if (index == std::ssize(models)) {
      models.push_back(model);
    }
    return static_cast<std::uint8_t>(index + 1);
  }

  void number_labels(TrafficSource& source) {
    const std::optional<TraceSettings>& trace = source.settings.trace;
    if (trace) {
      const auto& names = trace->survey.traits.names;
      source.classes.resize(1 + names[label::traffic_class].size());
      for (const TraceName& name : names[label::model]) {
        source.models.push_back(model_number({name.text, {trace->path, name.line}}));
      }
      for (const TraceName& name : names[label::adapter]) {
        const auto entry = adapter_numbers_.try_emplace(name.text, adapters_ + 1);
        adapters_ += entry.second ? 1 : 0;
        source.adapters.push_back(static_cast<std::uint16_t>(entry.first->second));
      }
    }
    for (const RowKind& kind : kinds_of(source.settings)) {
      const auto own = classes_.find(class_name(source, kind.traffic_class));
      if (own == classes_.end()) {
        continue;  // Its trace has been refused.
      }
      const TrafficClass& each = own->second;
      source.classes[kind.traffic_class] =
          static_cast<std::uint16_t>(std::distance(classes_.begin(), own));
      note_use({kind.model > 0 ? source.models[kind.model] : each.model,
                kind.has_adapter || each.adapters > 0,
                kind.has_adapter ? Location{trace->path} : each.where});
    }
  }

  void note_use(const ModelUse& use) {
    if (std::ranges::none_of(traffic_.uses, [&](const ModelUse& other) {
          return other.model == use.model && other.has_adapters == use.has_adapters;
        })) {
      traffic_.uses.push_back(use);
    }
  }

  void check_whole() {
    if (traffic_.classes.empty()) {
      traffic_.classes.emplace_back();
    }
    if (adapters_ > max_adapters) {
      top_.refuse("classes", fmt::format("has {} adapters in all", adapters_),
                  fmt::format("Keep to {}.", max_adapters));
    }
    if (std::ssize(traffic_.models) > max_traffic_names ||
        std::ssize(traffic_.classes) > max_traffic_names) {
      top_.refuse("classes", "has too many classes or models, with those in traces",
                  fmt::format("Keep to {} of each.", max_traffic_names));
    }
    const bool goes_on = traffic_.any([&](const TrafficSettings& source) {
      return last_send(source) >= traffic_.warmup && source.duration != traffic_.warmup;
    });
    if (!goes_on && traffic_.warmup > Time() && !traffic_.sources.empty()) {
      top_.refuse("warmup", "lasts as long as the traffic, so no request would be counted",
                  "Shorten it, or send for longer: a duration includes it.");
    }
  }

  const TrafficOptions& options_;
  Problems& problems_;
  Problems& warnings_;
  Fields top_;
  /// Whether the section has a trace of its own, whose rows say which class they are of.
  bool has_shared_trace_;
  Traffic traffic_;
  std::map<std::string, TrafficClass> classes_;
  std::set<std::string_view> used_defaults_;
  std::map<std::string, std::int64_t> adapter_numbers_;
  std::int64_t adapters_ = 0;
};

}  // namespace

std::span<const Key> traffic_keys() {
  static const std::vector<Key> table = source_and_client_keys_with(
      {{"warmup", Key::Type::duration, "leave requests sent before this out of the statistics", 0,
        longest_wait_ns},
       {"classes", Key::Type::any,
        "kinds of traffic by name, each with its own keys and results"}});
  return table;
}

std::span<const Key> traffic_class_keys() {
  static const std::vector<Key> table = source_and_client_keys_with(
      {{"model", Key::Type::text, "the model that its requests ask for (default: the topology's)"},
       {"slo", Key::Type::any, "its own bounds, in place of the topology's"}});
  return table;
}

Traffic read_traffic(const Node& section, const TrafficOptions& options, Problems& problems,
                     Problems& warnings) {
  if (!section.is_map() && !section.is_null()) {
    const Fields refused(section, traffic_keys(), "traffic", problems);
    return {};
  }
  return TrafficReader(section, options, problems, warnings).read();
}

}  // namespace orrery
