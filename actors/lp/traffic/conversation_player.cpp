#include "lp/traffic/conversation_player.hpp"

#include <algorithm>

namespace orrery {

ConversationPlayer::ConversationPlayer(std::unique_ptr<ConversationStream> stream,
                                       std::optional<std::int64_t> concurrency, Time last_chance,
                                       bool is_open_loop)
    : stream_(std::move(stream)),
      concurrency_(concurrency),
      last_chance_(last_chance),
      is_open_loop_(is_open_loop),
      next_(stream_->next()) {}

std::optional<DueRequest> ConversationPlayer::take_due(Time now) {
  while (now <= last_chance_ && next_due() <= now) {
    if (next_ && (due_.empty() || due_.top().at > now)) {
      start(std::move(*next_), now);
      next_ = stream_->next();
      continue;
    }
    const DueStep due = due_.top();
    due_.pop();
    UnderWay& state = under_way_.at(due.conversation);
    Conversation::Step& step = state.steps[due.step];
    if (step.request) {
      in_flight_.emplace(sent_, due);
      return DueRequest{{.id = sent_++,
                         .sent_at = now,
                         .input_tokens = step.request->input_tokens,
                         .output_tokens = step.request->output_tokens,
                         .conversation = step.speaker,
                         .content = std::move(step.request->content),
                         // A late start delays every turn, until one is back on its own time.
                         .cap_wait = std::min(state.cap_wait, now - step.request->at),
                         .turn = state.turns_taken[step.speaker]++},
                        step.request->labels};
    }
    end(due, now);
  }
  if (now > last_chance_) {
    is_over_ = true;
    due_ = {};
  }
  return std::nullopt;
}

void ConversationPlayer::on_ended(std::uint64_t request_id, Time now) {
  end(in_flight_.at(request_id), now);
  in_flight_.erase(request_id);
}

Time ConversationPlayer::next_due() const {
  const Time due = std::min(next_start(), due_.empty() ? Time::infinity() : due_.top().at);
  return due <= last_chance_ ? due : Time::infinity();
}

void ConversationPlayer::visit_never_started(const std::function<bool(const Demand&)>& visit) {
  for (; next_ && next_->at <= last_chance_; next_ = stream_->next()) {
    for (const Conversation::Step& step : next_->steps) {
      if (step.request && !visit(*step.request)) {
        return;
      }
    }
  }
}

Time ConversationPlayer::next_start() const {
  return next_ && !is_over_ && std::ssize(under_way_) != concurrency_ ? next_->at
                                                                      : Time::infinity();
}

void ConversationPlayer::start(Conversation conversation, Time now) {
  const std::uint64_t number = started_++;
  UnderWay& state = under_way_[number];
  state.steps = std::move(conversation.steps);
  state.steps_left = state.steps.size();
  state.cap_wait = is_open_loop_ ? now - conversation.at : Time();
  state.followers.resize(state.steps.size());
  for (std::size_t step = 0; step < state.steps.size(); ++step) {
    state.awaited.push_back(state.steps[step].waits_for.size());
    for (const std::size_t earlier : state.steps[step].waits_for) {
      state.followers[earlier].push_back(step);
    }
    if (state.awaited.back() == 0) {
      release(number, step, now);
    }
  }
}

void ConversationPlayer::release(std::uint64_t conversation, std::size_t step, Time now) {
  const Conversation::Step& released = under_way_.at(conversation).steps[step];
  // A delay too long to count must be refused by the clock, not taken for no event at all.
  const Time delay = std::min(released.delay, max_simulated_time + Time::from_ns(1));
  due_.push({std::max(now + delay, released.request ? released.request->at : Time()), conversation,
             step});
}

void ConversationPlayer::end(const DueStep& step, Time now) {
  UnderWay& state = under_way_.at(step.conversation);
  for (const std::size_t follower : state.followers[step.step]) {
    if (--state.awaited[follower] == 0) {
      release(step.conversation, follower, now);
    }
  }
  if (--state.steps_left == 0) {
    under_way_.erase(step.conversation);
  }
}

}  // namespace orrery
