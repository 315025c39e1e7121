#include "cluster/launch/server_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "base/document.hpp"
#include "cluster/topology/overrides.hpp"
#include "spec/engine/engine_presets.hpp"

namespace orrery {
namespace {

constexpr std::size_t most_server_options = 2000;
constexpr std::size_t longest_option_name = 100;
constexpr std::string_view name_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";

/// What follows is a value, and so must stay out of messages.
std::string name_at_start_of(const std::string& word) {
  return word.substr(0, std::min(word.find_first_not_of(name_letters), longest_option_name));
}

bool looks_like_flag(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && !as_number(Node::plain(word));
}

/// The tables list most flags by name alone, and every engine names its switches so.
bool is_switch(const std::string& name, const FlagRule* rule) {
  return (rule != nullptr && std::ranges::count(rule->values, "true") > 0) ||
         std::ranges::any_of(words_in("enable- disable- enforce- trust- skip- no-"),
                             [&](const std::string& start) { return name.starts_with(start); });
}

class OptionReader {
 public:
  OptionReader(const ServerCommand& command, std::string base_folder)
      : command_(command), table_(*command.table), base_folder_(std::move(base_folder)) {}

  std::vector<ServerOption> read(bool file_wins) {
    for (const std::string& variable : command_.variables) {
      const std::string name = variable.substr(0, variable.find('='));
      (name.starts_with("ORRERY_") ? overrides_ : given_)
          .push_back({"$" + flag_name(name), name, variable.substr(name.size() + 1)});
    }
    std::span<const std::string> words = command_.arguments;
    while (!words.empty()) {
      if (looks_like_flag(words[0])) {
        words = read_flag(words);
      } else {
        loose_.push_back({"", last_flag_, words[0]});
        words = words.subspan(1);
      }
    }
    std::vector<ServerOption> options = file_wins ? given_ : filed_;
    for (const auto* later : {file_wins ? &filed_ : &given_, &overrides_}) {
      options.insert(options.end(), later->begin(), later->end());
    }
    place_loose_words(options);
    return options;
  }

 private:
  /// Returns the words after its values.
  std::span<const std::string> read_flag(std::span<const std::string> words) {
    const std::string& word = words[0];
    words = words.subspan(1);
    const std::string typed = name_at_start_of(word);
    if (word == "--") {
      return words;
    }
    last_flag_ = typed;
    std::string name = table_.full_name(flag_name(typed));
    const bool is_negated = table_.find(name) == nullptr && name.starts_with("no-") &&
                            table_.find(name.substr(3)) != nullptr;
    name.erase(0, is_negated ? 3 : 0);
    const FlagRule* rule = table_.find(name);
    const bool is_secret = rule != nullptr && rule->kind == FlagRule::Kind::secret;
    const auto is_value = [&] {
      return !words.empty() &&
             (is_secret ? !words[0].starts_with("--") : !looks_like_flag(words[0]));
    };
    std::vector<std::string> values;
    if (typed.size() < word.size()) {
      values.push_back(word.substr(typed.size() + 1));
    }
    const FlagRule* first = is_value() ? table_.find(name, words.data()) : rule;
    const bool takes_one = first != nullptr && first->kind == FlagRule::Kind::used &&
                           first->entry.find("largest") == nullptr;
    const bool takes_none = rule != nullptr && !is_secret && (is_negated || is_switch(name, rule));
    for (;
         is_value() && (values.empty() || !(takes_one || takes_none || values[0].starts_with('{')));
         words = words.subspan(1)) {
      if (takes_none && !as_boolean(Node::plain(flag_name(words[0]))) &&
          (first == nullptr || first->values.empty())) {
        break;
      }
      // It may be one more value, or the model, or a variable that holds more flags.
      if (!values.empty() && rule != nullptr && !is_secret && rule->kind != FlagRule::Kind::used) {
        (words[0].find_first_of("$`") == 0 ? loose_ : maybe_model_)
            .push_back({"", typed, words[0]});
      }
      values.push_back(words[0]);
    }
    const std::string value = fmt::format("{}", fmt::join(values, " "));
    add({name, typed, is_negated ? "false" : values.empty() ? "true" : value}, given_);
    return words;
  }

  void add(const ServerOption& option, std::vector<ServerOption>& to) {
    const FlagRule* rule = table_.find(option.name, &option.value);
    const std::string holds =
        rule != nullptr && &to == &given_ ? text_at(rule->entry, "holds") : "";
    if (holds == "file") {
      add_file(option);
    } else if (holds == "options" && !option.value.starts_with('{')) {
      const std::string key = name_at_start_of(option.value);
      add({flag_name(key), key, option.value.substr(std::min(key.size() + 1, option.value.size()))},
          overrides_);
    } else if (holds == "options") {
      add_parsed(option, {}, option.value, overrides_);
    } else if (rule != nullptr && option.value.starts_with('{') &&
               (rule->kind == FlagRule::Kind::unmodelled ||
                rule->kind == FlagRule::Kind::refused)) {
      add_parsed(option, option, option.value, to);
    } else {
      to.push_back(option);
    }
  }

