#include "cluster/launch/launch_facts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cluster/launch/launch_terms.hpp"

namespace orrery {
namespace {

constexpr std::string_view way_round = "list it under the key 'unmodelled' to simulate without it.";

bool is_off(const std::string& value) {
  return std::ranges::count(words_in("false 0 0.0 null none"), flag_name(value)) > 0;
}

/// A value is shown only if it is a short word, of a flag that the table knows by name.
std::string with_harmless_value(const ServerOption& option, const FlagRule& rule) {
  const std::string& value = option.value;
  const bool is_shown = std::ranges::count(rule.names, option.name) > 0 && value != "true" &&
                        !flag_name(option.typed).starts_with("no-") && value.size() <= 24 &&
                        std::ranges::all_of(value, [](unsigned char letter) {
                          return std::isalnum(letter) != 0 || letter == '_' || letter == '.';
                        });
  return is_shown ? option.typed + "=" + value : option.typed;
}

/// Of a list such as `[1,2,4]` or `1 2 4`.
std::string largest_in(std::string list) {
  std::ranges::replace_if(
      list, [](char letter) { return letter == '[' || letter == ']' || letter == ','; }, ' ');
  const std::vector<std::string> items = words_in(list);
  return items.empty() ? "null" : std::ranges::max(items, {}, [](const std::string& item) {
    return as_number(Node::plain(item)).value_or(0x1p62);
  });
}

class FactReader {
 public:
  FactReader(const FlagTable& table, const Node& beside, Location where, Problems& problems)
      : table_(table), beside_(beside), where_(std::move(where)), problems_(problems) {}

  void read(const ServerOption& option) {
    using Kind = FlagRule::Kind;
    const FlagRule* rule = table_.find(option.name, &option.value);
    if (option.fault) {
      refuse(option, option.fault->cause, option.fault->remedy);
    } else if (rule == nullptr) {
      refuse_unknown(option);
    } else if (rule->kind == Kind::refused && is_unexpanded(option.value) &&
               table_.find(option.name) != rule) {
      refuse_value(option, "");
    } else if (rule->kind == Kind::refused && !is_off(option.value)) {
      refuse(option, fmt::format("asks for {}, which Orrery does not simulate", rule->asks_for),
             fmt::format("Remove it, or {}", way_round));
    } else {
      use(option, rule->entry);
      if (rule->kind == Kind::unmodelled) {
        list(with_harmless_value(option, *rule));
      }
    }
  }

  LaunchFacts found;

 private:
  void list(const std::string& item) {
    if (std::ranges::count(found.unmodelled, item) == 0) {
      found.unmodelled.push_back(item);
    }
  }

  void refuse(const ServerOption& option, const std::string& cause, const std::string& remedy) {
    const Node* waived = beside_.find("unmodelled");
    const Problem problem{where_, option.typed + " " + cause, remedy};
    if (waived != nullptr && std::ranges::any_of(waived->children(), [&](const Node& item) {
          const std::string name = flag_name(item.text().substr(0, item.text().find('=')));
          return fits_pattern(flag_name(option.typed), name) ||
                 fits_pattern(flag_name(option.typed), name + ".*");
        })) {
      list(option.typed);
    } else if (std::ranges::count(problems_, problem) == 0) {
      problems_.push_back(problem);
    }
  }

  void refuse_unknown(const ServerOption& option) {
    if (option.name.starts_with('$')) {
      return;
    }
    if (table_.find(option.name) != nullptr) {
      if (flag_name(option.value) != "false" && option.value != "null") {
        refuse_value(option,
                     fmt::format("Orrery simulates no such choice. Change it, or {}", way_round));
      }
    } else {
      // With no near name, the suggestion would be all the hundreds of them.
      std::vector<std::string> names = table_.flag_names();
      std::erase_if(names, [](const std::string& name) { return name.size() < 4; });
      const std::string nearest = suggest(option.name, names);
      refuse(option, fmt::format("is not an option of {} that Orrery knows", table_.engine()),
             fmt::format("{}Correct it, or {}", nearest.starts_with("Did") ? nearest + " " : "",
                         way_round));
    }
  }

  void refuse_value(const ServerOption& option, const std::string& remedy) {
    // What is in a substitution, or follows a space, may be a secret that lost its flag.
    if (is_unexpanded(option.value)) {
      refuse(option, "has a variable or a placeholder for its value, and nothing is expanded",
             "Write the value itself, or give its key beside the line.");
    } else {
      refuse(option,
             option.value == "true"
                 ? "has no value"
                 : "cannot be " + in_quotes(option.value.substr(0, option.value.find(' '))),
             remedy);
    }
  }

  void use(const ServerOption& option, const Node& entry) {
    if (const Node* facts = entry.find("sets")) {
      for (const Node& fact : facts->children()) {
        found.facts.set(fact.key(), fact);
      }
    }
    const std::string fact = text_at(entry, "fact");
    const std::string text =
        entry.find("largest") != nullptr ? largest_in(option.value) : option.value;
    if (fact.empty() || flag_name(text) == "null" || flag_name(text) == "none") {
      return;
    }
    const LaunchTerm term = launch_term(fact);
    const Node value = Node::plain(term.key.type == Key::Type::boolean ? flag_name(text) : text);
    Problems faults;
    const Fields checked(Node::map({{fact, value}}), {&term.key, 1}, "", faults);
    // An address may hold a password, and would be quoted as the name of an unknown model.
    if (text.find("://") != std::string::npos && beside_.find(term.pool_key) == nullptr) {
      refuse(option, "is an address, and Orrery opens no connection",
             "Give the model beside the line.");
    } else if (faults.empty() && (!is_unexpanded(text) || fact == "draft_model")) {
      found.facts.set(fact, Node(*checked.node(fact)).locate(where_));
    } else if (beside_.find(term.pool_key) == nullptr || term.pool_key == "speculative") {
      refuse_value(option, faults.empty() ? "" : faults[0].remedy);
    }
  }

  const FlagTable& table_;
  const Node& beside_;
  Location where_;
  Problems& problems_;
};

}  // namespace

LaunchFacts launch_facts(const FlagTable& table, const std::vector<ServerOption>& options,
                         const Node& beside, const Location& where, Problems& problems) {
  FactReader reader(table, beside, where, problems);
  for (const ServerOption& option : options) {
    if (problems.size() <= most_problems) {
      reader.read(option);
    }
  }
  return reader.found;
}

}  // namespace orrery
