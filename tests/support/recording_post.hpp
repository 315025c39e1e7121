#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "schema/actor.hpp"

namespace orrery::test {

/// Keeps what an actor sends, and counts the reminders that it asks for.
struct RecordingPost : Post {
  void send(Address to, FrameView frame) override {
    sent.emplace_back(to, Frame(frame.begin(), frame.end()));
  }
  void remind_after(std::chrono::milliseconds delay) override { reminder = delay; }

  std::vector<std::pair<Address, Frame>> sent;
  std::optional<std::chrono::milliseconds> reminder;
};

}  // namespace orrery::test
