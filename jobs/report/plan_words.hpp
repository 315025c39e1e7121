#pragma once

#include "base/node.hpp"
#include "orrery/plan.hpp"

/// What the texts of a plan and of a frontier share.
namespace orrery::plan_words {

constexpr std::size_t most_rows = 12;

using Set = std::vector<sdk::KeyValue>;

std::string counted(std::size_t count, const std::string& noun);
/// Three digits, or all those before the point.
std::string brief_number(const std::optional<double>& number);
std::string printable(const std::string& text);
/// The line under a table of which only `most_rows` are shown.
std::string and_more(std::size_t total);

/// What a `set` has besides the layout, briefly: `tokens=512 seqs=128`.
std::string settings_text(const Set& set);
/// The same for each, less the keys in which none of them differ.
std::vector<std::string> distinct_settings(const std::vector<const Set*>& sets);

template <class Item>
std::vector<std::string> distinct_settings_of(const std::vector<Item>& items) {
  std::vector<const Set*> sets;
  sets.reserve(items.size());
  for (const Item& item : items) {
    sets.push_back(&item.set);
  }
  return distinct_settings(sets);
}

/// Candidates that are ruled out for the same cause share a line.
std::string ruled_out_text(const std::vector<sdk::RuledOutCandidate>& ruled_out);

}  // namespace orrery::plan_words
