#include "cluster/launch/launch_keys.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/node_of.hpp"
#include "cluster/launch/launch_facts.hpp"
#include "cluster/launch/launch_terms.hpp"
#include "cluster/service_actors.hpp"
#include "cluster/topology/overrides.hpp"
#include "cluster/topology/topology.hpp"
#include "spec/engine/engine_presets.hpp"
#include "spec/registry_actor.hpp"

namespace orrery {
namespace {

/// Without nulls, and with each key spelt one way.
Node with_normal_keys(const Node& map) {
  Node normal = Node::map().locate(map.where());
  for (const Node& entry : map.children()) {
    if (!entry.is_null()) {
      const bool is_drafts = entry.key() == "speculative" && entry.is_map();
      normal.append(is_drafts ? with_normal_keys(entry) : entry, normal_key(entry.key()));
    }
  }
  return normal;
}

/// The pool's other keys, with `unmodelled` as a list.
Node keys_beside_line(const Node& pool) {
  Node beside = with_normal_keys(pool).erase("launch");
  if (const Node* one = beside.find("unmodelled"); one != nullptr && one->is_scalar()) {
    std::vector<std::string> names;
    bool follows_flag = false;
    for (const std::string& word : words_in(boost::replace_all_copy(one->text(), ",", " , "))) {
      // A flag's value may be a secret.
      if (word != "," && (word.starts_with('-') || !follows_flag)) {
        names.push_back(word);
      }
      follows_flag = word.starts_with('-') && word.find('=') == std::string::npos;
    }
    beside.set("unmodelled", list_of(names));
  }
  return beside;
}

Node under_keys(const Node& losers, const Node& winners) {
  Node keys = losers;
  for (const Node& winner : winners.children()) {
    if (const Node* loser = losers.find(winner.key())) {
      keys.set(winner.key(),
               loser->is_map() && winner.is_map() ? under_keys(*loser, winner) : winner);
    } else {
      keys.append(winner, winner.key());
    }
  }
  return keys;
}

/// What holds for a line that does not say. An empty release is the newest.
Node default_facts(const FlagTable& table, const std::string& release) {
  Node facts = table.document().at("facts");
  const Node* older = table.document().find("facts_before");
  for (const Node& more : older != nullptr ? older->children() : std::vector<Node>()) {
    if (release_number(release) && release_number(release) < release_number(more.key())) {
      facts = under_keys(facts, more);
    }
  }
  return facts;
}

/// A file's own items may hold anything.
std::string escaped(const std::string& text) {
  const std::string quoted = fmt::format("{:?}", text);
  return quoted.substr(1, quoted.size() - 2);
}

class LaunchReader {
 public:
  LaunchReader(Node& topology, Problems& problems)
      : topology_(topology),
        problems_(problems),
        has_own_model_(with_normal_keys(topology).find("model") != nullptr) {}

  Node keys_of(const Node& pool) {
    const Node& line = pool.at("launch");
    const Location where = line.where();
    Node beside = keys_beside_line(pool);
    if (!line.is_scalar()) {
      throw InputError(where, "launch is not a line of text",
                       "Write 'launch: |', and paste the command on the lines below, indented.");
    }
    const ServerCommand command = find_server_command(line.text(), where);
    const FlagTable& table = *command.table;
    if (beside.find("engine") != nullptr && text_at(beside, "engine") != table.engine()) {
      problems_.push_back({beside.at("engine").where(),
                           fmt::format("engine is {}, but the launch line starts {}",
                                       in_quotes(text_at(beside, "engine")), table.engine()),
                           "Remove the key: each flag has its own engine's meaning."});
    }
    const std::string release = beside.find("engine_version") != nullptr
                                    ? text_at(beside, "engine_version")
                                    : command.release;
    LaunchFacts read =
        launch_facts(table, server_options(command, release, base_folder_of(line)),
                     has_own_model_ ? Node(beside).set("model", true) : beside, where, problems_);
    Node facts =
        under_keys(default_facts(table, release), read.facts).set("engine", table.engine());
    if (!release.empty()) {
      facts.set("engine_version", release);
    }
    const std::optional<ModelShape> model = take_model(facts, beside, where);
    if (const Node* drafter = facts.find("draft_model")) {
      Problems stood_in_for;
      facts.set("drafter_is_known", collect(stood_in_for, [&] { load_model(*drafter); }));
    }
    const Node keys = pool_keys_from(facts, beside, model ? &*model : nullptr, read.unmodelled);
    Node all = under_keys(relocated(keys, where), beside).erase("unmodelled");
    add_own_items(beside, read.unmodelled);
    if (!read.unmodelled.empty()) {
      all.set("unmodelled", relocated(list_of(read.unmodelled), where));
    }
    return all;
  }

