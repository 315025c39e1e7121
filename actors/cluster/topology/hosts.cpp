#include "cluster/topology/hosts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <sstream>

#include "lp/roles.hpp"

namespace orrery {
namespace {

constexpr std::int64_t most_cores = 1024;

/// A list's items; a single value counts as a list of one.
std::vector<Node> items_of(const Node* value) {
  if (value == nullptr) {
    return {};
  }
  return value->is_list() ? value->children() : std::vector{*value};
}

std::vector<unsigned> read_cores(const Fields& host) {
  std::set<unsigned> cores;
  for (const Node& item : items_of(host.node("cores"))) {
    const std::size_t dash = item.text().find('-');
    const auto first = as_integer(item.text().substr(0, dash));
    const auto last = dash == std::string::npos ? first : as_integer(item.text().substr(dash + 1));
    if (!first || !last || *first > *last || *last >= most_cores) {
      host.refuse("cores", "cannot hold " + in_quotes(item.text()),
                  "Write CPU numbers or ranges, such as [0, 2, 4-7].");
      return {};
    }
    for (std::int64_t core = *first; core <= *last; ++core) {
      cores.insert(static_cast<unsigned>(core));
    }
  }
  return {cores.begin(), cores.end()};
}

void read_start(const Fields& fields, HostTopology& host) {
  const Node* start = fields.node("start");
  if (start == nullptr || start->text() == "local" || start->text() == "manual") {
    const bool is_manual = start != nullptr && start->text() == "manual";
    host.start = is_manual ? HostTopology::Start::manual : HostTopology::Start::local;
    return;
  }
  host.start = HostTopology::Start::command;
  for (const Node& word : start->children()) {
    host.command.push_back(word.text());
  }
  std::istringstream words(start->text());
  for (std::string word; words >> word;) {
    host.command.push_back(word);
  }
  if (start->is_map() || host.command.empty() || std::ranges::count(host.command, "") > 0 ||
      start->text().find_first_of("\"'") != std::string::npos) {
    fields.refuse("start", "is not local, manual or a command",
                  "No shell reads it. Write its words as a list, such as [ssh, gpu-1, orrery].");
  }
}

void read_host(const Node& entry, Hosts& hosts, Problems& problems) {
  const bool is_first = hosts.all.empty();
  const Fields fields(entry, host_keys(), fmt::format("hosts[{}]", hosts.all.size()), problems);
  HostTopology host{.name = fields.text("name").value_or(""),
                    .lps = items_of(fields.node("lps")),
                    .cores = read_cores(fields),
                    .where = entry.where()};
  if (!host.name.empty() && std::ranges::count(hosts.all, host.name, &HostTopology::name) > 0) {
    fields.refuse("name", "is that of an earlier host", "Give each host its own.");
  }
  if (std::ranges::any_of(host.name, [](unsigned char c) { return c < ' ' || c == 0x7f; })) {
    fields.refuse("name", "has a control character", "Use printable ones.");
  }
  if (is_first) {
    hosts.address = fields.text("address").value_or(hosts.address);
    hosts.port = static_cast<std::uint16_t>(fields.integer("port").value_or(0));
    if (hosts.address == "0.0.0.0" || hosts.address == "::") {
      fields.refuse("address", "is not one that the other hosts can connect to",
                    "Give this host's address or name on their network.");
    }
    if (fields.has("start")) {
      fields.refuse("start", "cannot be given: the first host is 'orrery run' itself",
                    "Begin the list with this host, such as {name: head}.");
    }
  } else {
    read_start(fields, host);
    for (const char* const key : {"address", "port"}) {
      if (fields.has(key)) {
        fields.refuse(key, "cannot be given: only the first host listens", "Remove it.");
      }
    }
  }
  hosts.all.push_back(host);
}

/// The first and last LP that a pool's name, an LP's name or `NAME..NAME` stands for.
std::pair<LpId, LpId> lps_named(const Node& selector, const Network& network,
                                const std::map<std::string_view, LpId>& by_name) {
  const std::string& text = selector.text();
  const auto pool = std::ranges::find(network.classes().begin() + first_pool_class,
                                      network.classes().end(), text, &LpClass::name);
  if (pool != network.classes().end()) {
    const LpId first = network.first_of(static_cast<ClassId>(pool - network.classes().begin()));
    return {first, first + pool->members.size() - 1};
  }
  const std::size_t dots = by_name.contains(text) ? std::string::npos : text.find("..");
  const auto first = by_name.find(text.substr(0, dots));
  const auto last = dots == std::string::npos ? first : by_name.find(text.substr(dots + 2));
  if (first == by_name.end() || last == by_name.end() || first->second > last->second ||
      network.class_of(first->second) != network.class_of(last->second)) {
    const LpClass& example = network.classes().back();
    throw InputError(selector.where(), in_quotes(text) + " names no LPs",
                     fmt::format("Write a pool, an LP or a range: {}, {} or {}..{}.", example.name,
                                 example.members[0], example.members[0], example.members.back()));
  }
  return {first->second, last->second};
}

/// A replica's parts go with it, unless they are named. But the ranks of a real engine are dealt
/// to nodes as replicas are, since they are what takes the time.
void place_parts(const Network& network, bool deals_ranks, const std::vector<bool>& is_placed,
                 std::vector<std::uint32_t>& places) {
  for (LpId lp = 0; lp < places.size(); ++lp) {
    const LpClass& own = network.classes()[network.class_of(lp)];
    if (!is_placed[lp] && own.part_of && !(deals_ranks && own.name.ends_with(ranks_suffix))) {
      places[lp] = places[network.whole_and_parts(lp).front()];
    }
  }
}

}  // namespace

std::span<const Key> host_keys() {
  using Type = Key::Type;
  static constexpr std::array<Key, 6> keys{{
      {.name = "name", .type = Type::text, .help = "what the host is called", .required = true},
      {.name = "lps", .help = "the pools, LPs or ranges of LPs that it runs"},
      {.name = "cores", .help = "the CPUs of its workers"},
      {.name = "start", .help = "local, manual, or a command that runs orrery there"},
      {.name = "address", .type = Type::text, .help = "where the first host listens"},
      {.name = "port", .type = Type::integer, .help = "the first host's port", .max = 65535},
  }};
  return keys;
}

Hosts read_hosts(const Node& section, Problems& problems) {
  if (!section.is_list() || section.children().empty() || section.children().size() > max_hosts) {
    problems.push_back({section.where(),
                        fmt::format("hosts is not a list of 1 to {} hosts", max_hosts),
                        "Write 'hosts: [{name: head}, {name: b, lps: [main]}]'."});
    return {};
  }
  Hosts hosts{.all = {}};
  for (const Node& entry : section.children()) {
    read_host(entry, hosts, problems);
  }
  return hosts;
}

Hosts local_nodes(std::size_t count) {
  Hosts hosts{.deals_engines = count > 0};
  for (std::size_t node = 1; node <= count; ++node) {
    hosts.all.push_back({"node-" + std::to_string(node)});
  }
  return hosts;
}

std::vector<std::uint32_t> place_lps(const Hosts& hosts, const Network& network) {
  std::vector<std::uint32_t> places(network.lp_count());
  const auto nodes = static_cast<std::uint32_t>(hosts.all.size() - 1);
  std::map<std::string_view, LpId> by_name;
  for (LpId lp = 0; lp < places.size() && (nodes > 0 || !hosts.all[0].lps.empty()); ++lp) {
    by_name[network.name(lp)] = lp;
    if (hosts.deals_engines && lp >= first_pool_class) {
      places[lp] = 1 + (lp - first_pool_class) % nodes;
    }
  }
  Problems problems;
  std::vector<bool> is_placed(places.size());
  for (std::uint32_t host = 0; host < hosts.all.size(); ++host) {
    for (const Node& selector : hosts.all[host].lps) {
      collect(problems, [&] {
        const auto [first, last] = lps_named(selector, network, by_name);
        if (host > 0 && first < first_pool_class) {
          throw InputError(selector.where(), selector.text() + " can run only on the first host",
                           "Place only engines on other hosts.");
        }
        for (LpId lp = first; lp <= last; ++lp) {
          if (is_placed[lp]) {
            throw InputError(selector.where(), network.name(lp) + " is placed twice",
                             "Name it under one host only.");
          }
          is_placed[lp] = true;
          places[lp] = host;
        }
      });
    }
  }
  throw_if_any(problems);
  place_parts(network, hosts.deals_engines, is_placed, places);
  return places;
}

}  // namespace orrery
