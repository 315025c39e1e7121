#include "lp/traffic/open_traffic.hpp"

#include "lp/traffic/formats/agent_log.hpp"
#include "lp/traffic/formats/trace_file.hpp"
#include "lp/traffic/generator.hpp"
#include "lp/traffic/trace/chats.hpp"

namespace orrery {
namespace {

/// A rate that ends at 0 puts every later arrival at infinity.
Time last_arrival(const TrafficSettings& settings) {
  const bool dies_out = !settings.rate_curve.empty() && settings.rate_curve.back().per_s == 0;
  return settings.duration.value_or(dies_out ? max_simulated_time : Time::infinity());
}

/// Ends a workload at `requests` or `duration`.
class CutShort : public Workload {
 public:
  CutShort(std::unique_ptr<Workload> source, const TrafficSettings& settings)
      : source_(std::move(source)),
        left_(settings.requests.value_or(std::numeric_limits<std::int64_t>::max())),
        end_(last_arrival(settings)) {}

  std::optional<Demand> next() override {
    auto demand = left_ > 0 ? source_->next() : std::nullopt;
    if (!demand || demand->at > end_) {
      left_ = 0;
      demand.reset();
    } else {
      --left_;
    }
    return demand;
  }

 private:
  std::unique_ptr<Workload> source_;
  std::int64_t left_;
  Time end_;
};

/// Gives arrivals to the rows of a trace that has none.
class PacedRows : public Workload {
 public:
  PacedRows(std::unique_ptr<Workload> source, const TrafficSettings& settings, Random random)
      : source_(std::move(source)), next_start_(generate_starts(settings, random)) {}

  std::optional<Demand> next() override {
    auto demand = source_->next();
    if (demand) {
      demand->at = next_start_();
    }
    return demand;
  }

 private:
  std::unique_ptr<Workload> source_;
  std::function<Time()> next_start_;
};

/// Gives conversations their starts, and ends them at `requests`.
class PacedConversations : public ConversationStream {
 public:
  PacedConversations(std::unique_ptr<ConversationStream> source, const TrafficSettings& settings,
                     Random random)
      : source_(std::move(source)),
        next_start_(generate_starts(settings, random)),
        left_(settings.requests.value_or(std::numeric_limits<std::int64_t>::max())) {}

  std::optional<Conversation> next() override {
    while (auto conversation = left_ > 0 ? source_->next() : std::nullopt) {
      left_ -= keep_requests(*conversation, left_);
      if (!conversation->steps.empty()) {
        conversation->at = next_start_();
        return conversation;
      }
    }
    return std::nullopt;
  }

 private:
  std::unique_ptr<ConversationStream> source_;
  std::function<Time()> next_start_;
  std::int64_t left_;
};

}  // namespace

std::unique_ptr<Workload> open_workload(const TrafficSettings& settings, Random random) {
  auto source =
      settings.trace ? open_trace_file(*settings.trace) : generate_workload(settings, random);
  if (settings.trace && !settings.has_timed_trace()) {
    source = std::make_unique<PacedRows>(std::move(source), settings, random);
  }
  return std::make_unique<CutShort>(std::move(source), settings);
}

std::unique_ptr<ConversationStream> open_conversations(const TrafficSettings& settings,
                                                       Random random) {
  const bool repeats_history =
      settings.has_label(label::conversation) && !settings.trace->survey.traits.has_hash_ids;
  std::unique_ptr<ConversationStream> source;
  if (!settings.trace) {
    source = generate_conversations(settings, random);
  } else if (settings.has_format(TraceFormat::weka)) {
    source = open_agent_trace(*settings.trace);
  } else if (!settings.has_timed_trace()) {
    source = gather_chats(open_trace_file(*settings.trace), Time(), repeats_history);
  } else {
    const TraceSettings& trace = *settings.trace;
    const Time longest =
        Speedup(trace.speedup)
            .arrival(std::min(trace.survey.longest_chat_ns, INT64_MAX - trace.spread_ns()) +
                     trace.spread_ns());
    // The times of rows are rounded one by one.
    return gather_chats(open_workload(settings, random), longest + Time::from_ns(2),
                        repeats_history);
  }
  return std::make_unique<PacedConversations>(std::move(source), settings, random);
}

}  // namespace orrery
