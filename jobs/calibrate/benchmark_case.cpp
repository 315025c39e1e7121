#include "jobs/calibrate/benchmark_case.hpp"

#include <deque>

#include "cost/law/deployment_law.hpp"
#include "lp/engine/engine.hpp"
#include "lp/traffic/open_traffic.hpp"

namespace orrery {
namespace {

constexpr std::int64_t max_case_requests = 1'000'000;

/// The clients, the router's two hops and one engine.
class DirectRun {
 public:
  DirectRun(const BenchmarkCase& run, const PricePlan& plan, Time relay)
      : run_(run), relay_(relay), engine_(run.settings, run.kv, plan) {}

  Figures figures() {
    const std::int64_t seats = run_.concurrency.value_or(std::ssize(run_.demands));
    for (std::int64_t seat = 0; seat < seats; ++seat) {
      send_next(Time());
    }
    while (pass_event()) {
    }
    Figures result;
    result[figure::mean_tpot] = tpot_.mean_ms();
    result[figure::mean_ttft] = ttft_.mean_ms();
    result[figure::median_ttft] = ttft_.percentile_ms(50);
    result[figure::median_itl] = engine_.finish().itl.percentile_ms(50);
    if (last_ending_at_ > Time()) {
      result[figure::output_throughput] =
          static_cast<double>(output_tokens_) / last_ending_at_.seconds();
    }
    return result;
  }

 private:
  void send_next(Time free_at) {
    if (sent_ < run_.demands.size()) {
      const Demand& demand = run_.demands[sent_];
      on_the_way_.push_back(
          {sent_++, std::max(free_at, demand.at), demand.input_tokens, demand.output_tokens});
    }
  }

  /// As in the engine's LP, a boundary sees the arrivals of its own instant.
  bool pass_event() {
    const Time arrival =
        on_the_way_.empty() ? Time::infinity() : on_the_way_.front().sent_at + relay_ + relay_;
    const Time now = std::min(arrival, engine_.quiet_until());
    if (now > max_simulated_time) {
      return false;
    }
    if (now == arrival) {
      engine_.advance_to(now - Time::from_ns(1), news_);
      if (const auto rejection = engine_.submit({on_the_way_.front()}, now)) {
        news_.ended.push_back({on_the_way_.front(), *rejection});
      }
      on_the_way_.pop_front();
    } else {
      engine_.advance_to(now, news_);
    }
    for (const RequestProgress& ending : news_.ended) {
      count(ending, now);
      send_next(now + relay_);
    }
    news_.ended.clear();
    return true;
  }

  void count(const RequestProgress& ending, Time now) {
    last_ending_at_ = now + relay_;
    if (ending.outcome != Outcome::completed) {
      return;
    }
    output_tokens_ += ending.request.output_tokens;
    ttft_.add(ending.first_token_at + relay_ - ending.request.sent_at);
    if (const std::int64_t gaps = ending.request.output_tokens - 1; gaps > 0) {
      tpot_.add(Time::from_ns(((now - ending.first_token_at).ns() + gaps / 2) / gaps));
    }
  }

  const BenchmarkCase& run_;
  Time relay_;
  Engine engine_;
  std::size_t sent_ = 0;
  std::deque<Request> on_the_way_;
  EngineNews news_;
  Distribution ttft_;
  Distribution tpot_;
  std::int64_t output_tokens_ = 0;
  Time last_ending_at_;
};

}  // namespace

BenchmarkCase benchmark_case(const Topology& topology, const Deployment& deployment) {
  if (topology.replicas() != 1 || !topology.traffic || topology.traffic->duration ||
      topology.traffic->expected_requests.value_or(max_case_requests + 1) > max_case_requests) {
    throw InputError({}, "a benchmark run is one replica that serves at most 1,000,000 requests",
                     "Give one replica, and traffic with a number of requests and no duration.");
  }
  const Pool& pool = deployment.pools.front();
  if (pool.settings.pipeline_parallel_size > 1) {
    throw InputError({}, "a pipeline cannot be calibrated",
                     "Calibrate on runs without pipeline_parallel_size; the fit carries over.");
  }
  BenchmarkCase run{deployment.model, pool.settings,
                    kv_layout(deployment.model, pool.settings, pool.memory),
                    topology.traffic->concurrency};
  const auto workload = open_workload(*topology.traffic, Random(topology.seed, "traffic"));
  while (const std::optional<Demand> demand = workload->next()) {
    run.demands.push_back(*demand);
  }
  return run;
}

StepLaw law_of(const BenchmarkCase& run, const MachineSpec& machine) {
  return deployment_law(machine, machine.fitted_law.value_or(LawCoefficients{}), run.model,
                        run.settings);
}

Figures simulate(const BenchmarkCase& run, const MachineSpec& machine) {
  const std::int64_t seats = run.settings.max_num_seqs;
  const PricePlan plan(law_of(run, machine), {{Species::fitted, ""}},
                       std::min(seats, run.concurrency.value_or(seats)));
  const Time relay = std::max(Time::from_ns(1), Time::from_seconds(machine.router_relay_s));
  return DirectRun(run, plan, relay).figures();
}

}  // namespace orrery
