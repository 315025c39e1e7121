#include "lp/traffic/source_player.hpp"

#include "lp/traffic/formats/hash_ids.hpp"
#include "lp/traffic/open_traffic.hpp"

namespace orrery {

SourcePlayer::SourcePlayer(const Traffic& traffic, std::size_t index, Random random)
    : traffic_(&traffic),
      source_(&traffic.sources[index]),
      index_(index),
      salt_(Random(source_->random(random)(), "adapters")()),
      can_hold_back_(source_->settings.can_hold_back()),
      last_chance_(source_->settings.duration.value_or(Time::infinity())) {
  const TrafficSettings& settings = source_->settings;
  if (settings.has_conversations()) {
    conversations_.emplace(open_conversations(settings, source_->random(random)),
                           settings.concurrency, last_chance_, can_hold_back_);
  } else {
    workload_ = open_workload(settings, source_->random(random));
    next_ = workload_->next();
  }
}

std::optional<SourcePlayer::Due> SourcePlayer::take_due(Time now) {
  std::optional<Due> due;
  if (conversations_) {
    if (std::optional<DueRequest> turn = conversations_->take_due(now)) {
      put_in_class(due.emplace(Due{std::move(turn->request)}), turn->labels, now);
    }
  } else if (next_ && next_due(now) <= now) {
    Request& request = due.emplace().request;
    request.id = sent_++;
    request.input_tokens = next_->input_tokens;
    request.output_tokens = next_->output_tokens;
    request.content.swap(next_->content);
    request.cap_wait = can_hold_back_ ? now - next_->at : Time();
    put_in_class(*due, next_->labels, now);
    ++in_flight_;
    next_ = workload_->next();
  }
  return due;
}

void SourcePlayer::put_in_class(Due& due, const Labels& row, Time now) const {
  Request& request = due.request;
  request.traffic_class = source_->classes.at(row.traffic_class);
  const TrafficClass& own = traffic_->classes[request.traffic_class];
  request.is_warmup = now < traffic_->warmup;
  request.priority = row.priority != Labels::no_priority ? row.priority : own.priority;
  request.model = row.model > 0 ? source_->models.at(row.model) : own.model;
  request.adapter = source_->adapters.at(row.adapter);
  if (request.adapter == 0 && own.adapters > 0) {
    // A conversation keeps its adapter.
    const std::uint64_t draw =
        stretch_key(salt_, request.conversation, request.conversation == 0 ? request.id : 0);
    request.adapter = static_cast<std::uint16_t>(own.adapters_before + 1 + draw % own.adapters);
  }
  if (!source_->name.empty()) {
    for (Stretch& stretch : request.content) {
      stretch.key = stretch_key(stretch.key, 0, salt_);
    }
  }
  request.conversation = row.session > 0 ? row.session : request.conversation;
  if (request.conversation > 0) {
    request.conversation = (request.conversation - 1) * traffic_->sources.size() + index_ + 1;
  }
  due.patience = own.patience;
  due.patience.timeout = row.timeout > Time() ? row.timeout : own.patience.timeout;
  if (row.replica > 0) {
    due.replica = &source_->settings.trace->survey.traits.names[label::replica][row.replica - 1];
  }
}

void SourcePlayer::on_ended(std::uint64_t ticket, Time now) {
  if (conversations_) {
    conversations_->on_ended(ticket, now);
  } else {
    --in_flight_;
  }
}

Time SourcePlayer::next_due(Time now) const {
  if (conversations_) {
    return conversations_->next_due();
  }
  const bool can_send = next_ && std::max(now, next_->at) <= last_chance_ &&
                        in_flight_ != source_->settings.concurrency;
  return can_send ? next_->at : Time::infinity();
}

void SourcePlayer::count_never_sent(std::span<std::int64_t> by_class) {
  std::int64_t counted = 0;
  const auto count = [&](const Demand& demand) {
    ++by_class[source_->classes.at(demand.labels.traffic_class)];
    return ++counted < max_requests_at_once;
  };
  if (can_hold_back_ && last_chance_.is_finite()) {
    if (conversations_) {
      conversations_->visit_never_started(count);
    }
    while (next_ && count(*next_)) {
      next_ = workload_->next();
    }
  }
}

}  // namespace orrery