 private:
  /// Those that only let a flag through are there already, as that flag.
  static void add_own_items(const Node& beside, std::vector<std::string>& unmodelled) {
    const Node* own = beside.find("unmodelled");
    std::set<std::string> listed;
    std::ranges::transform(unmodelled, std::inserter(listed, listed.end()), flag_name);
    for (const Node& item : own != nullptr ? own->children() : std::vector<Node>()) {
      const std::string name = flag_name(item.text().substr(0, item.text().find('=')));
      const auto next = listed.lower_bound(name);
      if (name.find('*') == std::string::npos &&
          (next == listed.end() || !next->starts_with(name))) {
        listed.insert(flag_name(item.text()));
        unmodelled.push_back(item.text());
      }
    }
  }

  Node load_model(const Node& reference) {
    return load_spec(services_.registry(), SpecKind::model, reference, base_folder_of(reference))
        .document;
  }

  /// The first line that names a model gives the topology's, and a line that names another gives
  /// its pool's. A model that cannot be loaded is refused later, with the rest of the topology.
  std::optional<ModelShape> take_model(const Node& facts, Node& pool, const Location& where) {
    if (const std::string name = text_at(facts, "model"); !has_own_model_ && !name.empty()) {
      if (named_.empty()) {
        named_ = name;
        topology_.set("model",
                      pool.find("model") != nullptr ? pool.at("model") : Node(name).locate(where));
      } else if (name != named_ && pool.find("model") == nullptr) {
        pool.set("model", Node(name).locate(where));
      }
    }
    Node& owner = pool.find("model") != nullptr ? pool : topology_;
    std::optional<ModelShape> model;
    if (const Node* reference = owner.find("model")) {
      Problems found_later;
      collect(found_later, [&] {
        Node document = load_model(*reference);
        model = read_model_shape(document);
        const Node* longest = facts.find("max_model_len");
        if (facts.find("extends_context") != nullptr && longest != nullptr &&
            as_integer(*longest) > model->max_context_tokens) {
          if (&owner == &pool && reference->is_scalar() &&
              pool.find("served_model_name") == nullptr) {
            pool.set("served_model_name", Node(*reference));
          }
          owner.set("model", document.set("max_context_tokens", *longest).locate(where));
        }
      });
    }
    return model;
  }

  Node& topology_;
  Problems& problems_;
  bool has_own_model_;
  /// The model of the first line that has one.
  std::string named_;
  ServiceActors services_;
};

}  // namespace

Node without_launch_lines(Node topology, Problems& problems) {
  const Node pools = topology.find("engines") != nullptr ? topology.at("engines") : Node();
  if (Problems too_many; pools.children().size() > max_pools) {
    read_pools(pools, too_many);
    throw_if_any(too_many);
  }
  std::optional<LaunchReader> reader;
  for (const Node& pool : pools.is_map() ? pools.children() : std::vector<Node>()) {
    if (pool.find("launch") == nullptr || pool.at("launch").is_null()) {
      continue;
    }
    if (!reader) {
      reader.emplace(topology, problems);
    }
    Node keys = Node(pool).erase("launch");
    collect(problems, [&] { keys = reader->keys_of(pool); });
    override_key(topology, {"engines", pool.key()}, keys);
  }
  return topology;
}

void warn_of_unmodelled(const Fields& pool, Problems& warnings) {
  const Node* items = pool.node("unmodelled");
  std::vector<std::string> flags;
  for (const Node& item : items != nullptr ? items->children() : std::vector<Node>()) {
    if (item.text().starts_with(assumption_mark)) {
      warnings.push_back(
          {pool.where("unmodelled"),
           "it is assumed that " + escaped(item.text().substr(assumption_mark.size())),
           "If you know better, give that key beside the launch line."});
    } else {
      flags.push_back(escaped(item.text()));
    }
  }
  if (!flags.empty()) {
    warnings.push_back({pool.where("unmodelled"),
                        fmt::format("Orrery does not model {}", fmt::join(flags, ", ")),
                        "The result is that of the engine's usual choice for each."});
  }
}

}  // namespace orrery
