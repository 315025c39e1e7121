#include "lp/traffic/traffic.hpp"

#include <algorithm>

namespace orrery {
namespace {

void write_class(const TrafficClass& each, const Traffic& traffic, Node& section) {
  const auto set_time = [&](const char* key, Time time) {
    if (time > Time() && time.is_finite()) {
      section.set(key, Node::plain(duration_text(time.ns())));
    }
  };
  const auto set_number = [&](const char* key, std::int64_t number) {
    if (number != 0) {
      section.set(key, number);
    }
  };
  set_number("priority", each.priority);
  set_time("timeout", each.patience.timeout);
  set_number("retries", each.patience.retries);
  set_time("retry_backoff", each.patience.retries > 0 ? each.patience.retry_backoff : Time());
  if (each.model > 0) {
    section.set("model", traffic.models[each.model - 1].name);
  }
  set_number("adapters", each.adapters);
  if (each.slo) {
    section.set("slo", to_node(*each.slo));
  }
}

}  // namespace

const TrafficSettings* Traffic::source_named(const std::string& name) const {
  const auto source = std::ranges::find(sources, name, &TrafficSource::name);
  return source != sources.end() ? &source->settings : nullptr;
}

const TrafficSettings* Traffic::only_source() const {
  return sources.size() == 1 ? source_named("") : nullptr;
}

bool Traffic::any(const std::function<bool(const TrafficSettings&)>& holds) const {
  return std::ranges::any_of(sources, holds, &TrafficSource::settings);
}

bool Traffic::has_timeouts() const {
  return any([](const TrafficSettings& source) { return source.has_label(label::timeout); }) ||
         std::ranges::any_of(
             classes, [](const TrafficClass& each) { return each.patience.timeout.is_finite(); });
}

bool Traffic::names_replicas() const {
  return any([](const TrafficSettings& source) { return source.has_label(label::replica); });
}

bool Traffic::waits_for_replies() const {
  return any(&TrafficSettings::waits_for_replies) || has_timeouts() ||
         std::ranges::any_of(classes,
                             [](const TrafficClass& each) { return each.patience.retries > 0; });
}

bool Traffic::is_open_loop() const {
  return !any(std::not_fn(&TrafficSettings::is_open_loop));
}

std::optional<std::int64_t> Traffic::expected_requests() const {
  std::int64_t sum = 0;
  for (const TrafficSource& source : sources) {
    if (!source.settings.expected_requests) {
      return requests;
    }
    sum += *source.settings.expected_requests;
  }
  return std::min(sum, requests.value_or(sum));
}

std::int64_t Traffic::first_burst() const {
  std::int64_t sum = 0;
  for (const TrafficSource& source : sources) {
    sum += source.settings.first_burst();
  }
  return std::min(sum, requests.value_or(sum));
}

Node to_node(const Traffic& traffic) {
  const auto source_of = [&](const std::string& name) {
    const TrafficSettings* source = traffic.source_named(name);
    return source != nullptr ? to_node(*source) : Node::map();
  };
  Node section = source_of("");
  if (traffic.only_source() == nullptr && traffic.requests) {
    section.set("requests", traffic.requests);
  }
  if (traffic.only_source() == nullptr && traffic.duration) {
    section.set("duration", Node::plain(duration_text(traffic.duration->ns())));
  }
  if (traffic.warmup > Time()) {
    section.set("warmup", Node::plain(duration_text(traffic.warmup.ns())));
  }
  if (!traffic.has_classes()) {
    write_class(traffic.classes[0], traffic, section);
    return section;
  }
  Node classes = Node::map();
  for (const TrafficClass& each : traffic.classes) {
    Node own = source_of(each.name);
    write_class(each, traffic, own);
    classes.append(own, each.name);
  }
  return section.set("classes", classes);
}

Node with_traces_changed(Node section, const std::function<Node(const Node&)>& change) {
  if (const Node* trace = section.find("trace"); trace != nullptr && !trace->is_null()) {
    section.set("trace", change(section));
  }
  if (const Node* written = section.find("classes"); written != nullptr && written->is_map()) {
    Node classes = Node::map().locate(written->where());
    for (const Node& each : written->children()) {
      classes.append(with_traces_changed(each, change), each.key());
    }
    section.set("classes", classes);
  }
  return section;
}

}  // namespace orrery
