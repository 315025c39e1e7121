#pragma once

#include <string>
#include <vector>

#include "base/node.hpp"

namespace orrery {

/// What some flags of an engine mean. docs/launch.md explains the keys of `entry`.
struct FlagRule {
  enum class Kind : std::uint8_t { used, passed_over, secret, unmodelled, refused };

  /// As `flag_name` gives them, or patterns with `*`.
  std::vector<std::string> names;
  /// The rule is only for these values, in lower case, unless there are none.
  std::vector<std::string> values;
  Kind kind = Kind::used;
  /// For a flag that is refused, what it asks for.
  std::string asks_for;
  Node entry;
};

/// An engine's file in configs/launch, followed by the one that all engines share.
class FlagTable {
 public:
  FlagTable(std::string engine, Node document, const Node& common);

  const std::string& engine() const { return engine_; }
  /// The words of the text under a key of the engine's file.
  std::vector<std::string> words(std::string_view key) const;
  const Node& document() const { return document_; }
  const std::vector<FlagRule>& rules() const { return rules_; }

  /// What a command should say in words, and when.
  const std::vector<Node>& notes() const { return notes_; }

  /// The first rule for a flag with this value or, with null, any. A rule for a dotted name's
  /// parent covers what has none of its own.
  const FlagRule* find(const std::string& name, const std::string* value = nullptr) const {
    return find(name, value, false);
  }
  /// The name that a short or abbreviated one stands for, or else the name itself.
  std::string full_name(const std::string& name) const;
  /// The names of the flags, for a suggestion.
  std::vector<std::string> flag_names() const;

 private:
  void add_rules(const Node& document);
  const FlagRule* find(const std::string& name, const std::string* value, bool is_parent) const;

  std::string engine_;
  Node document_;
  std::vector<FlagRule> rules_;
  std::vector<Node> notes_;
};

const std::vector<FlagTable>& flag_tables();
const FlagTable& flag_table(std::string_view engine);

/// In lower case, with dashes for underscores and none in front. A variable's has a `$` in front.
std::string flag_name(std::string_view typed);

std::vector<std::string> words_in(const std::string& text);
/// The text under a key, or none.
std::string text_at(const Node& map, std::string_view key);
/// Whether the text is the pattern, in which `*` stands for anything.
bool fits_pattern(const std::string& text, const std::string& pattern);

}  // namespace orrery
