#include "tests/support/fiber.hpp"

#include <sanitizer/common_interface_defs.h>

// ASan has to be told which stack is in use. These are null in a program without it.
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

namespace orrery::test {
namespace {

constexpr std::size_t fiber_stack_bytes = 1 << 20;

/// `makecontext` cannot pass a pointer.
thread_local Fiber* resumed_fiber = nullptr;

/// `frames` is null if the stack is left for good.
void leave_stack_for(void** frames, const void* bottom, std::size_t bytes) {
  if (__sanitizer_start_switch_fiber != nullptr) {
    __sanitizer_start_switch_fiber(frames, bottom, bytes);
  }
}

void arrive_on_stack(void* frames, const void** left_bottom, std::size_t* left_bytes) {
  if (__sanitizer_finish_switch_fiber != nullptr) {
    __sanitizer_finish_switch_fiber(frames, left_bottom, left_bytes);
  }
}

}  // namespace

Fiber::Fiber(std::function<void()> body)
    : body_(std::move(body)), memory_(std::make_unique_for_overwrite<char[]>(fiber_stack_bytes)) {
  getcontext(&own_);
  own_.uc_stack = {.ss_sp = memory_.get(), .ss_size = fiber_stack_bytes};
  own_.uc_link = &callers_;
  makecontext(&own_, enter, 0);
  // ASan would otherwise forget, at each turn, which parts of that stack are out of bounds.
  own_.uc_stack = {};
}

void Fiber::enter() {
  Fiber& fiber = *resumed_fiber;
  Stack& callers = fiber.callers_stack_;
  arrive_on_stack(nullptr, &callers.bottom, &callers.bytes);
  fiber.body_();
  fiber.has_ended_ = true;
  leave_stack_for(nullptr, callers.bottom, callers.bytes);
}

void Fiber::resume() {
  void* frames = nullptr;
  resumed_fiber = this;
  leave_stack_for(&frames, memory_.get(), fiber_stack_bytes);
  swapcontext(&callers_, &own_);
  arrive_on_stack(frames, nullptr, nullptr);
}

void Fiber::yield() {
  void* frames = nullptr;
  leave_stack_for(&frames, callers_stack_.bottom, callers_stack_.bytes);
  swapcontext(&own_, &callers_);
  arrive_on_stack(frames, &callers_stack_.bottom, &callers_stack_.bytes);
}

}  // namespace orrery::test
