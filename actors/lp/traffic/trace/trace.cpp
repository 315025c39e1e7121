#include "lp/traffic/trace/trace.hpp"

#include <algorithm>
#include <deque>

#include "lp/traffic/trace/chats.hpp"
#include "lp/traffic/trace/kept_rows.hpp"

namespace orrery {
namespace {

constexpr std::size_t most_kept_bytes = 16 << 20;
constexpr std::size_t most_sampled_times = 100'000;

class RowsInMemory : public TraceRows {
 public:
  explicit RowsInMemory(const TraceSettings& trace)
      : rows_(trace.survey.kept_rows), path_(trace.path) {}

  std::optional<TraceRow> next() override { return rows_->at(taken_++); }
  Location where() const override { return {path_}; }

 private:
  std::shared_ptr<const KeptRows> rows_;
  std::string path_;
  std::size_t taken_ = 0;
};

/// Holds each row back until no row below it in the file can be earlier.
class TraceReplay : public Workload {
 public:
  TraceReplay(std::unique_ptr<TraceRows> rows, const TraceSettings& trace)
      : rows_(std::move(rows)),
        survey_(trace.survey),
        speedup_(trace.speedup),
        latest_ns_(survey_.earliest_ns) {}

  std::optional<Demand> next() override {
    std::optional<TraceRow> row = survey_.disorder_ns == 0 ? read_row() : earliest_row();
    if (!row) {
      return std::nullopt;
    }
    row->demand.at = speedup_.arrival(row->time_ns - survey_.earliest_ns);
    if (row->demand.delay > Time()) {
      row->demand.delay = speedup_.arrival(row->demand.delay.ns());
    }
    return std::move(row->demand);
  }

 private:
  struct HeldRow {
    TraceRow row;
    /// The place in the file, which breaks ties.
    std::int64_t index = 0;
  };

  static bool is_later(const HeldRow& a, const HeldRow& b) {
    return a.row.time_ns != b.row.time_ns ? a.row.time_ns > b.row.time_ns : a.index > b.index;
  }

  std::optional<TraceRow> read_row() {
    std::optional<TraceRow> row = ended_ ? std::nullopt : rows_->next();
    ended_ = !row;
    if (row) {
      if (row->time_ns < survey_.earliest_ns || row->time_ns > survey_.latest_ns ||
          latest_ns_ - row->time_ns > survey_.disorder_ns) {
        throw trace_changed(rows_->where().file);
      }
      latest_ns_ = std::max(latest_ns_, row->time_ns);
    }
    return row;
  }

  std::optional<TraceRow> earliest_row() {
    while (!ended_ &&
           (held_.empty() || latest_ns_ - held_.front().row.time_ns < survey_.disorder_ns)) {
      if (std::optional<TraceRow> row = read_row()) {
        held_.push_back({std::move(*row), rows_read_++});
        std::ranges::push_heap(held_, is_later);
      }
    }
    if (held_.empty()) {
      return std::nullopt;
    }
    std::ranges::pop_heap(held_, is_later);
    std::optional<TraceRow> row = std::move(held_.back().row);
    held_.pop_back();
    return row;
  }

  std::unique_ptr<TraceRows> rows_;
  std::int64_t rows_read_ = 0;
  TraceSurvey survey_;
  Speedup speedup_;
  std::int64_t latest_ns_;
  /// A heap, with the earliest first.
  std::vector<HeldRow> held_;
  bool ended_ = false;
};

/// Scatters the demands that share a time over the tick that follows it, in their order. They fall
/// at random, as independent arrivals do: even gaps would hide queueing.
class SpreadGroups : public Workload {
 public:
  SpreadGroups(std::unique_ptr<Workload> source, Time tick)
      : source_(std::move(source)), tick_(tick), ahead_(source_->next()) {}

  std::optional<Demand> next() override {
    if (group_.empty() && ahead_) {
      spread_next_group();
    }
    if (group_.empty()) {
      return std::nullopt;
    }
    Demand demand = std::move(group_.front());
    group_.pop_front();
    return demand;
  }

