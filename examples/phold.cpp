// PHOLD, the usual benchmark of parallel discrete-event kernels. Every event schedules another,
// one second and an exponential second later. A quarter of them go to a random LP.
//
//     phold --threads=2 1024 500
//
// runs 1,024 LPs for 500 simulated seconds. Given a control file in place of the threads, they join
// that run.

#include <orrery/lp.hpp>

#include <atomic>
#include <cmath>
#include <iostream>
#include <string_view>

namespace {

using namespace orrery::sdk;
using namespace std::chrono_literals;

constexpr Time lookahead = 1s;

class Phold : public Lp {
 public:
  Phold(std::uint32_t members, long events_each, Time end, std::atomic<std::uint64_t>& all_events)
      : members_(members), events_each_(events_each), end_(end), all_events_(all_events) {}
  ~Phold() override { all_events_ += events_; }

  void start(Context& context) override {
    for (long event = 0; event < events_each_; ++event) {
      schedule(context.member(), context);
    }
  }
  void on_data(std::uint32_t /*sender*/, const Data& /*data*/, Context& context) override {
    handle(context);
  }
  void on_timer(TimerId /*timer*/, Context& context) override { handle(context); }

 private:
  void handle(Context& context) {
    ++events_;
    const std::uint64_t bits = context.random();
    schedule(bits % 4 == 0 ? static_cast<std::uint32_t>(bits / 4 % members_) : context.member(),
             context);
  }

  void schedule(std::uint32_t member, Context& context) {
    const double uniform = std::ldexp(static_cast<double>(context.random() >> 11), -53);
    const Time delay = lookahead + Time(std::llround(-1e9 * std::log1p(-uniform)));
    if (context.now() + delay >= end_) {
      return;
    }
    if (member == context.member()) {
      context.set_timer(next_timer_++, context.now() + delay);
    } else {
      context.send(member, {}, delay);
    }
  }

  std::uint32_t members_;
  long events_each_;
  Time end_;
  std::atomic<std::uint64_t>& all_events_;
  std::uint64_t events_ = 0;
  TimerId next_timer_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  const bool is_whole = argc == 4 || argc == 5;
  const long members = is_whole ? std::atol(argv[2]) : 0;
  const std::chrono::seconds end(is_whole ? std::atol(argv[3]) : 0);
  const long events_each = argc == 5 ? std::atol(argv[4]) : 16;
  if (members < 2 || end <= 0s || events_each < 1) {
    std::cerr << "Usage: phold --threads=N|CONTROL_FILE LPS SIMULATED_SECONDS [EVENTS_EACH]\n";
    return 2;
  }
  const auto count = static_cast<std::uint32_t>(members);
  std::atomic<std::uint64_t> events = 0;
  const auto make = [&](std::uint32_t /*member*/) {
    return std::make_unique<Phold>(count, events_each, end, events);
  };
  const LpKind kind{.name = "phold", .count = count, .peer_lookahead = lookahead, .make = make};
  constexpr std::string_view threads_flag = "--threads=";
  const int status =
      std::string_view(argv[1]).starts_with(threads_flag)
          ? run_alone(kind, {.threads = std::strtoul(argv[1] + threads_flag.size(), nullptr, 10)})
          : attach(argv[1], kind);
  std::cout << events << " events\n";
  return status;
}
