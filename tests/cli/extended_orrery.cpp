// A user's program for the tests: `extended-orrery lp BEHAVIOUR CONTROL` attaches LPs,
// `extended-orrery alone BEHAVIOUR THREADS` runs them by themselves, and any other arguments go to
// an Orrery that has more policies and cost sources.

#include <orrery/lp.hpp>
#include <orrery/main.hpp>

#include <atomic>
#include <cmath>
#include <set>
#include <stdexcept>

namespace {

namespace sdk = orrery::sdk;
using namespace std::chrono_literals;

/// Holds a request while it asks its peer, who answers in 30 ms. The question takes 20 ms.
class Asker : public sdk::Lp {
 public:
  void on_request(const sdk::Request& request, sdk::Context& context) override {
    context.send(1 - context.member(), {question, request.id}, 20ms);
  }
  void on_data(std::uint32_t sender, const sdk::Data& data, sdk::Context& context) override {
    if (data[0] == question) {
      context.send(sender, {answer, data[1]}, 30ms);
    } else {
      context.complete(data[1], context.now() - 10ms);
    }
  }

 private:
  static constexpr std::uint64_t question = 1;
  static constexpr std::uint64_t answer = 2;
};

/// Ticks every second for ever, and completes each request in as many ms as it has ticked.
class Ticker : public sdk::Lp {
 public:
  void start(sdk::Context& context) override {
    first_draw_ = static_cast<double>(context.random() >> 32);
    context.set_daemon_timer(tick, context.now() + 1s);
    context.set_timer(tick + 1, context.now() + 1ms);
    context.cancel_timer(tick + 1);
  }
  void on_request(const sdk::Request& request, sdk::Context& context) override {
    context.set_timer(request.id, context.now() + 1h);
    context.set_timer(request.id, context.now() + ticks_ * 1ms);
  }
  void on_timer(sdk::TimerId timer, sdk::Context& context) override {
    if (timer == tick) {
      ++ticks_;
      context.set_daemon_timer(tick, context.now() + 1s);
    } else {
      context.complete(timer, context.now());
    }
  }
  std::map<std::string, double> inspect() const override { return {{"first_draw", first_draw_}}; }

 private:
  static constexpr sdk::TimerId tick = 1'000'000;
  int ticks_ = 0;
  double first_draw_ = 0;
};

/// Bounces daemon data off its peer for ever, and takes a ms a bounce for each request.
class Bouncer : public sdk::Lp {
 public:
  void start(sdk::Context& context) override { bounce(context); }
  void on_request(const sdk::Request& request, sdk::Context& context) override {
    context.set_timer(request.id, context.now() + bounces_ * 1ms);
  }
  void on_data(std::uint32_t /*sender*/, const sdk::Data& /*data*/,
               sdk::Context& context) override {
    ++bounces_;
    bounce(context);
  }
  void on_timer(sdk::TimerId timer, sdk::Context& context) override {
    context.complete(timer, context.now());
  }

 private:
  static void bounce(sdk::Context& context) { context.send_daemon(1 - context.member(), {}, 1s); }

  int bounces_ = 0;
};

class Misuser : public sdk::Lp {
 public:
  explicit Misuser(std::string deed) : deed_(std::move(deed)) {}

  void on_request(const sdk::Request& request, sdk::Context& context) override {
    if (deed_ == "twice") {
      context.complete(request.id, context.now());
      context.complete(request.id, context.now());
    } else if (deed_ == "hushed") {
      try {
        context.complete(999, context.now());
      } catch (const std::exception&) {
        context.complete(request.id, context.now());
      }
    } else if (deed_ == "early" || deed_ == "late") {
      context.complete(request.id, context.now() + (deed_ == "late" ? 1ns : -1ns));
    } else if (deed_ == "past" || deed_ == "spin") {
      context.set_timer(0, context.now() - (deed_ == "past" ? 1ns : 0ns));
    } else if (deed_ == "hasty" || deed_ == "self") {
      context.send(deed_ == "self" ? context.member() : 1 - context.member(), {}, 19ms);
    } else if (deed_ == "throws") {
      throw std::runtime_error("out of credit");
    }
  }
  void on_timer(sdk::TimerId timer, sdk::Context& context) override {
    context.set_timer(timer, context.now());
  }

 private:
  std::string deed_;
};

/// Passes a token on to the next of five members in 20 ms, until it has made 1,000 hops.
class Relay : public sdk::Lp {
 public:
  void start(sdk::Context& context) override {
    if (context.member() == 0) {
      on_data(0, {}, context);
    }
  }
  void on_data(std::uint32_t /*sender*/, const sdk::Data& data, sdk::Context& context) override {
    if (data[0] < 1000) {
      context.send((context.member() + 1) % 5, {data[0] + 1}, 20ms);
    }
  }
};

/// Sets, moves and cancels timers at random, and throws unless they fire as its own list says.
class Juggler : public sdk::Lp {
 public:
  void start(sdk::Context& context) override { juggle(context); }
  void on_timer(sdk::TimerId timer, sdk::Context& context) override {
    if (due_.empty() || *due_.begin() != std::pair(context.now(), timer)) {
      throw std::runtime_error("the wrong timer fired");
    }
    due_.erase(due_.begin());
    if (timer != last && context.now() < 1s) {
      juggle(context);
    }
  }

 private:
  static constexpr sdk::TimerId last = 1000;

  void juggle(sdk::Context& context) {
    context.set_timer(last, 2s);
    due_.emplace(2s, last);
    for (int change = 0; change < 6; ++change) {
      const sdk::TimerId timer = context.random() % 80;
      std::erase_if(due_, [&](const auto& entry) { return entry.second == timer; });
      if (change % 3 == 0) {
        context.cancel_timer(timer);
      } else {
        const sdk::Time at = context.now() + static_cast<int>(1 + context.random() % 30) * 1ms;
        context.set_timer(timer, at);
        due_.emplace(at, timer);
      }
    }
  }

