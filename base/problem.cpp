#include "base/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace orrery {
namespace {

constexpr std::size_t longest_quote = 120;

const Problems& cut_short(Problems& problems) {
  if (problems.size() > most_problems) {
    problems.resize(most_problems + 1);
    problems.back() = {problems.back().where,
                       fmt::format("more faults follow the {} above", most_problems),
                       "Check that this is the file that you meant."};
  }
  return problems;
}

std::string describe_all(const Problems& problems) {
  std::string text;
  for (const Problem& problem : problems) {
    text += (text.empty() ? "" : "\n") + describe(problem);
  }
  return text;
}

std::size_t edit_distance(std::string_view typed, std::string_view known) {
  std::vector<std::size_t> row(known.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : typed) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < known.size(); ++i) {
      const std::size_t replaced = diagonal + (std::tolower(letter) == known[i] ? 0 : 1);
      diagonal = row[i + 1];
      row[i + 1] = std::min({replaced, row[i] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string sdk::describe(const Problem& problem) {
  std::string text = problem.where.file;
  if (problem.where.line > 0) {
    text += fmt::format(":{}", problem.where.line);
  }
  text += (text.empty() ? "" : ": ") + problem.cause;
  return problem.remedy.empty() ? text : text + "\n  " + problem.remedy;
}

InputError::InputError(Problems problems)
    : std::runtime_error(describe_all(cut_short(problems))), problems_(std::move(problems)) {}

InputError::InputError(Location where, std::string cause, std::string remedy)
    : InputError(Problems{{std::move(where), std::move(cause), std::move(remedy)}}) {}

void throw_if_any(const Problems& problems) {
  if (!problems.empty()) {
    throw InputError(problems);
  }
}

std::string in_quotes(std::string_view text) {
  const std::string escaped = fmt::format("{:?}", text.substr(0, longest_quote));
  return fmt::format("'{}{}'", escaped.substr(1, escaped.size() - 2),
                     text.size() > longest_quote ? "..." : "");
}

std::string suggest(std::string_view unknown, const std::vector<std::string>& known) {
  unknown = unknown.substr(0, longest_quote);
  const std::string* nearest = nullptr;
  // Distances are in half edits, so that a name which starts with the word can rank between
  // names that are one edit away and names that are two.
  std::size_t least = 2 * std::max<std::size_t>(2, unknown.size() / 3) + 1;
  for (const std::string& name : known) {
    const bool abbreviates = unknown.size() >= 3 && name.starts_with(unknown);
    const std::size_t distance =
        std::min(abbreviates ? 3 : least, 2 * edit_distance(unknown, name));
    if (distance < least) {
      least = distance;
      nearest = &name;
    }
  }
  return nearest != nullptr ? fmt::format("Did you mean '{}'?", *nearest)
                            : fmt::format("Use one of: {}.", fmt::join(known, ", "));
}

}  // namespace orrery
