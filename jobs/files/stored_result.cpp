#include "jobs/files/stored_result.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/document.hpp"
#include "base/json_reader.hpp"
#include "jobs/report/plan_json.hpp"
#include "jobs/report/plan_text.hpp"
#include "lp/traffic/formats/recorded_trace.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

/// Orrery writes no links, pipes or folders under a result's names.
bool is_plain_file(const std::string& path) {
  std::error_code missing;
  return fs::is_regular_file(fs::symlink_status(path, missing));
}

/// Users' own traces may have the same name.
bool is_recorded_trace(const std::string& path) {
  const std::string opening = fmt::format("{{\"{}\":", recorded_time_key);
  std::string start(opening.size(), ' ');
  return std::ifstream(path).read(start.data(), std::ssize(start)).gcount() == 0 ||
         start == opening;
}

/// The keys that tell Orrery's summary.json or plan.json from another program's, and what else is
/// needed of it. Null if the file is not Orrery's.
Node head_of(const std::string& path, ResultKind kind) {
  if (!is_plain_file(path)) {
    return {};
  }
  const std::vector<std::string> marks =
      kind == ResultKind::run
          ? std::vector<std::string>{"schema_version", "complete", "completed", "engine_steps"}
          : std::vector<std::string>{"schema_version", "complete", "ranked_by", "winner"};
  // The rest is skipped, because the candidates of a large plan would take much memory.
  const auto is_needed = [&](const std::string& key) {
    return key == "orrery_version" || std::ranges::count(marks, key) > 0;
  };
  Node head;
  int values = 0;
  const JsonReader reader{is_needed,
                          [&](const Node& value) { head = ++values == 1 ? value : Node(); }};
  Problems of_another_program;
  const auto has = [&](const std::string& key) { return head.find(key) != nullptr; };
  return collect(of_another_program, [&] { reader.read(path); }) && std::ranges::all_of(marks, has)
             ? head
             : Node();
}

/// Whether the pools of a winner.yaml have the replicas and the flags that plan.json gives them.
bool agrees_with_commands(const Node& topology, const Node& winner) {
  return std::ranges::all_of(winner.at("pools").children(), [&](const Node& planned) {
    const Node& pool = topology.at("engines").at(planned.at("name").text());
    const std::string command = planned.at("command").text() + " ";
    return pool.at("replicas").text() == planned.at("replicas").text() &&
           std::ranges::all_of(pool.children(), [&](const Node& value) {
             std::string flag = " --" + value.key() + " ";
             std::ranges::replace(flag, '_', '-');
             return !as_number(value) || command.find(flag) == std::string::npos ||
                    command.find(flag + value.text() + " ") != std::string::npos;
           });
  });
}

}  // namespace

std::vector<std::string> file_names_of(ResultKind kind) {
  namespace file = result_file;
  if (kind == ResultKind::run) {
    return {file::requests, file::metrics, file::report, file::resolved, file::run, file::summary};
  }
  return {file::winner, file::script, file::report, file::plan};
}

bool is_editable(const std::string& name) {
  return name.starts_with(result_file::winner) || name.starts_with(result_file::script);
}

std::string sealed(const std::string& text) {
  return fmt::format(
      "{}# Once this file is edited, 'orrery plan' leaves it alone. Digest: {:016x}\n", text,
      XXH3_64bits(text.data(), text.size()));
}

StoredResults::StoredResults(std::string folder) : folder_(std::move(folder)) {
  for (const ResultKind kind : {ResultKind::run, ResultKind::plan}) {
    if (const Node head = head_of(path_of(file_names_of(kind).back()), kind); head.is_map()) {
      heads_[kind] = head;
    }
  }
}

std::string StoredResults::path_of(const std::string& name) const {
  return fs::path(folder_) / name;
}

bool StoredResults::holds_complete() const {
  return std::ranges::any_of(heads_, [](const auto& each) {
    return as_boolean(each.second.at("complete")).value_or(true);
  });
}

bool StoredResults::owns(const std::string& name) const {
  if (!is_plain_file(path_of(name))) {
    return false;
  }
  if (is_editable(name)) {
    return holds(ResultKind::plan) && is_unedited(name);
  }
  if (name == result_file::trace) {
    return holds(ResultKind::run) && is_recorded_trace(path_of(name));
  }
  return std::ranges::any_of(heads_, [&](const auto& each) {
    return std::ranges::count(file_names_of(each.first), name) > 0;
  });
}

bool StoredResults::is_unedited(const std::string& name) const {
  std::ostringstream content;
  content << std::ifstream(path_of(name)).rdbuf();
  const std::string text = content.str();
  if (text == sealed(text.substr(0, text.rfind('\n', text.size() - 2) + 1))) {
    return true;
  }
  const Node& plan = heads_.at(ResultKind::plan);
  if (plan.find("orrery_version") != nullptr || plan.at("winner").is_null()) {
    return false;
  }
  // Release 0.2 sealed nothing. Its script follows from plan.json, and its YAML had no comments.
  try {
    return name == result_file::script
               ? text == serve_script(read_winner(plan.at("winner")))
               : name == result_file::winner && text.find("\n#") == std::string::npos &&
                     text.find(" #") == std::string::npos &&
                     agrees_with_commands(parse_document(text, name), plan.at("winner"));
  } catch (const std::exception&) {
    return false;  // plan.json itself has been edited.
  }
}

}  // namespace orrery