  std::set<std::pair<sdk::Time, sdk::TimerId>> due_;
};

int run_alone(const std::string& behaviour, std::size_t threads) {
  const auto make = [&](std::uint32_t member) -> std::unique_ptr<sdk::Lp> {
    if (behaviour == "juggler") {
      return std::make_unique<Juggler>();
    }
    return behaviour == "unmade" && member == 3 ? nullptr : std::make_unique<Relay>();
  };
  return sdk::run_alone({"own", 5, behaviour == "server", behaviour == "hasty" ? 21ms : 20ms, make},
                        {.threads = threads});
}

int attach(const std::string& behaviour, const std::string& control) {
  sdk::LpKind kind{.name = "own", .count = 2, .serves_requests = behaviour != "bystander"};
  const bool ticks = behaviour == "ticker" || behaviour == "bystander";
  if (!ticks) {
    kind.peer_lookahead = behaviour == "instant" ? 0ms : 20ms;
  }
  kind.make = [&](std::uint32_t /*member*/) -> std::unique_ptr<sdk::Lp> {
    if (ticks) {
      return std::make_unique<Ticker>();
    }
    if (behaviour == "bouncer") {
      return std::make_unique<Bouncer>();
    }
    if (behaviour == "asker") {
      return std::make_unique<Asker>();
    }
    return behaviour == "unmade" ? nullptr : std::make_unique<Misuser>(behaviour);
  };
  return sdk::attach(control, kind);
}

/// The last replica, or with `excess` one that is not there.
class Last : public sdk::RouterPolicy {
 public:
  explicit Last(std::size_t excess) : excess_(excess) {}
  bool reads_load() const override { return false; }
  std::size_t pick(const sdk::Request& /*request*/, const sdk::RouterView& view) override {
    return view.replicas.size() - 1 + excess_;
  }

 private:
  std::size_t excess_;
};

class Emptiest : public sdk::RouterPolicy {
 public:
  std::size_t pick(const sdk::Request& /*request*/, const sdk::RouterView& view) override {
    std::size_t best = 0;
    for (std::size_t index = 1; index < view.replicas.size(); ++index) {
      best = view.replicas[index].outstanding < view.replicas[best].outstanding ? index : best;
    }
    return best;
  }
};

/// Serves one request at a time, with a step for each token.
class Stepper : public sdk::Lp {
 public:
  void on_request(const sdk::Request& request, sdk::Context& context) override {
    context_tokens_ = request.input_tokens;
    context.set_timer(request.id, context.run_step({.prefills = {{request.input_tokens, 0}}}));
  }
  void on_timer(sdk::TimerId request_id, sdk::Context& context) override {
    if (!context.emit(request_id, 1)) {
      context.set_timer(request_id, context.run_step({1, ++context_tokens_}));
    }
  }

 private:
  std::int64_t context_tokens_ = 0;
};

class NewestFirst : public sdk::SchedulingPolicy {
 public:
  double sort_key(const sdk::EngineRequest& request, const sdk::EngineView& /*engine*/) override {
    return -static_cast<double>(request.id);
  }
};

sdk::CostSource always(const sdk::Answer& answer) {
  return [answer](const sdk::Deployment&, const sdk::Batch&) { return answer; };
}

/// A prompt takes 7 ms, and a decode step 10 µs for each token of context up to 105.
sdk::Answer short_contexts(const sdk::Deployment& deployment, const sdk::Batch& batch) {
  if (!batch.prefills.empty()) {
    return sdk::Price{{{"step", 7e-3, sdk::Species::measured, deployment.model}}};
  }
  if (batch.decode_context_tokens > 105) {
    return sdk::Decline{"the context is too long"};
  }
  return sdk::Price{{{"attention.decode", 1e-5 * static_cast<double>(batch.decode_context_tokens),
                      sdk::Species::interpolated}}};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc == 4 && std::string(argv[1]) == "lp") {
    return attach(argv[2], argv[3]);
  }
  if (argc == 4 && std::string(argv[1]) == "alone") {
    return run_alone(argv[2], std::strtoul(argv[3], nullptr, 10));
  }
  std::atomic<int> calls = 0;
  sdk::Extensions extensions;
  extensions.router_policies = {{"last", [] { return std::make_unique<Last>(0); }},
                                {"beyond", [] { return std::make_unique<Last>(1); }},
                                {"emptiest", [] { return std::make_unique<Emptiest>(); }}};
  extensions.scheduling_policies["newest"] = [] { return std::make_unique<NewestFirst>(); };
  extensions.lp_kinds["stepper"] = {
      .serves_requests = true,
      .make = [](std::uint32_t /*member*/) { return std::make_unique<Stepper>(); },
      .uses_gpus = true};
  extensions.cost_sources = {{"short", short_contexts},
                             {"never", always(sdk::Decline{"not today"})},
                             {"mute", always(sdk::Decline{})},
                             {"empty", always(sdk::Price{})},
                             {"free", always(sdk::Price{{{"mlp", 0}}})},
                             {"negative", always(sdk::Price{{{"mlp", -1}}})},
                             {"nan", always(sdk::Price{{{"mlp", std::nan("")}}})},
                             {"unknown", always(sdk::Price{{{"mpl", 1}}})},
                             {"drifting",
                              [&](const auto&, const auto&) {
                                return sdk::Price{{{"mlp", 1e-3 * ++calls}}};
                              }},
                             {"wordy", [](const auto&, const sdk::Batch& batch) {
                                return sdk::Decline{std::to_string(batch.decode_context_tokens)};
                              }}};
  return sdk::main(argc, argv, extensions);
}
