#include <doctest/doctest.h>

#include <deque>

#include "tests/cluster/simulated.hpp"
#include "tests/support/dice.hpp"

namespace orrery::test {
namespace {

/// vLLM's engine loop with a queue of batches, request by request, for a cache that never fills.
class PlainPipeline {
 public:
  struct Job {
    std::int64_t ready_ns = 0;
    std::int64_t input = 0;
    std::int64_t output = 0;
    std::int64_t produced = 0;
    std::int64_t computed = 0;
    std::int64_t first_token_ns = 0;
    std::int64_t end_ns = 0;
  };

  PlainPipeline(const Pool& pool, std::vector<std::int64_t> layers)
      : pool_(pool), layers_(std::move(layers)), free_ns_(layers_.size()) {}

  void run(std::vector<Job>& jobs) {
    while (std::ranges::count(jobs, 0, &Job::end_ns) > 0) {
      if (in_flight_.size() < layers_.size() && launch(jobs)) {
        continue;
      }
      if (in_flight_.empty()) {
        now_ns_ = std::ranges::find(jobs, 0, &Job::end_ns)->ready_ns;
        continue;
      }
      now_ns_ = in_flight_.front().first;
      for (Job* job : in_flight_.front().second) {
        job->first_token_ns = job->produced == 0 ? now_ns_ : job->first_token_ns;
        job->end_ns = ++job->produced == job->output ? now_ns_ : 0;
      }
      in_flight_.pop_front();
    }
  }

 private:
  bool launch(std::vector<Job>& jobs) {
    std::int64_t budget = pool_.settings.max_num_batched_tokens;
    std::int64_t seats = pool_.settings.max_num_seqs;
    BatchView batch;
    std::vector<PrefillChunk> prefills;
    std::vector<Job*> sampled;
    for (Job& job : jobs) {
      if (job.end_ns > 0 || job.ready_ns > now_ns_ || --seats < 0) {
        continue;
      }
      const std::int64_t known = job.input + job.produced;
      const std::int64_t grant = std::min(budget, known - job.computed);
      if (grant == 0) {
        continue;
      }
      if (job.produced > 0) {
        batch = {batch.decode_requests + 1, batch.decode_context_tokens + known};
      } else {
        prefills.push_back({grant, job.computed});
      }
      budget -= grant;
      if ((job.computed += grant) == known) {
        sampled.push_back(&job);
      }
    }
    batch.prefills = prefills;
    if (budget < pool_.settings.max_num_batched_tokens) {
      in_flight_.emplace_back(through_stages(batch), sampled);
    }
    return budget < pool_.settings.max_num_batched_tokens;
  }

  std::int64_t through_stages(const BatchView& batch) {
    CostTally cost;
    const std::int64_t whole = pool_.plan->price_ns(batch, cost);
    const auto& terms = cost.ns_by_term;
    const std::int64_t head = terms[term::lm_head] + terms[term::sampling];
    const std::int64_t in_layers = whole - head - terms[term::host] - terms[term::pipeline_send];
    std::int64_t at = now_ns_;
    std::int64_t done = 0;
    for (std::size_t stage = 0; stage < layers_.size(); ++stage) {
      const bool is_last = stage + 1 == layers_.size();
      at = std::max(at, free_ns_[stage]) + in_layers * (done + layers_[stage]) / 32 -
           in_layers * done / 32 + (stage == 0 ? terms[term::host] : 0) + (is_last ? head : 0);
      done += layers_[stage];
      free_ns_[stage] = at;
      // A hop takes at least the spec's latency, whatever the software stack makes of that.
      at += std::max(Time::from_seconds(pool_.machine.intra_node.link_latency_s).ns(),
                     is_last ? 0 : terms[term::pipeline_send] / (std::ssize(layers_) - 1));
    }
    return at;
  }

  const Pool& pool_;
  std::vector<std::int64_t> layers_;
  std::vector<std::int64_t> free_ns_;
  std::deque<std::pair<std::int64_t, std::vector<Job*>>> in_flight_;
  std::int64_t now_ns_ = 0;
};

TEST_CASE("a pipeline of stage LPs agrees with a plain loop to the nanosecond") {
  // Llama-3.1-8B's 32 layers, as vLLM splits them.
  const std::vector<std::vector<std::int64_t>> splits{{16, 16}, {11, 11, 10}, {6, 6, 7, 7, 6}};
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Dice dice(seed);
    const std::vector<std::int64_t>& layers = splits[seed % splits.size()];
    const std::string yaml = fmt::format(
        "{}seed: {}\ntraffic: {{requests: 40, rate: {}, input_tokens: {{min: 1, max: 900}}, "
        "output_tokens: {{min: 1, max: 30}}}}\nengines: {{e: {{pipeline_parallel_size: {}, "
        "max_num_seqs: {}, max_num_batched_tokens: 256}}}}",
        small_fleet, seed, dice.one_of({"5", "50", "inf"}), layers.size(), dice.between(1, 24));
    CAPTURE(yaml);
    const Simulated run = simulate(yaml);
    const Pool& pool = run.deployment.pools[0];
    const std::int64_t relay_ns = Time::from_seconds(pool.machine.router_relay_s).ns();
    std::vector<PlainPipeline::Job> jobs;
    const std::int64_t delay_ns = pool.plan->front_end_delay_ns();
    std::int64_t ready_ns = 0;
    for (std::uint64_t id = 0; id < 40; ++id) {
      const Request& request = run.record_of(id).ending.request;
      ready_ns = std::max(ready_ns, request.sent_at.ns() + 2 * relay_ns) +
                 pool.plan->front_end_ns(request.input_tokens) - delay_ns;
      jobs.push_back({ready_ns + delay_ns, request.input_tokens, request.output_tokens});
    }
    PlainPipeline(pool, layers).run(jobs);
    for (std::uint64_t id = 0; id < 40; ++id) {
      REQUIRE(run.record_of(id).ending.first_token_at.ns() == jobs[id].first_token_ns + relay_ns);
      REQUIRE(run.record_of(id).ended_at.ns() == jobs[id].end_ns + relay_ns);
    }
  }
}

TEST_CASE("stages take a few grants a step, however long they are idle") {
  const ScratchFolder folder;
  const Simulated run = simulate(trace_topology(folder, "0,100,50\n86400,100,50\n") +
                                 "engines: {e: {replicas: 2, pipeline_parallel_size: 4}}");
  CHECK(run.number("engine_steps") == 100);
  CHECK(run.clock.grants < 100 * 4 + 50);
  CHECK(run.clock.recoveries == 0);
}

TEST_CASE("a pool cannot have the name of another's stages") {
  CHECK_CONTAINS(topology_refusal(std::string(small_fleet) + "engines: {e-0.stage: {}}"),
                 "those of a pipeline's stages");
}

}  // namespace
}  // namespace orrery::test
