#include "jobs/plan/search_space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/document.hpp"
#include "base/fields.hpp"
#include "cluster/topology/overrides.hpp"

namespace orrery {
namespace {

constexpr std::size_t most_searched_keys = 1000;

/// A key and its list of values. Maps nest as dots do, and a later entry replaces an earlier one.
void flatten_search(const Node& map, const std::vector<std::string>& prefix, Choice& lists) {
  for (const Node& entry : map.children()) {
    std::vector<std::string> path = prefix;
    std::istringstream parts(entry.key() + ".");
    for (std::string part; std::getline(parts, part, '.');) {
      const bool names_pool = path.size() == 1 && path[0] == "engines";
      path.push_back(names_pool ? part : normal_key(part));
    }
    if (entry.is_map() && !entry.children().empty()) {
      flatten_search(entry, path, lists);
      continue;
    }
    std::erase_if(lists, [&](const Setting& earlier) { return earlier.path == path; });
    if (!entry.is_null()) {
      lists.push_back({path, entry});
    }
    if (lists.size() > most_searched_keys) {
      throw InputError(entry.where(),
                       fmt::format("search has more than {} keys", most_searched_keys),
                       "Move those that have one value into the topology.");
    }
  }
}

void check_searched(const Setting& list, SearchFor job, Problems& problems) {
  const std::string key = list.dotted_key();
  const auto refuse = [&](const std::string& cause, const std::string& remedy) {
    problems.push_back({list.value.where(), "search: " + in_quotes(key) + " " + cause, remedy});
  };
  if (std::ranges::count(list.path, "") > 0 || std::ssize(list.path) > max_document_depth) {
    refuse("is not a dotted key", "Write it like engines.main.replicas.");
  } else if (job == SearchFor::sweep && key == "seed") {
    refuse("is what a sweep varies in every row", "Remove it, and give --seeds N.");
  } else if (job == SearchFor::plan && (key == "traffic.rate" || key == "traffic.speedup")) {
    refuse("is what a plan finds", "Remove it. To plan for a given load, see --target-rate.");
  } else if (list.path[0] == "hosts" || list.path[0] == "search") {
    refuse("changes no result", "Remove it.");
  } else if (!list.value.is_list() || list.value.children().empty()) {
    refuse("has no list of values", "Write them in brackets, such as [1, 2, 4].");
  }
}

bool is_fixed_by_flag(const Setting& list, const Node& topology) {
  const Node* value = value_at(topology, list.path);
  return list.value.where().line > 0 && value != nullptr && value->is_scalar() &&
         value->where().line == 0;
}

/// The single values in or below `section` that were given on the command line.
void gather_flags(const Setting& section, Choice& flags) {
  const std::string& origin = section.value.where().file;
  if (section.value.is_scalar() && section.value.where().line == 0 &&
      !origin.starts_with("--search ") &&
      (!origin.starts_with("--set ") || origin == "--set " + section.dotted_key())) {
    flags.push_back(section);
  }
  for (const Node& entry :
       section.value.is_map() ? section.value.children() : std::vector<Node>()) {
    Setting inner{section.path, entry};
    inner.path.push_back(entry.key());
    gather_flags(inner, flags);
  }
}

/// Flags win over a searched section as they do over a written one.
void set_under_flags(Node& topology, const Setting& setting) {
  Choice flags;
  const Node* before = value_at(topology, setting.path);
  if (before != nullptr && before->is_map() && setting.value.is_map()) {
    gather_flags({setting.path, *before}, flags);
  }
  override_key(topology, setting.path, setting.value);
  for (Setting& flag : flags) {
    if (flag.path[0] != "engines") {
      override_key(topology, flag.path, flag.value);
      continue;
    }
    const std::string named = flag.path[1];
    for (const std::string& pool : pool_names(topology)) {
      flag.path[1] = pool;
      if (pool == named || !flag.value.where().file.starts_with("--set ")) {
        override_key(topology, flag.path, flag.value);
      }
    }
  }
}

}  // namespace

std::string Setting::dotted_key() const {
  return fmt::format("{}", fmt::join(path, "."));
}

const Node* value_at(const Node& topology, const std::vector<std::string>& path) {
  const Node* value = &topology;
  for (const std::string& key : path) {
    const auto entry = std::ranges::find(value->children(), normal_key(key),
                                         [](const Node& each) { return normal_key(each.key()); });
    if (entry == value->children().end() || entry->is_null()) {
      return nullptr;
    }
    value = &*entry;
  }
  return value;
}

Node with_search_flags(Node topology, const std::vector<std::string>& flags) {
  for (const std::string& text : flags) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos) {
      throw InputError({"--search"}, in_quotes(text) + " is not a dotted key and its values",
                       "Write it like --search engines.main.tensor_parallel_size=2,4,8.");
    }
    const std::string key = text.substr(0, equals);
    const std::string values = text.substr(equals + 1);
    override_key(
        topology, {"search", key},
        parse_flag_value(values.starts_with('[') ? values : "[" + values + "]", "--search " + key));
  }
  return topology;
}

std::vector<Dimension> read_search(const Node& topology, SearchFor job) {
  const Node& section = topology.at("search");
  if (!section.is_map()) {
    throw InputError(section.where(), "search is not a map of keys to lists of values",
                     "Write it like 'search: {engines.main.tensor_parallel_size: [2, 4, 8]}'.");
  }
  Choice lists;
  flatten_search(section, {}, lists);
  Problems problems;
  std::vector<Dimension> dimensions;
  for (const Setting& list : lists) {
    check_searched(list, job, problems);
    if (!is_fixed_by_flag(list, topology)) {
      Dimension& dimension = dimensions.emplace_back();
      for (const Node& value : list.value.children()) {
        dimension.push_back({{list.path, value}});
      }
    }
  }
  throw_if_any(problems);
  return dimensions;
}

std::vector<Choice> combinations(const std::vector<Dimension>& dimensions) {
  std::vector<Choice> all(1);
  for (const Dimension& dimension : dimensions) {
    if (all.size() * dimension.size() > max_candidates) {
      throw InputError(dimension[0].empty() ? Location() : dimension[0][0].value.where(),
                       "the search has more than 10,000 candidates",
                       "List fewer keys or values under 'search:'.");
    }
    std::vector<Choice> longer;
    for (const Choice& start : all) {
      for (const Choice& more : dimension) {
        Choice& both = longer.emplace_back(start);
        both.insert(both.end(), more.begin(), more.end());
      }
    }
    all = std::move(longer);
  }
  return all;
}

Node with_choice(Node topology, Choice choice) {
  // A section is set before the keys inside it.
  std::ranges::stable_sort(choice, {}, [](const Setting& setting) { return setting.path.size(); });
  for (const Setting& setting : choice) {
    const auto& [path, value] = setting;
    if (path.size() > 2 && path[0] == "engines") {
      const std::vector<std::string> pools = pool_names(topology);
      if (std::ranges::count(pools, normal_key(path[1]), normal_key) == 0) {
        throw InputError(value.where(), "search: there is no pool " + in_quotes(path[1]),
                         suggest(path[1], pools));
      }
    }
    set_under_flags(topology, setting);
  }
  return topology;
}

}  // namespace orrery
