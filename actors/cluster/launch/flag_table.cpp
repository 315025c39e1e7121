#include "cluster/launch/flag_table.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <fnmatch.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "spec/registry.hpp"

namespace orrery {
namespace {

std::string folded(std::string_view typed) {
  std::string text = boost::to_lower_copy(std::string(typed), std::locale::classic());
  std::ranges::replace(text, '_', '-');
  return text;
}

std::vector<std::string> flag_names_in(const std::string& text) {
  return words_in(folded(text));
}

Node shipped_launch_file(const std::string& name) {
  return shipped_document("configs/launch/" + name + ".yaml");
}

}  // namespace

std::string flag_name(std::string_view typed) {
  return folded(typed.substr(std::min(typed.find_first_not_of('-'), typed.size())));
}

std::vector<std::string> words_in(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string text_at(const Node& map, std::string_view key) {
  return map.find(key) != nullptr ? map.at(key).text() : "";
}

bool fits_pattern(const std::string& text, const std::string& pattern) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

FlagTable::FlagTable(std::string engine, Node document, const Node& common)
    : engine_(std::move(engine)), document_(std::move(document)) {
  add_rules(document_);
  add_rules(common);
}

void FlagTable::add_rules(const Node& document) {
  using Kind = FlagRule::Kind;
  for (const Node& entry : document.at("flags").children()) {
    rules_.push_back({flag_names_in(entry.at("flag").text()), flag_names_in(text_at(entry, "is")),
                      entry.find("unmodelled") != nullptr ? Kind::unmodelled : Kind::used, "",
                      entry});
  }
  for (const auto& [key, kind] : {std::pair("secret", Kind::secret),
                                  {"passed_over", Kind::passed_over},
                                  {"unmodelled", Kind::unmodelled}}) {
    rules_.push_back({.names = flag_names_in(text_at(document, key)), .kind = kind});
  }
  std::ranges::copy(document.at("notes").children(), std::back_inserter(notes_));
  for (const Node& names : document.at("refused").children()) {
    rules_.push_back(
        {.names = flag_names_in(names.text()), .kind = Kind::refused, .asks_for = names.key()});
  }
}

std::vector<std::string> FlagTable::words(std::string_view key) const {
  return words_in(text_at(document_, key));
}

const FlagRule* FlagTable::find(const std::string& name, const std::string* value,
                                bool is_parent) const {
  const std::string word = value != nullptr ? folded(*value) : "";
  for (const bool is_exact : {true, false}) {
    const auto rule = std::ranges::find_if(rules_, [&](const FlagRule& each) {
      return !(is_parent && each.kind == FlagRule::Kind::used) &&
             (value == nullptr || each.values.empty() ||
              std::ranges::any_of(each.values,
                                  [&](const auto& one) { return fits_pattern(word, one); })) &&
             std::ranges::any_of(each.names, [&](const std::string& one) {
               return is_exact ? one == name
                               : one.find('*') != std::string::npos && fits_pattern(name, one);
             });
    });
    if (rule != rules_.end()) {
      return &*rule;
    }
  }
  const std::size_t dot = name.rfind('.');
  return dot != std::string::npos ? find(name.substr(0, dot), value, true) : nullptr;
}

std::string FlagTable::full_name(const std::string& name) const {
  const std::string head = name.substr(0, name.find('.'));
  if (const Node* shorts = document_.find("short_names"); shorts && shorts->find(head)) {
    return shorts->at(head).text() + name.substr(head.size());
  }
  if (find(name) != nullptr || document_.find("takes_abbreviations") == nullptr) {
    return name;
  }
  // Python's argparse takes the start of a name, if no other flag starts so.
  std::vector<std::string> longer = flag_names();
  std::erase_if(longer, [&](const std::string& each) { return !each.starts_with(name); });
  const auto is_alias = [&](const std::string& each) {
    return each == longer[0] ||
           (find(each) == find(longer[0]) && find(each)->kind == FlagRule::Kind::used);
  };
  return !longer.empty() && std::ranges::all_of(longer, is_alias) ? longer[0] : name;
}

std::vector<std::string> FlagTable::flag_names() const {
  std::vector<std::string> names;
  for (const FlagRule& rule : rules_) {
    std::ranges::copy_if(rule.names, std::back_inserter(names), [](const std::string& name) {
      return name.find_first_of("$*") == std::string::npos;
    });
  }
  return names;
}

const std::vector<FlagTable>& flag_tables() {
  static const std::vector<FlagTable> tables = [] {
    std::vector<FlagTable> all;
    for (const char* engine : {"vllm", "sglang", "trtllm", "atom"}) {
      all.emplace_back(engine, shipped_launch_file(engine), shipped_launch_file("common"));
    }
    return all;
  }();
  return tables;
}

const FlagTable& flag_table(std::string_view engine) {
  return *std::ranges::find(flag_tables(), engine, &FlagTable::engine);
}

}  // namespace orrery
