#include "base/node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

namespace orrery {
namespace {

struct DurationUnit {
  std::string_view name;
  std::int64_t ns;
};

// Largest first; of two spellings, the first is the one that is written.
constexpr std::array<DurationUnit, 11> time_units{{{"d", 86'400'000'000'000},
                                                   {"h", 3'600'000'000'000},
                                                   {"min", 60'000'000'000},
                                                   {"m", 60'000'000'000},
                                                   {"s", 1'000'000'000},
                                                   {"sec", 1'000'000'000},
                                                   {"ms", 1'000'000},
                                                   {"us", 1'000},
                                                   {"\u00b5s", 1'000},
                                                   {"\u03bcs", 1'000},
                                                   {"ns", 1}}};

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

template <class Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  if (text.find('_') != std::string_view::npos) {
    std::string joined(text);
    std::erase(joined, '_');
    return parse_whole_text<Number>(joined);
  }
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

Node::Node(double value) : Node(plain(fmt::format("{}", value))) {}

Node Node::plain(std::string text) {
  Node node(std::move(text));
  node.kind_ = Kind::plain;
  return node;
}

Node Node::list() {
  Node node;
  node.kind_ = Kind::list;
  return node;
}

Node Node::map(std::initializer_list<std::pair<std::string, Node>> entries) {
  Node node;
  node.kind_ = Kind::map;
  node.reserve(entries.size());
  for (const auto& [key, value] : entries) {
    node.append(value, key);
  }
  return node;
}

const Node* Node::find(std::string_view key) const {
  const auto found = std::ranges::find(children(), key, &Node::key);
  return is_map() && found != children().end() ? &*found : nullptr;
}

const Node& Node::at(std::string_view key) const {
  const Node* value = find(key);
  if (value == nullptr) {
    throw std::out_of_range(fmt::format("the document has no key '{}'", key));
  }
  return *value;
}

Node& Node::locate(Location where) {
  file_ = where.file.empty() ? nullptr : std::make_shared<const std::string>(std::move(where.file));
  line_ = where.line;
  return *this;
}

Node& Node::locate_beside(const Node& other, int line) {
  file_ = other.file_;
  line_ = line;
  return *this;
}

bool Node::is_beside(const Node& other) const {
  return file_ == other.file_ || (file_ && other.file_ && *file_ == *other.file_);
}

Node& Node::set(std::string_view key, Node value) {
  std::vector<Node>& entries = own_children();
  const auto found = std::ranges::find(entries, key, &Node::key);
  if (found == entries.end()) {
    return append(std::move(value), std::string(key));
  }
  value.key_ = key;
  *found = std::move(value);
  return *this;
}

Node& Node::append(Node value, std::string key) {
  value.key_ = std::move(key);
  own_children().push_back(std::move(value));
  return *this;
}

Node& Node::erase(std::string_view key) {
  std::erase_if(own_children(), [&](const Node& child) { return child.key_ == key; });
  return *this;
}

std::vector<Node>& Node::own_children() {
  if (children_.use_count() != 1) {
    children_ = std::make_shared<std::vector<Node>>(children());
  }
  return *children_;
}

std::optional<double> as_number(const Node& node) {
  const std::string_view text = node.text();
  const bool is_yaml_infinity = text.starts_with('.') && lower_case(node.text()) == ".inf";
  const auto value = parse_whole_text<double>(is_yaml_infinity ? "inf" : text);
  return value && !std::isnan(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> as_integer(const Node& node) {
  if (const auto exact = parse_whole_text<std::int64_t>(node.text())) {
    return exact;
  }
  const auto value = as_number(node);
  if (!value || *value != std::floor(*value) || std::abs(*value) > 0x1p53) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(*value);
}

std::optional<bool> as_boolean(const Node& node) {
  const std::string text = lower_case(node.text());
  if (text == "true" || text == "yes" || text == "on") {
    return true;
  }
  if (text == "false" || text == "no" || text == "off") {
    return false;
  }
  return std::nullopt;
}

std::optional<double> as_duration_ns(const Node& node) {
  const std::string text = lower_case(node.text());
  const std::size_t number_end = text.find_last_of("0123456789.") + 1;
  const std::size_t unit_start = text.find_first_not_of(' ', number_end);
  const auto count = as_number(Node(text.substr(0, number_end)));
  if (!count || unit_start == std::string::npos) {
    return std::nullopt;
  }
  const auto* unit = std::ranges::find(time_units, text.substr(unit_start), &DurationUnit::name);
  if (unit == time_units.end()) {
    return std::nullopt;
  }
  return std::round(*count * static_cast<double>(unit->ns));
}

double number_at(const Node& map, std::string_view key) {
  return as_number(map.at(key)).value_or(0);
}

std::string duration_text(std::int64_t duration_ns) {
  const auto* unit = std::ranges::find_if(
      time_units, [&](const DurationUnit& each) { return duration_ns % each.ns == 0; });
  return duration_ns == 0 ? "0s" : fmt::format("{}{}", duration_ns / unit->ns, unit->name);
}

}  // namespace orrery