 private:
  void spread_next_group() {
    const Time start = ahead_->at;
    for (; ahead_ && ahead_->at == start; ahead_ = source_->next()) {
      group_.push_back(std::move(*ahead_));
    }
    if (!start.is_finite()) {
      return;
    }
    const Time room =
        ahead_ && ahead_->at.is_finite() ? std::min(tick_, ahead_->at - start) : tick_;
    std::vector<std::uint64_t> offsets_ns(group_.size());
    // The trace's first request stays at time 0.
    for (std::size_t i = start == Time() ? 1 : 0; i < offsets_ns.size(); ++i) {
      offsets_ns[i] = random_() % std::max<std::uint64_t>(room.ns(), 1);
    }
    std::ranges::sort(offsets_ns);
    for (std::size_t i = 0; i < group_.size(); ++i) {
      group_[i].at = start + Time::from_ns(static_cast<std::int64_t>(offsets_ns[i]));
    }
  }

  std::unique_ptr<Workload> source_;
  Time tick_;
  std::optional<Demand> ahead_;
  std::deque<Demand> group_;
  /// Not the topology's seed: a trace is the same in every run.
  Random random_{0, "coarse_times"};
};

}  // namespace

TraceSurvey survey_trace(TraceRows& rows) {
  TraceSurvey survey;
  std::vector<std::int64_t> times_ns;
  times_ns.reserve(most_sampled_times);  // Only the pages that are used cost anything.
  std::int64_t sampled_tokens = 0;
  std::vector<ChatLink> links;
  auto kept = std::make_shared<KeptRows>();
  while (auto row = rows.next()) {
    if (survey.rows++ == 0) {
      survey.earliest_ns = survey.latest_ns = row->time_ns;
    }
    survey.earliest_ns = std::min(survey.earliest_ns, row->time_ns);
    survey.latest_ns = std::max(survey.latest_ns, row->time_ns);
    survey.disorder_ns = std::max(survey.disorder_ns, survey.latest_ns - row->time_ns);
    if (row->has_own_time && times_ns.size() < most_sampled_times) {
      times_ns.push_back(row->time_ns);
      sampled_tokens += row->demand.input_tokens;
    }
    const Labels& labels = row->demand.labels;
    survey.kinds.insert({labels.traffic_class, labels.model, labels.adapter > 0});
    if (rows.traits().format == TraceFormat::bailian || row->demand.chat_id > 0) {
      links.push_back(
          {row->time_ns, row->demand.chat_id, row->demand.parent_chat_id, rows.where().line});
    }
    if (kept) {
      kept->add(std::move(*row));
      if (kept->bytes() > most_kept_bytes) {
        kept.reset();
      }
    }
  }
  if (survey.rows == 0) {
    throw InputError(rows.where(), "the trace has a header but no requests",
                     "Add a row for each request.");
  }
  survey.traits = rows.traits();
  if (survey.traits.format == TraceFormat::recorded) {
    survey.earliest_ns = std::min<std::int64_t>(survey.earliest_ns, 0);
  }
  survey.pattern = pattern_of(std::move(times_ns), survey.traits);
  survey.pattern.mean_input_tokens =
      static_cast<double>(sampled_tokens) /
      static_cast<double>(std::max<std::int64_t>(survey.pattern.times, 1));
  survey.longest_chat_ns = survey.traits.has_label[label::conversation]
                               ? longest_named_chat_ns(links)
                               : longest_chat_ns(std::move(links), rows.where().file);
  survey.kept_rows = std::move(kept);
  return survey;
}

std::unique_ptr<Workload> replay_trace(std::unique_ptr<TraceRows> rows,
                                       const TraceSettings& trace) {
  auto replay = std::make_unique<TraceReplay>(std::move(rows), trace);
  if (trace.spread_ns() == 0) {
    return replay;
  }
  return std::make_unique<SpreadGroups>(std::move(replay),
                                        Speedup(trace.speedup).arrival(trace.spread_ns()));
}

std::unique_ptr<Workload> replay_kept_rows(const TraceSettings& trace) {
  return replay_trace(std::make_unique<RowsInMemory>(trace), trace);
}

InputError trace_changed(const std::string& file) {
  return {{file}, "the trace changed during the run", "Run again when it is complete."};
}

}  // namespace orrery
