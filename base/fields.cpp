#include "base/fields.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/decimal.hpp"

namespace orrery {
namespace {

// Two values below this can be added in 64 bits.
constexpr double largest_count = 0x1p62;

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    words.emplace_back(text.substr(0, text.find(' ')));
    text.remove_prefix(std::min(text.size(), words.back().size() + 1));
  }
  return words;
}

std::string range_of(const Key& key) {
  const auto show = [&](double bound) {
    return key.type == Key::Type::duration ? duration_text(static_cast<std::int64_t>(bound))
                                           : fmt::format("{}", bound);
  };
  const std::string lower =
      key.type == Key::Type::positive ? "above 0" : "of at least " + show(key.min);
  return key.max >= largest_count ? lower : fmt::format("{} and at most {}", lower, show(key.max));
}

bool suits(const Node& value, const Key& key) {
  const auto in_range = [&](std::optional<double> number) {
    return number && *number >= key.min && *number <= key.max;
  };
  switch (key.type) {
    case Key::Type::integer:
      return as_integer(value) && in_range(as_number(value));
    case Key::Type::number:
      return in_range(as_number(value));
    case Key::Type::positive:
      return in_range(as_number(value)) && as_number(value) > 0.0;
    case Key::Type::boolean:
      return as_boolean(value).has_value();
    case Key::Type::duration:
      return in_range(as_duration_ns(value)) && as_duration_ns(value) < largest_count;
    case Key::Type::text:
      return key.choices.empty() ? !value.text().empty()
                                 : std::ranges::count(split_words(key.choices), value.text()) > 0;
    case Key::Type::any:
      break;
  }
  return true;
}

/// What to write instead of a value that does not suit the key.
std::string remedy_for(const Node& value, const Key& key) {
  switch (key.type) {
    case Key::Type::integer:
      return fmt::format("Write a whole number {}.", range_of(key));
    case Key::Type::number:
    case Key::Type::positive:
      return fmt::format("Write a number {}.", range_of(key));
    case Key::Type::boolean:
      return "Write true or false.";
    case Key::Type::duration:
      return fmt::format("Write a duration {}, with a unit: ns, us, ms, s, min, h or d.",
                         range_of(key));
    case Key::Type::text:
    case Key::Type::any:
      break;
  }
  return key.choices.empty() ? "Write a name or a line of text."
                             : suggest(value.text(), split_words(key.choices));
}

/// A count with one of vLLM's suffixes, in digits. Any other value stays as it is.
Node without_suffix(const Node& value) {
  std::string_view text = value.text();
  const auto suffix = text.empty() ? text.npos : std::string_view("kmKM").find(text.back());
  if (suffix == text.npos) {
    return value;
  }
  text.remove_suffix(1);
  const bool is_binary = suffix >= 2;
  const int thousands = 1 + static_cast<int>(suffix % 2);
  const auto number = parse_decimal(text);
  if (!number || number->mark == ',' || (is_binary && !number->is_whole())) {
    return value;
  }
  const auto count = number->scaled(is_binary ? 0 : 3 * thousands);
  if (!count || *count < 0 || *count > 1 << 30) {
    return value;
  }
  return Node(*count << (is_binary ? 10 * thousands : 0)).locate(value.where());
}

std::string shown(const Node& value) {
  if (value.is_scalar()) {
    return in_quotes(value.text());
  }
  return value.is_map() ? "a map" : "a list";
}

}  // namespace

std::string normal_key(std::string_view key) {
  std::string normal(key);
  std::ranges::replace(normal, '-', '_');
  return normal;
}

Fields::Fields(const Node& map, std::span<const Key> keys, std::string path, Problems& problems)
    : path_(std::move(path)), problems_(&problems) {
  given_.locate_beside(map, map.line()).reserve(std::min(map.children().size(), keys.size()));
  if (!map.is_map() && !map.is_null()) {
    problems.push_back(
        {map.where(),
         fmt::format("{} is {}, not a map of keys", path_.empty() ? "the file" : path_, shown(map)),
         fmt::format("Write lines such as '{}: ...', with a space after the colon.",
                     keys.front().name)});
    return;
  }
  const std::size_t problems_before = problems.size();
  for (const Node& entry : map.children()) {
    add(entry, keys);
    if (problems.size() - problems_before > most_problems) {
      return;
    }
  }
  for (const Key& key : keys) {
    if (key.required && !has(key.name)) {
      refuse(key.name, "is missing", fmt::format("Add it: {}.", key.help));
    }
  }
  is_valid_ = problems.size() == problems_before;
}

void Fields::add(const Node& entry, std::span<const Key> keys) {
  std::string name = normal_key(entry.key());
  const auto key = std::ranges::find(keys, name, &Key::name);
  if (key == keys.end()) {
    std::vector<std::string> names;
    for (const Key& known : keys) {
      names.emplace_back(known.name);
    }
    problems_->push_back({entry.where(), "unknown key " + in_quotes(path_of(entry.key())),
                          name.find(':') != std::string::npos ? "Put a space after the colon."
                                                              : suggest(name, names)});
  } else if (has(name)) {
    problems_->push_back({entry.where(), path_of(name) + " is given twice",
                          "Keep one: dashes and underscores are the same."});
  } else if (!entry.is_null()) {
    const Node& value =
        given_.append(key->takes_suffix ? without_suffix(entry) : entry, std::move(name))
            .children()
            .back();
    if (!suits(value, *key)) {
      malformed_.push_back(value.key());
      refuse(value.key(), "cannot be " + shown(entry), remedy_for(value, *key));
    }
  }
}

bool Fields::has(std::string_view key) const {
  return given_.find(key) != nullptr;
}

const Node* Fields::node(std::string_view key) const {
  return std::ranges::count(malformed_, key) == 0 ? given_.find(key) : nullptr;
}

std::optional<std::int64_t> Fields::integer(std::string_view key) const {
  const Node* const value = node(key);
  return value != nullptr ? as_integer(*value) : std::nullopt;
}

std::optional<double> Fields::number(std::string_view key) const {
  const Node* const value = node(key);
  return value != nullptr ? as_number(*value) : std::nullopt;
}

std::optional<bool> Fields::boolean(std::string_view key) const {
  const Node* const value = node(key);
  return value != nullptr ? as_boolean(*value) : std::nullopt;
}

std::optional<std::string> Fields::text(std::string_view key) const {
  const Node* const value = node(key);
  return value != nullptr ? std::optional(value->text()) : std::nullopt;
}

std::optional<std::int64_t> Fields::duration_ns(std::string_view key) const {
  const auto value = node(key) != nullptr ? as_duration_ns(*node(key)) : std::nullopt;
  return value ? std::optional(static_cast<std::int64_t>(*value)) : std::nullopt;
}

Location Fields::where(std::string_view key) const {
  return has(key) ? given_.at(key).where() : given_.where();
}

std::string Fields::path_of(std::string_view key) const {
  return path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key);
}

void Fields::refuse(std::string_view key, const std::string& cause, std::string remedy) const {
  problems_->push_back({where(key), path_of(key) + " " + cause, std::move(remedy)});
}

Fields Fields::with(const std::string& key, const Node& value) const {
  Fields changed = *this;
  changed.given_.set(key, value);
  std::erase(changed.malformed_, key);
  return changed;
}

Fields Fields::section(const Node& map, std::span<const Key> keys, std::string_view key) const {
  return {map, keys, path_of(key), *problems_};
}

}  // namespace orrery
