#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

#include "base/node.hpp"

namespace orrery {

/// One row of a table of keys. The same table drives checking, flags and help.
struct Key {
  /// `positive` is a number above zero; `any` is left to the caller to check.
  enum class Type { integer, number, positive, boolean, text, duration, any };

  std::string_view name;
  Type type = Type::any;
  std::string_view help;
  /// Inclusive bounds; nanoseconds for a duration. Infinity passes only if `max` is infinite.
  double min = 0;
  double max = std::numeric_limits<double>::max();
  /// For text: the words allowed, separated by spaces. Empty allows any.
  std::string_view choices;
  bool required = false;
  /// For an integer: whether vLLM's `8k` (8000) and `8K` (8192) are read too, with m and M.
  bool takes_suffix = false;
};

/// Dashes and underscores are the same in a key.
std::string normal_key(std::string_view key);

/// A map checked against a table of keys. Unknown, missing and malformed keys go to `problems`.
/// A getter gives nothing for a key that is absent, null or malformed.
class Fields {
 public:
  /// `path` names the map in messages, such as `engines.main`. A null node is an empty map.
  Fields(const Node& map, std::span<const Key> keys, std::string path, Problems& problems);

  /// Whether the table found nothing wrong with the map.
  bool is_valid() const { return is_valid_; }
  /// Whether the user gave the key a value, even a malformed one.
  bool has(std::string_view key) const;
  const Node* node(std::string_view key) const;
  std::optional<std::int64_t> integer(std::string_view key) const;
  std::optional<double> number(std::string_view key) const;
  std::optional<bool> boolean(std::string_view key) const;
  std::optional<std::string> text(std::string_view key) const;
  std::optional<std::int64_t> duration_ns(std::string_view key) const;

  /// Where the key is written, or else where the map is.
  Location where(std::string_view key) const;
  /// The key's dotted path.
  std::string path_of(std::string_view key) const;
  /// Records a problem that reads "PATH.KEY <cause>".
  void refuse(std::string_view key, const std::string& cause, std::string remedy) const;
  /// A copy in which the key has that value, which is not checked.
  Fields with(const std::string& key, const Node& value) const;
  /// Checks `map`, which is under `key`, and reports to the same problems.
  Fields section(const Node& map, std::span<const Key> keys, std::string_view key) const;

 private:
  void add(const Node& entry, std::span<const Key> keys);

  std::string path_;
  Problems* problems_;
  /// It is located where the map is.
  Node given_ = Node::map();
  /// The keys of those whose values do not suit them.
  std::vector<std::string> malformed_;
  bool is_valid_ = false;
};

}  // namespace orrery
