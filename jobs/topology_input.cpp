#include "jobs/topology_input.hpp"

#include <algorithm>

#include "base/document.hpp"
#include "cluster/cluster.hpp"
#include "cluster/launch/launch_keys.hpp"
#include "cluster/topology/overrides.hpp"
#include "cluster/topology/topology.hpp"
#include "jobs/files/shared_paths.hpp"

namespace orrery {
namespace {

void apply_flag(Node& topology, const KeyFlag& flag, const std::string& text) {
  const std::string key(flag.key.name);
  // Only what can be a map, or a machine's fragments, is parsed, so that a path stays a path.
  const bool is_yaml = (flag.key.type == Key::Type::any && text.starts_with('{')) ||
                       (key == "machine" && text.starts_with('[') && text.ends_with(']'));
  const Node value =
      is_yaml ? parse_flag_value(text, flag.flag()) : Node::plain(text).locate({flag.flag()});
  if (flag.section == "engines") {
    for (const std::string& pool : pool_names(topology)) {
      override_key(topology, {flag.section, pool, key}, value);
    }
  } else {
    override_key(topology, flag.section.empty() ? std::vector{key} : std::vector{flag.section, key},
                 value);
  }
}

void apply_flags(Node& topology, const std::map<std::string, std::string>& given,
                 Problems& problems) {
  std::vector<std::string> known;
  for (const KeyFlag& flag : key_flags()) {
    if (const auto value = given.find(known.emplace_back(flag.key.name)); value != given.end()) {
      collect(problems, [&] { apply_flag(topology, flag, value->second); });
    }
  }
  for (const auto& [key, value] : given) {
    if (std::ranges::count(known, key) == 0) {
      problems.push_back(
          {{}, "there is no flag for the key " + in_quotes(key), suggest(key, known)});
    }
  }
}

/// So that whoever mends a launch line is not then told of its model, or of a key's value.
void add_faults_of_pools(const Node& topology, Problems& problems) {
  Node pools = Node::map().locate(topology.where());
  for (const char* key : {"model", "machine", "engines"}) {
    pools.set(key, topology.find(key) != nullptr ? topology.at(key) : Node());
  }
  for (const std::string& pool : pool_names(pools)) {
    // Without its line, a pool is not the one that was meant.
    if (pools.at("engines").at(pool).find("engine") == nullptr) {
      return;
    }
    override_key(pools, {"engines", pool, "cost_source"}, Node());
  }
  collect(problems, [&] { const Cluster cluster(pools, {.threads = 1, .binds_workers = false}); });
}

}  // namespace

std::string KeyFlag::flag() const {
  std::string name = "--" + std::string(key.name);
  std::ranges::replace(name, '_', '-');
  return name;
}

std::vector<KeyFlag> key_flags() {
  std::vector<KeyFlag> flags;
  const auto add = [&](const std::string& section, std::span<const Key> keys,
                       std::initializer_list<std::string_view> except) {
    for (const Key& key : keys) {
      if (std::ranges::count(except, key.name) == 0) {
        flags.push_back({section, key});
      }
    }
  };
  add("", topology_keys(),
      {"version", "traffic", "router", "engines", "failures", "slo", "metrics", "hosts", "search",
       "not_replayable"});
  add("traffic", traffic_keys(), {"trace_digest"});
  add("router", router_keys(), {});
  add("engines", pool_keys(), {"model", "machine", "autoscale", "joins_at", "leaves_at"});
  add("slo", slo_keys(), {});
  return flags;
}

Node document_as_written(const sdk::TopologyInput& input) {
  return input.text   ? parse_document(*input.text, input.file.value_or("topology"))
         : input.file ? read_document(*input.file)
                      : Node::map();
}

Node topology_document(const sdk::TopologyInput& input) {
  Node topology = document_as_written(input);
  Problems problems;
  // Whole sections and pools are set first, so that the flags also reach a pool that is new.
  const auto apply_assignments = [&](bool of_sections) {
    for (const std::string& assignment : input.set) {
      const std::string value = assignment.substr(assignment.find('=') + 1);
      if ((value.starts_with('{') || value == "null") == of_sections) {
        collect(problems, [&] { apply_assignment(topology, assignment); });
      }
    }
  };
  apply_assignments(true);
  apply_flags(topology, input.flags, problems);
  apply_assignments(false);
  if (!input.file && !input.text && topology.children().empty()) {
    problems.push_back({{},
                        "there is nothing to simulate",
                        "Name a topology file, or give --model and --machine."});
  }
  throw_if_any(problems);
  topology = without_launch_lines(topology, problems);
  if (!problems.empty()) {
    add_faults_of_pools(topology, problems);
  }
  throw_if_any(problems);
  return with_trace_found(topology);
}

}  // namespace orrery
