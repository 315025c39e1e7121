#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace orrery {

/// A Cap'n Proto message, flattened, or several end to end. Nothing else crosses a mailbox.
using Frame = std::vector<char>;
/// A frame that is lent for one call. Its bytes are aligned as words are.
using FrameView = std::span<const char>;

/// An actor's number within one run.
using Address = std::uint32_t;

/// How an actor reaches others. CAF delivers in a run; tests deliver in an order of their choice.
class Post {
 public:
  virtual ~Post() = default;
  virtual void send(Address to, FrameView frame) = 0;
  /// A hint that it is about to send there.
  virtual void prefetch(Address /*to*/) const {}
  /// Calls the actor's `remind` after that much wall time. Only diagnostics may depend on it.
  virtual void remind_after(std::chrono::milliseconds delay) = 0;
};

/// What an actor does. The cluster gives each one a CAF actor of its own on its home worker.
class Actor {
 public:
  virtual ~Actor() = default;
  virtual void start(Post& /*post*/) {}
  virtual void receive(Address from, FrameView frame, Post& post) = 0;
  /// Called when it has received all that was in its mailbox, and perhaps sooner.
  virtual void settle(Post& /*post*/) {}
  virtual void remind(Post& /*post*/) {}
  /// Whether it would only file what LPs send it, in any order, until some other actor writes.
  /// Their frames are then not worth a turn of their own.
  virtual bool puts_off_lps() const { return false; }
  /// A hint that its turn is next.
  virtual void prefetch() {}
};

/// Sends a frame to one actor and waits for its reply. Not for use inside an actor.
using Ask = std::function<Frame(Frame)>;

}  // namespace orrery
