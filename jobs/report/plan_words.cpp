#include "jobs/report/plan_words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "jobs/plan/layout_name.hpp"
#include "jobs/report/plan_json.hpp"
#include "jobs/report/run_text.hpp"

namespace orrery::plan_words {
namespace {

/// One value of a `set`, whose sections are taken apart.
struct Leaf {
  /// Such as `engines.decode.`
  std::string section;
  std::string key;
  std::string value;
};

/// A value as it is written in a topology, on a line.
std::string flow_text(const Node& value) {
  if (value.is_scalar() || value.is_null()) {
    return value.is_null() ? "null" : printable(value.text());
  }
  std::string text;
  for (const Node& child : value.children()) {
    text += (text.empty() ? "" : ", ") + (value.is_map() ? printable(child.key()) + ": " : "") +
            flow_text(child);
  }
  return value.is_map() ? "{" + text + "}" : "[" + text + "]";
}

void add_leaves(const std::string& path, const Node& value, std::vector<Leaf>& leaves) {
  const std::size_t last = path.rfind('.') + 1;
  const std::string key = path.substr(last);
  if ((path.starts_with("engines.") && is_told_by_layout_name(key)) ||
      path.ends_with("autoscale.min_replicas") || path.ends_with("autoscale.max_replicas") ||
      (value.is_null() && path.ends_with(".autoscale"))) {
    return;
  }
  if (!value.is_map() || !path.starts_with("engines")) {
    leaves.push_back({path.substr(0, last), key, flow_text(value)});
    return;
  }
  for (const Node& child : value.children()) {
    add_leaves(path + "." + child.key(), child, leaves);
  }
}

std::vector<Leaf> leaves_of(const Set& set) {
  const Node map = to_node(set);
  const bool is_point = map.find("traffic.concurrency") != nullptr;
  std::vector<Leaf> leaves;
  for (const Node& value : map.children()) {
    // A frontier's points stand under their machine, and their traffic follows from their clients.
    if (!is_point || !(value.key().starts_with("traffic.") || value.key() == "machine")) {
      add_leaves(value.key(), value, leaves);
    }
  }
  return leaves;
}

std::string word_for(const Leaf& leaf) {
  static const std::map<std::string, std::string> short_names{
      {"max_num_batched_tokens", "tokens"},
      {"max_num_seqs", "seqs"},
      {"policy", "router"},
      {"num_redundant_experts", "redundant"}};
  if (leaf.key == "all2all_backend" || leaf.key == "machine") {
    return leaf.value;
  }
  if (leaf.key.starts_with("enable_") && leaf.value == "true") {
    return printable(leaf.key.substr(leaf.key.find('_') + 1));
  }
  const auto known = short_names.find(leaf.key);
  return (known != short_names.end() ? known->second : printable(leaf.key)) + "=" + leaf.value;
}

/// The keys of the topology itself and of its only pool come first, and then each section's.
std::string leaves_text(const std::vector<Leaf>& leaves) {
  std::vector<std::pair<std::string, std::string>> groups(1);
  for (const Leaf& leaf : leaves) {
    std::string name = leaf.section;
    for (const std::string_view unsaid : {"engines.main.", "engines.", "router."}) {
      name.erase(0, leaf.section == name && name.starts_with(unsaid) ? unsaid.size() : 0);
    }
    auto group = std::ranges::find(groups, name, &std::pair<std::string, std::string>::first);
    group = group != groups.end() ? group : groups.insert(group, {name, ""});
    group->second += " " + word_for(leaf);
  }
  std::string text;
  for (const auto& [name, words] : groups) {
    if (!words.empty()) {
      text += (text.empty() ? "" : "; ") +
              (name.empty() ? words.substr(1)
                            : printable(name.substr(0, name.size() - 1)) + ":" + words);
    }
  }
  return text;
}

/// A `detail`, less the figures that follow its cause.
std::string gist_of(const std::string& detail) {
  return detail.substr(0, std::min(detail.find(';'), detail.find(": ", detail.find(": ") + 1)));
}

}  // namespace

std::string counted(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string brief_number(const std::optional<double>& number) {
  return !number          ? "n/a"
         : *number < 99.5 ? fmt::format("{:#.3g}", *number)
                          : fmt::format("{:.0f}", *number);
}

std::string printable(const std::string& text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c < ' '; }) ? in_quotes(text)
                                                                            : text;
}

std::string and_more(std::size_t total) {
  return total > most_rows ? fmt::format("and {} more, which --json lists\n", total - most_rows)
                           : "";
}

std::string settings_text(const Set& set) {
  return leaves_text(leaves_of(set));
}

std::vector<std::string> distinct_settings(const std::vector<const Set*>& sets) {
  std::vector<std::vector<Leaf>> all;
  // How many sets have each section, and each value.
  std::map<std::string, std::size_t> counts;
  const auto whole = [](const Leaf& leaf) { return leaf.section + leaf.key + "=" + leaf.value; };
  for (const Set* set : sets) {
    std::set<std::string> seen;
    for (const Leaf& leaf : all.emplace_back(leaves_of(*set))) {
      seen.insert({leaf.section, whole(leaf)});
    }
    std::ranges::for_each(seen, [&](const std::string& each) { ++counts[each]; });
  }
  std::vector<std::string> texts;
  for (std::vector<Leaf>& leaves : all) {
    std::erase_if(leaves, [&](const Leaf& leaf) {
      const bool is_of_pool = leaf.section.starts_with("engines.") && counts[leaf.section] > 1;
      return all.size() > 1 &&
             counts[whole(leaf)] == (is_of_pool ? counts[leaf.section] : all.size());
    });
    texts.push_back(leaves_text(leaves));
  }
  return texts;
}

std::string ruled_out_text(const std::vector<sdk::RuledOutCandidate>& ruled_out) {
  std::vector<std::pair<const sdk::RuledOutCandidate*, std::size_t>> groups;
  std::map<std::string, std::size_t> group_of;
  for (const sdk::RuledOutCandidate& candidate : ruled_out) {
    const auto entry = group_of.try_emplace(gist_of(candidate.detail), groups.size());
    if (entry.second) {
      groups.emplace_back(&candidate, 0);
    } else {
      ++groups[entry.first->second].second;
    }
  }
  std::string text;
  for (std::size_t group = 0; group < std::min(most_rows, groups.size()); ++group) {
    const auto [first, others] = groups[group];
    const std::string settings = settings_text(first->set);
    text += fmt::format("{}{}{}\n  {}\n", printable(first->layout),
                        settings.empty() ? "" : " (" + settings + ")",
                        others > 0 ? ", and " + counted(others, "other") : "", first->detail);
  }
  return text.empty() ? ""
                      : "\n" + banner(fmt::format("Ruled out: {}", ruled_out.size()), '-') + text +
                            and_more(groups.size());
}

}  // namespace orrery::plan_words
