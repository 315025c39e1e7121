#include "tests/clock/sequential_loop.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace orrery::test {
namespace {

struct Event {
  LpId lp = 0;
  Urgency urgency = Urgency::essential;
  Time at;
  enum class Kind { message, timer, wake_up } kind = Kind::message;
  Message message;
  TimerId timer = 0;
};

class SequentialLoop : Context {
 public:
  SequentialLoop(const Network& network, const std::vector<std::unique_ptr<Lp>>& lps)
      : lps_(lps), busy_until_(lps.size()), has_ended_(lps.size()) {
    network_ = &network;
    for (LpId lp = 0; lp < lps.size(); ++lp) {
      streams_.emplace_back(0, network.name(lp));
    }
  }

  Time run() {
    for (self_ = 0; self_ < lps_.size(); ++self_) {
      lps_[self_]->start(*this);
    }
    while (true) {
      std::erase_if(events_, [&](const Event& event) { return has_ended_[event.lp]; });
      const auto next =
          std::ranges::min_element(events_, {}, [&](const Event& e) { return key(e); });
      if (next == events_.end() ||
          (due(*next) > now_ &&
           std::ranges::count(events_, Urgency::essential, &Event::urgency) == 0)) {
        return now_;
      }
      const Event event = *next;
      events_.erase(next);
      now_ = due(event);
      self_ = event.lp;
      if (event.kind == Event::Kind::message) {
        lps_[self_]->on_message(event.message, *this);
      } else if (event.kind == Event::Kind::timer) {
        lps_[self_]->on_timer(event.timer, *this);
      }
    }
  }

 private:
  Time due(const Event& event) const { return std::max(event.at, busy_until_[event.lp]); }

  std::tuple<Time, Event::Kind, Time, std::string_view, std::string_view, std::uint64_t> key(
      const Event& event) const {
    if (event.kind != Event::Kind::message) {
      return {due(event), event.kind, event.at, "", "", event.timer};
    }
    const Stamp& stamp = event.message.stamp;
    return {due(event),
            event.kind,
            event.at,
            network_->name(stamp.sender),
            network_->channels()[stamp.channel].kind,
            stamp.seq};
  }

  Random& random() override { return streams_[self_]; }
  void end() override { has_ended_[self_] = true; }

  void send_at(Time arrival, Link link, const Payload& payload, Urgency urgency) override {
    const Stamp stamp{arrival, self_, link.channel, seqs_[{self_, link.channel}]++};
    events_.push_back(
        {link.receiver, urgency, arrival, Event::Kind::message, {stamp, urgency, payload}});
  }

  void set_timer(TimerId timer, Time at, Urgency urgency) override {
    std::erase_if(events_, [&](const Event& event) {
      return event.lp == self_ && event.kind == Event::Kind::timer && event.timer == timer;
    });
    if (at.is_finite()) {
      events_.push_back({self_, urgency, at, Event::Kind::timer, {}, timer});
    }
  }

  void be_busy_until(Time time) override {
    busy_until_[self_] = time;
    events_.push_back({self_, Urgency::essential, time, Event::Kind::wake_up});
  }

  const std::vector<std::unique_ptr<Lp>>& lps_;
  std::vector<Random> streams_;
  std::vector<Time> busy_until_;
  std::vector<bool> has_ended_;
  std::map<std::pair<LpId, ChannelId>, std::uint64_t> seqs_;
  std::vector<Event> events_;
};

}  // namespace

Time run_sequentially(const Network& network, const std::vector<std::unique_ptr<Lp>>& lps) {
  return SequentialLoop(network, lps).run();
}

}  // namespace orrery::test
