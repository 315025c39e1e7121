#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/node.hpp"

namespace orrery {

enum class ResultKind { run, plan };

namespace result_file {

constexpr const char* requests = "requests.csv";
constexpr const char* metrics = "metrics.prom";
constexpr const char* report = "report.html";
constexpr const char* resolved = "resolved.yaml";
constexpr const char* run = "run.json";
constexpr const char* summary = "summary.json";
constexpr const char* trace = "trace.jsonl";
constexpr const char* winner = "winner.yaml";
constexpr const char* script = "serve.sh";
constexpr const char* plan = "plan.json";
/// Ends the name of a file whose own name is held by one that the user has edited.
constexpr const char* beside_edited = ".new";

}  // namespace result_file

/// In order of writing. The last marks the folder as a result's, and whoever waits for it finds the
/// rest.
std::vector<std::string> file_names_of(ResultKind kind);

/// Whether it is a file that people go on working on. Those are sealed.
bool is_editable(const std::string& name);

/// The text, and a last line of comment with its digest, by which an edit shows.
std::string sealed(const std::string& text);

/// What Orrery has written to a folder, which need not exist.
class StoredResults {
 public:
  explicit StoredResults(std::string folder);

  std::string path_of(const std::string& name) const;
  bool holds(ResultKind kind) const { return heads_.contains(kind); }
  bool holds_any() const { return !heads_.empty(); }
  bool holds_complete() const;
  /// Whether the file is part of a result here, and is not known to have been edited.
  bool owns(const std::string& name) const;

 private:
  bool is_unedited(const std::string& name) const;

  std::string folder_;
  /// What matters here of summary.json and plan.json.
  std::map<ResultKind, Node> heads_;
};

}  // namespace orrery