  void add_file(ServerOption option) {
    if (const auto text = command_.files.find(file_key(option.value));
        text != command_.files.end() && !text->second.empty()) {
      add_parsed(option, {}, text->second, filed_);
      return;
    }
    const std::filesystem::path path = std::filesystem::path(base_folder_) / option.value;
    Node document;
    // A parser's own message may quote the file, and so a secret.
    Problems unsaid;
    if (collect(unsaid, [&] { document = read_document(path); }) &&
        (document.is_map() || document.is_null())) {
      flatten({}, document, filed_);
      return;
    }
    std::error_code is_absent;
    const int line = unsaid.empty() ? 0 : unsaid[0].where.line;
    const std::string fault =
        line > 0 ? fmt::format("is not YAML at line {}", line) : "is not a YAML map of options";
    option.fault = {
        {},
        fmt::format("names {}, which {}", in_quotes(option.value),
                    std::filesystem::exists(path, is_absent) ? fault : "is no file here"),
        "Write the path of a copy of the server's YAML file, or paste the command that "
        "writes it as well."};
    given_.push_back(option);
  }

  void add_parsed(ServerOption option, const ServerOption& parent, const std::string& text,
                  std::vector<ServerOption>& to) {
    Node document;
    if (Problems unsaid; collect(unsaid,
                                 [&] {
                                   const std::string mended = without_variable_braces(text);
                                   // Within the quotes of --launch, JSON loses its own.
                                   document = text.starts_with('{') ? parse_flag_value(mended, "")
                                                                    : parse_document(mended, "");
                                 }) &&
                         document.is_map()) {
      flatten(parent, document, to);
    } else {
      option.fault = {
          {}, "has a value that is not a map in JSON or YAML", "Check its quotes and brackets."};
      given_.push_back(option);
    }
  }

  /// The braces of `${A}` would be taken for a map.
  static std::string without_variable_braces(std::string text) {
    for (std::size_t at = text.find("${"); at != std::string::npos; at = text.find("${", at)) {
      text.erase(++at, 1);
      text.erase(std::min(text.find('}', at), text.size()), 1);
    }
    return text;
  }

  void flatten(const ServerOption& option, const Node& value, std::vector<ServerOption>& to) {
    if (to.size() > most_server_options) {
      throw InputError({},
                       fmt::format("the launch line has more than {} options", most_server_options),
                       "Check the file of options that it names.");
    }
    const std::vector<Node>& parts = value.children();
    if (value.is_map() || (value.is_list() && std::ranges::any_of(parts, &Node::is_map))) {
      for (const Node& part : parts) {
        const std::string key = name_at_start_of(part.key());
        const std::string step = (option.name.empty() || value.is_list() ? "" : ".") + key;
        flatten({option.name + flag_name(step), option.typed + step}, part, to);
      }
    } else if (!option.name.empty()) {
      std::string text = value.is_null() ? "null" : value.text();
      for (const Node& item : parts) {
        text += item.text() + " ";
      }
      add({option.name, option.typed, text}, to);
    }
  }

  void place_loose_words(std::vector<ServerOption>& options) {
    std::erase_if(loose_, [](const ServerOption& word) { return word.value.empty(); });
    if (std::ranges::none_of(given_, [&](const ServerOption& option) {
          const FlagRule* rule = table_.find(option.name);
          return rule != nullptr && text_at(rule->entry, "fact") == "model";
        })) {
      if (std::vector<ServerOption>& words = loose_.empty() ? maybe_model_ : loose_;
          !words.empty()) {
        options.push_back({"model", "the model", words[0].value});
        words.erase(words.begin());
      }
    }
    for (const ServerOption& word : loose_) {
      const std::string place = word.typed.empty() ? "the model" : word.typed;
      options.push_back(
          {"", "a word after " + place, "",
           Problem{{},
                   is_unexpanded(word.value) ? "is a variable that may hold more flags"
                                             : "belongs to no flag",
                   "Write out what it stands for, or remove it."}});
    }
  }

  const ServerCommand& command_;
  const FlagTable& table_;
  std::string base_folder_;
  std::string last_flag_;
  std::vector<ServerOption> given_;
  std::vector<ServerOption> filed_;
  std::vector<ServerOption> overrides_;
  std::vector<ServerOption> loose_;
  std::vector<ServerOption> maybe_model_;
};

}  // namespace

bool is_unexpanded(const std::string& value) {
  return value.find_first_of("$`<") != std::string::npos;
}

std::vector<ServerOption> server_options(const ServerCommand& command, const std::string& release,
                                         const std::string& base_folder) {
  const auto file_wins_before =
      release_number(text_at(command.table->document(), "file_wins_before"));
  return OptionReader(command, base_folder)
      .read(release_number(release) && release_number(release) < file_wins_before);
}

}  // namespace orrery
