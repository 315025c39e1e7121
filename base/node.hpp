#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/problem.hpp"

namespace orrery {

/// A YAML or JSON value that remembers where it was written. Maps keep their order.
/// Copies share their children until one of them is changed.
class Node {
 public:
  /// `plain` is a scalar written without quotes, which may be a number or a boolean.
  enum class Kind { null, plain, text, list, map };

  Node() = default;
  Node(std::string text) : kind_(Kind::text), text_(std::move(text)) {}
  Node(std::string_view text) : Node(std::string(text)) {}
  Node(const char* text) : Node(std::string(text)) {}
  Node(bool value) : Node(plain(value ? "true" : "false")) {}
  /// Keeps every bit: the text is the shortest that reads back as `value`.
  Node(double value);
  template <std::integral Integer>
  Node(Integer value) : Node(plain(std::to_string(value))) {}
  template <class Value>
  Node(const std::optional<Value>& value) : Node(value ? Node(*value) : Node()) {}

  Node(Kind kind, std::string_view text, std::string_view key)
      : kind_(kind), text_(text), key_(key) {}

  static Node plain(std::string text);
  static Node list();
  static Node map(std::initializer_list<std::pair<std::string, Node>> entries = {});

  Kind kind() const { return kind_; }
  bool is_null() const { return kind_ == Kind::null; }
  bool is_scalar() const { return kind_ == Kind::plain || kind_ == Kind::text; }
  bool is_list() const { return kind_ == Kind::list; }
  bool is_map() const { return kind_ == Kind::map; }

  /// A scalar as it was written.
  const std::string& text() const { return text_; }
  /// The key of this value in its map.
  const std::string& key() const { return key_; }
  Location where() const { return {file_ ? *file_ : std::string(), line_}; }
  /// A list's items or a map's values.
  const std::vector<Node>& children() const {
    static const std::vector<Node> none;
    return children_ ? *children_ : none;
  }
  /// The value under exactly this key, or null if there is none.
  const Node* find(std::string_view key) const;
  /// The value under a key that must be there.
  const Node& at(std::string_view key) const;

  Node& locate(Location where);
  /// In the same file as `other`, with no copy of its name.
  Node& locate_beside(const Node& other, int line);
  bool is_beside(const Node& other) const;
  int line() const { return line_; }
  void reserve(std::size_t children) { own_children().reserve(children); }
  /// Replaces the value under `key`, or adds it.
  Node& set(std::string_view key, Node value);
  /// Adds a map entry without looking for an earlier one, or (with no key) a list item.
  Node& append(Node value, std::string key = {});
  /// The same with no copy. Returns the new child, which lasts until the next is added.
  Node& add_child(Kind kind, std::string_view text, std::string_view key) {
    return own_children().emplace_back(kind, text, key);
  }
  Node& erase(std::string_view key);

 private:
  std::vector<Node>& own_children();

  Kind kind_ = Kind::null;
  int line_ = 0;
  std::string text_;
  std::string key_;
  std::shared_ptr<const std::string> file_;
  std::shared_ptr<std::vector<Node>> children_;
};

/// A scalar's value, if it is one of that type. Quotes make no difference.
/// Numbers may be infinite but never NaN; `1e6`, `1_000` and `8.0` are integers too.
std::optional<double> as_number(const Node& node);
std::optional<std::int64_t> as_integer(const Node& node);
std::optional<bool> as_boolean(const Node& node);
/// A number with a unit: ns, us, ms, s, min, h or d.
std::optional<double> as_duration_ns(const Node& node);

/// A figure in a map that the program built itself. Null counts as 0.
double number_at(const Node& map, std::string_view key);

/// The duration in the largest unit that holds it exactly, such as `500ms`.
std::string duration_text(std::int64_t duration_ns);

}  // namespace orrery
