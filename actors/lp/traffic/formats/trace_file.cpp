#include "lp/traffic/formats/trace_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "lp/traffic/formats/csv_trace.hpp"
#include "lp/traffic/formats/json_trace.hpp"
#include "lp/traffic/formats/trace_bytes.hpp"
#include "lp/traffic/trace/trace.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

bool is_folder(const std::string& path) {
  std::error_code unknown;
  return fs::is_directory(path, unknown);
}

/// In order of name, and without hidden files.
std::vector<std::string> json_files_in(const std::string& folder, const Location& named_at) {
  std::vector<std::string> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const fs::path& path = entry.path();
    const fs::path extension = (path.extension() == ".gz" ? path.stem() : path).extension();
    if ((extension == ".json" || extension == ".jsonl") &&
        !path.filename().string().starts_with('.')) {
      files.push_back(path.string());
    }
  }
  if (files.empty()) {
    throw InputError(named_at,
                     fmt::format("the trace {:?} is a folder {}", folder,
                                 error ? "that cannot be read" : "with no .json or .jsonl file"),
                     "Name a trace file, or a folder of Weka conversations.");
  }
  std::ranges::sort(files);
  return files;
}

/// The conversations of a Weka file, or of a folder of them.
class AgentFiles {
 public:
  AgentFiles(const TraceSettings& trace, const Location& named_at)
      : files_(is_folder(trace.path) ? json_files_in(trace.path, named_at)
                                     : std::vector{trace.path}),
        hints_(trace.hints),
        speedup_(trace.speedup) {}

  std::optional<Conversation> next() {
    while (reader_ || open_next()) {
      if (auto log = reader_->next_log(last_speaker_ + 1)) {
        return conversation_of(std::move(*log), speedup_, last_speaker_);
      }
      traits_.time_unit = reader_->traits().time_unit;
      for (const std::string& key : reader_->traits().unused_columns) {
        traits_.note_unused(key);
      }
      reader_.reset();
    }
    return std::nullopt;
  }

  std::string digest() const { return bytes_.digest(); }
  /// Of the files that have been read to their end.
  const TraceTraits& traits() const { return traits_; }

 private:
  bool open_next() {
    if (opened_ == files_.size()) {
      return false;
    }
    const std::string& file = files_[opened_++];
    reader_ = read_json_trace(bytes_.open(file, {}), file, hints_);
    if (reader_->traits().format != TraceFormat::weka) {
      throw InputError(reader_->where(), "the file is in a folder of traces, but is not Weka's",
                       "Name this file as the trace, or move it out of the folder.");
    }
    return true;
  }

  std::vector<std::string> files_;
  std::size_t opened_ = 0;
  TraceHints hints_;
  TraceTraits traits_{.format = TraceFormat::weka, .has_arrivals = false};
  Speedup speedup_;
  TraceBytes bytes_;
  std::unique_ptr<JsonTrace> reader_;
  std::uint64_t last_speaker_ = 0;
};

class AgentTrace : public ConversationStream {
 public:
  explicit AgentTrace(const TraceSettings& trace) : trace_(trace), files_(trace, {}) {}

  std::optional<Conversation> next() override {
    auto conversation = files_.next();
    if (!conversation && files_.digest() != trace_.digest) {
      throw trace_changed(trace_.path);
    }
    return conversation;
  }

 private:
  TraceSettings trace_;
  AgentFiles files_;
};

std::unique_ptr<TraceRows> open_rows(TraceBytes& bytes, const TraceSettings& trace, bool is_json) {
  std::istream& in = bytes.open(trace.path, {});
  if (is_json) {
    return read_json_trace(in, trace.path, trace.hints);
  }
  return read_csv_trace(in, trace.path, trace.hints);
}

class TraceFile : public Workload {
 public:
  explicit TraceFile(const TraceSettings& trace)
      : trace_(trace),
        replay_(
            replay_trace(open_rows(bytes_, trace, !is_csv(trace.survey.traits.format)), trace)) {}

  std::optional<Demand> next() override {
    auto demand = replay_->next();
    if (!demand && bytes_.digest() != trace_.digest) {
      throw trace_changed(trace_.path);
    }
    return demand;
  }

 private:
  TraceSettings trace_;
  TraceBytes bytes_;
  std::unique_ptr<Workload> replay_;
};

void survey_agents(TraceSettings& trace, const Location& named_at) {
  AgentFiles files(trace, named_at);
  while (auto conversation = files.next()) {
    trace.survey.rows += keep_requests(*conversation, std::numeric_limits<std::int64_t>::max());
  }
  if (trace.survey.rows == 0) {
    throw InputError({trace.path}, "the trace has no requests", "Add some to a conversation.");
  }
  trace.survey.traits = files.traits();
  trace.digest = files.digest();
}

}  // namespace

TraceSettings survey_trace_file(const std::string& path, const std::string& base_folder,
                                const TraceHints& hints, const Location& named_at) {
  const fs::path joined = fs::absolute(fs::path(base_folder) / path);
  std::error_code error;
  const fs::path canonical = fs::canonical(joined, error);
  TraceSettings trace{.path = (error ? joined : canonical).string(), .hints = hints};
  if (!is_folder(trace.path)) {
    const bool is_json = is_json_trace(TraceBytes().open(trace.path, named_at), trace.path);
    TraceBytes bytes;
    if (const auto rows = open_rows(bytes, trace, is_json);
        rows->traits().format != TraceFormat::weka) {
      trace.survey = survey_trace(*rows);
      trace.digest = bytes.digest();
      return trace;
    }
  }
  survey_agents(trace, named_at);
  return trace;
}

std::unique_ptr<Workload> open_trace_file(const TraceSettings& trace) {
  return trace.survey.kept_rows ? replay_kept_rows(trace) : std::make_unique<TraceFile>(trace);
}

std::unique_ptr<ConversationStream> open_agent_trace(const TraceSettings& trace) {
  return std::make_unique<AgentTrace>(trace);
}

}  // namespace orrery
