#pragma once

#include <regex>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/node.hpp"

namespace orrery {

/// The modules that a checkpoint lists, by name, by glob or by regular expression.
class ModuleList {
 public:
  /// A name or a glob stands for whole parts of a dotted name, or with `matches_inside` for any
  /// piece of it, as for AWQ and ModelOpt.
  explicit ModuleList(bool matches_inside = false) : matches_inside_(matches_inside) {}

  /// Throws InputError for an expression that cannot be read.
  void add(std::string entry, const Location& where);

  bool empty() const { return all_text_.empty(); }
  /// Whether any entry has this text in it.
  bool mentions(std::string_view text) const { return all_text_.find(text) != std::string::npos; }
  /// Throws InputError once matching has taken too many steps.
  bool contains(const std::string& module);

 private:
  struct Glob {
    std::string pattern;
    /// Text that every match has in it, which is quicker to look for.
    std::string literal;
  };

  bool has_name_within(std::string_view dotted) const;

  bool matches_inside_;
  std::string all_text_;
  std::unordered_set<std::string> names_;
  std::vector<Glob> globs_;
  std::vector<std::regex> expressions_;
  Location where_;
  std::int64_t steps_left_ = 50'000'000;
};

}  // namespace orrery
