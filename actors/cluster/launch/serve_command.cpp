#include "cluster/launch/serve_command.hpp"

#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <set>

#include "base/document.hpp"
#include "base/json.hpp"
#include "cluster/launch/flag_table.hpp"
#include "cluster/launch/launch_terms.hpp"
#include "cluster/topology/overrides.hpp"
#include "spec/engine/pool_facts.hpp"

namespace orrery {
namespace {

constexpr std::string_view writes_options_file = "printf '%s\\n' ";
constexpr std::string_view after_options_file = ".yaml && ";

std::string json_on_one_line(const Node& value) {
  if (!value.is_map() && !value.is_list()) {
    return boost::trim_copy(to_json(value));
  }
  std::vector<std::string> parts;
  for (const Node& part : value.children()) {
    parts.push_back((value.is_map() ? "\"" + part.key() + "\": " : "") + json_on_one_line(part));
  }
  return fmt::format(value.is_map() ? fmt::runtime("{{{}}}") : fmt::runtime("[{}]"),
                     fmt::join(parts, ", "));
}

/// What the entry gives its flag for this pool. Empty if it is not to be written.
std::string written_value(const Node& entry, const Node& facts) {
  const Node* sets = entry.find("sets");
  if (entry.find("when") == nullptr || !applies_to(entry, facts) ||
      (sets != nullptr && std::ranges::any_of(sets->children(), [&](const Node& fact) {
         return facts.find(fact.key()) != nullptr && text_at(facts, fact.key()) != fact.text();
       }))) {
    return "";
  }
  return entry.find("writes") != nullptr ? text_with_facts(entry, "writes", facts)
         : entry.find("fact") != nullptr ? facts.at(entry.at("fact").text()).text()
                                         : words_in(entry.at("is").text()).at(0);
}

/// Gathers the flags that a table gives for a pool. Of two entries for a flag, the first counts.
class CommandWriter {
 public:
  CommandWriter(const FlagTable& table, const Node& facts) : table_(table) {
    std::set<std::string> written;
    for (const FlagRule& rule : table.rules()) {
      const std::string value = written_value(rule.entry, facts);
      if (!value.empty() && written.insert(rule.names[0]).second) {
        add(words_in(rule.entry.at("flag").text())[0], value, rule.entry);
      }
    }
  }

  std::string line(const std::string& model) const {
    std::string text =
        fmt::format("{}{} {}", variables_.empty() ? "" : "/usr/bin/env" + variables_ + " ",
                    text_at(table_.document(), "command"), model);
    for (const Node& flag : flags_.children()) {
      text += flag.is_map() ? " --" + flag.key() + " " + shell_word(json_on_one_line(flag))
              : flag.text() == "true"  ? " --" + flag.key()
              : flag.text() == "false" ? " --no-" + flag.key()
                                       : " --" + flag.key() + " " + shell_word(flag.text());
    }
    if (file_.children().empty()) {
      return text;
    }
    // Named after what it holds, so that it replaces no other file.
    const std::string options = json_on_one_line(file_);
    const std::string stem =
        fmt::format("{}-{:08x}", table_.engine(), XXH32(options.data(), options.size(), 0));
    return fmt::format("{}{} >{}{}{} --{} {}.yaml", writes_options_file, shell_word(options), stem,
                       after_options_file, text, text_at(table_.document(), "options_file"), stem);
  }

 private:
  void add(const std::string& name, const std::string& text, const Node& entry) {
    if (name.starts_with('$')) {
      variables_ += fmt::format(" {}={}", name.substr(1), shell_word(text));
      return;
    }
    std::vector<std::string> path;
    boost::split(path, name, [](char letter) { return letter == '.'; });
    const bool is_filed = table_.document().find("options_file") != nullptr &&
                          (path.size() > 1 || entry.find("in_file") != nullptr);
    const bool is_list =
        path.size() > 1 && entry.find("writes") != nullptr && text.starts_with('[');
    override_key(is_filed ? file_ : flags_, path,
                 is_list          ? parse_document(text, name)
                 : text == "null" ? Node()
                                  : Node::plain(text));
  }

  const FlagTable& table_;
  std::string variables_;
  Node flags_ = Node::map();
  Node file_ = Node::map();
};

}  // namespace

ServeCommand serve_command(const Pool& pool, const ModelShape& model,
                           const std::optional<std::string>& checkpoint) {
  const EngineSettings& settings = pool.settings;
  const FlagTable& table = flag_table(settings.engine);
  const Node facts = launch_facts_of(pool.machine, model, settings)
                         .set("cpu_blocks", kv_layout(model, settings, pool.memory).cpu_blocks);
  const bool needs_other_weights = text_at(facts, "needs_other_weights") == "true";
  const bool has_folder = checkpoint && !needs_other_weights;
  ServeCommand command{
      CommandWriter(table, facts).line(has_folder ? shell_word(*checkpoint) : R"("$MODEL")")};
  if (!has_folder) {
    const bool is_stored_quantized =
        needs_other_weights ||
        (!model.quantization.empty() && model.quantization == settings.quantization);
    command.notes.push_back(fmt::format("Set MODEL to the folder or Hugging Face name of {}{}.",
                                        in_quotes(model.name),
                                        is_stored_quantized ? " in " + settings.quantization : ""));
  }
  for (const Node& note : table.notes()) {
    if (applies_to(note, facts)) {
      command.notes.push_back(text_with_facts(note, "note", facts));
    }
  }
  std::vector<std::string> flags = settings.unmodelled;
  std::erase_if(flags, [](const std::string& item) { return item.starts_with(assumption_mark); });
  if (!flags.empty()) {
    command.notes.push_back(fmt::format("Add what was not modelled, if you still want it: {}.",
                                        fmt::join(flags, ", ")));
  }
  return command;
}

std::string with_exec(std::string line) {
  return line.insert(line.starts_with(writes_options_file)
                         ? line.find(after_options_file) + after_options_file.size()
                         : 0,
                     "exec ");
}

}  // namespace orrery
