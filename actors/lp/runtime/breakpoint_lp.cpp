#include "lp/runtime/breakpoint_lp.hpp"

#include <fmt/core.h>

namespace orrery {
namespace {

class BreakpointLp : public Lp {
 public:
  BreakpointLp(std::unique_ptr<Lp> lp, Breakpoint breakpoint)
      : watched_(std::move(lp)), breakpoint_(std::move(breakpoint)) {}

  void start(Context& context) override {
    if (is_due(context)) {
      stop_before("its start", context);
    }
    watched_->start(context);
  }

  void on_message(const Message& message, Context& context) override {
    if (is_due(context)) {
      stop_before("a message from " + context.network().name(message.stamp.sender), context);
    }
    watched_->on_message(message, context);
  }

  void on_timer(TimerId timer, Context& context) override {
    if (is_due(context)) {
      stop_before(fmt::format("timer {}", timer), context);
    }
    watched_->on_timer(timer, context);
  }

  void on_leave(Context& context) override {
    if (is_due(context)) {
      stop_before("it is told to leave", context);
    }
    watched_->on_leave(context);
  }

  Inspection inspect(Time settled_until) override { return watched_->inspect(settled_until); }
  Report finish() override { return watched_->finish(); }

 private:
  bool is_due(const Context& context) const { return context.now() >= breakpoint_.time; }

  void stop_before(const std::string& event, const Context& context) {
    breakpoint_.time = Time::infinity();
    breakpoint_.stop(fmt::format("{} s in {}, before {}", seconds_text(context.now()),
                                 context.network().name(context.self()), event));
  }

  std::unique_ptr<Lp> watched_;
  Breakpoint breakpoint_;
};

}  // namespace

std::unique_ptr<Lp> with_breakpoint(std::unique_ptr<Lp> lp, Breakpoint breakpoint) {
  return std::make_unique<BreakpointLp>(std::move(lp), std::move(breakpoint));
}

}  // namespace orrery
