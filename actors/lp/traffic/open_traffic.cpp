#include "lp/traffic/open_traffic.hpp"

#include "lp/traffic/agent_log.hpp"
#include "lp/traffic/chats.hpp"
#include "lp/traffic/generator.hpp"
#include "lp/traffic/trace_file.hpp"

namespace orrery {
namespace {

/// Ends a workload at `requests` or `duration`.
class CutShort : public Workload {
 public:
  CutShort(std::unique_ptr<Workload> source, const TrafficSettings& settings)
      : source_(std::move(source)),
        left_(settings.requests.value_or(std::numeric_limits<std::int64_t>::max())),
        end_(settings.duration.value_or(Time::infinity())) {}

  std::optional<Demand> next() override {
    auto demand = left_ > 0 ? source_->next() : std::nullopt;
    if (!demand || demand->at > end_) {
      left_ = 0;
      return std::nullopt;
    }
    --left_;
    return demand;
  }

 private:
  std::unique_ptr<Workload> source_;
  std::int64_t left_;
  Time end_;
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
  return std::make_unique<CutShort>(
      settings.trace ? open_trace_file(*settings.trace) : generate_workload(settings, random),
      settings);
}

std::unique_ptr<ConversationStream> open_conversations(const TrafficSettings& settings,
                                                       Random random) {
  if (settings.trace && settings.has_format(TraceFormat::bailian)) {
    const Time longest =
        Speedup(settings.trace->speedup).arrival(settings.trace->survey.longest_chat_ns);
    // The times of rows are rounded one by one.
    return gather_chats(open_workload(settings, random), longest + Time::from_ns(1));
  }
  return std::make_unique<PacedConversations>(
      settings.trace ? open_agent_trace(*settings.trace) : generate_conversations(settings, random),
      settings, random);
}

}  // namespace orrery
