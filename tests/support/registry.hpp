#pragma once

#include "spec/registry_actor.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {

/// The registry actor, asked directly, with a folder for the user's files.
class DirectRegistry : public Post {
 public:
  void send(Address to, FrameView frame) override {
    reply_ = to == client ? Frame(frame.begin(), frame.end()) : Frame();
  }
  void remind_after(std::chrono::milliseconds /*delay*/) override {}

  Ask ask() {
    return [this](const Frame& frame) {
      actor_->receive(client, frame, *this);
      return std::move(reply_);
    };
  }
  LoadedSpec load(SpecKind kind, const Node& reference) {
    return load_spec(ask(), kind, reference, folder.path());
  }
  std::string refusal(SpecKind kind, const Node& reference) {
    return refusal_of([&] { load(kind, reference); });
  }

  ScratchFolder folder;

 private:
  static constexpr Address client = 7;
  std::unique_ptr<Actor> actor_ = make_registry_actor();
  Frame reply_;
};

}  // namespace orrery::test
