#include "spec/model/module_list.hpp"

#include <boost/iterator/iterator_adaptor.hpp>
#include <fnmatch.h>

#include <algorithm>

namespace orrery {
namespace {

constexpr std::size_t longest_module_pattern = 2000;
constexpr std::size_t most_module_patterns = 10'000;

/// Counts the steps of a match, since an expression such as `(.*)*x` would backtrack for years.
class MeteredText : public boost::iterator_adaptor<MeteredText, const char*> {
 public:
  MeteredText() = default;
  MeteredText(const char* place, std::int64_t& steps_left)
      : iterator_adaptor_(place), steps_left_(&steps_left) {}

  bool equal(const MeteredText& other) const {
    if (steps_left_ != nullptr && --*steps_left_ < 0) {
      throw std::regex_error(std::regex_constants::error_complexity);
    }
    return base() == other.base();
  }

 private:
  std::int64_t* steps_left_ = nullptr;
};

std::string longest_literal(std::string_view glob) {
  std::string_view longest;
  glob = glob.substr(0, glob.find('['));
  for (std::size_t start = 0; start < glob.size();) {
    const std::size_t end = std::min(glob.find_first_of("*?", start), glob.size());
    longest = end - start > longest.size() ? glob.substr(start, end - start) : longest;
    start = end + 1;
  }
  return std::string(longest);
}

InputError unusable_pattern(const Location& where, const std::string& cause) {
  return {where, cause, "List the modules by name, or write a shape file (docs/models.md)."};
}

}  // namespace

void ModuleList::add(std::string entry, const Location& where) {
  where_ = where;
  all_text_ += entry + " ";
  if (entry.size() > longest_module_pattern ||
      globs_.size() + expressions_.size() >= most_module_patterns) {
    throw unusable_pattern(where,
                           "a list of modules has over 10,000 patterns or 2,000 characters "
                           "in one");
  }
  // Transformers takes any entry as an expression, so not all are marked as one.
  const bool is_marked = entry.starts_with("re:");
  if (is_marked || entry.starts_with(".*") || entry.find_first_of("\\(|^$+") != std::string::npos) {
    try {
      expressions_.emplace_back(entry.substr(is_marked ? 3 : 0), std::regex::nosubs);
    } catch (const std::regex_error&) {
      throw unusable_pattern(where,
                             "the regular expression " + in_quotes(entry) + " cannot be read");
    }
    return;
  }
  entry.resize(entry.size() - (entry.ends_with(".weight") ? 7 : 0));
  // `gate` is a router, and never the start of `gate_proj`.
  const bool is_whole = !matches_inside_ || entry.ends_with("gate") || entry.ends_with("_proj");
  const std::string dotted =
      (entry.starts_with('.') ? "" : ".") + entry + (entry.ends_with('.') ? "" : ".");
  if (is_whole && entry.find_first_of("*?[") == std::string::npos) {
    names_.insert(dotted);
  } else if (!entry.empty()) {
    globs_.push_back({"*" + (is_whole ? dotted : entry) + "*", longest_literal(entry)});
  }
}

bool ModuleList::has_name_within(std::string_view dotted) const {
  for (std::size_t first = 0; first != std::string_view::npos;
       first = dotted.find('.', first + 1)) {
    for (std::size_t last = dotted.find('.', first + 1); last != std::string_view::npos;
         last = dotted.find('.', last + 1)) {
      if (names_.contains(std::string(dotted.substr(first, last - first + 1)))) {
        return true;
      }
    }
  }
  return false;
}

bool ModuleList::contains(const std::string& module) {
  const std::string dotted = "." + module + ".";
  const auto matches_glob = [&](const Glob& glob) {
    return dotted.find(glob.literal) != std::string::npos &&
           fnmatch(glob.pattern.c_str(), dotted.c_str(), 0) == 0;
  };
  // As Python's re.match: from the start of the name, but not to its end.
  const auto matches_expression = [&](const std::regex& expression) {
    return std::regex_search(MeteredText(module.data(), steps_left_),
                             MeteredText(module.data() + module.size(), steps_left_), expression,
                             std::regex_constants::match_continuous);
  };
  try {
    return has_name_within(dotted) || std::ranges::any_of(globs_, matches_glob) ||
           std::ranges::any_of(expressions_, matches_expression);
  } catch (const std::regex_error&) {
    throw unusable_pattern(where_, "the regular expressions for modules take too long to match");
  }
}

}  // namespace orrery
