#pragma once

#include <ucontext.h>

#include <functional>
#include <memory>

namespace orrery::test {

/// Code that blocks, on a stack of its own, taking turns with its caller on one thread. Threads
/// could take turns too, but on a busy machine each turn would wait for the system's scheduler.
class Fiber {
 public:
  /// `body` must not throw, nor yield inside a `catch` block.
  explicit Fiber(std::function<void()> body);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  /// Runs the body until it yields or returns.
  void resume();
  /// For the body to call.
  void yield();
  bool has_ended() const { return has_ended_; }

 private:
  struct Stack {
    const void* bottom = nullptr;
    std::size_t bytes = 0;
  };

  static void enter();

  std::function<void()> body_;
  std::unique_ptr<char[]> memory_;
  ucontext_t own_{};
  ucontext_t callers_{};
  Stack callers_stack_;
  bool has_ended_ = false;
};

}  // namespace orrery::test
