#include <doctest/doctest.h>

#include <numeric>

#include "cost/memory/memory.hpp"
#include "spec/model/adapter_shard.hpp"
#include "tests/cost/toy.hpp"
#include "tests/support/deployment.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

TEST_CASE("an adapter has the weights that PEFT counts, and its slots come out of the KV cache") {
  // PEFT reports 41,943,040 trainable parameters at rank 16 on all linear layers of Llama 3 8B.
  const ShippedPool plain("llama-3.1-8b", "");
  const ShippedPool lora("llama-3.1-8b", "{enable_lora: true, max_loras: 8}");
  CHECK(adapter_bytes(lora.model, lora.settings) == 2 * 41'943'040);
  const MemoryPlan without = plan_memory(plain.machine, plain.model, plain.settings);
  const MemoryPlan with = plan_memory(lora.machine, lora.model, lora.settings);
  CHECK(with.lora_bytes == std::int64_t{8} * 2 * 41'943'040);
  CHECK(without.kv_bytes - with.kv_bytes == with.lora_bytes);

  // Of a layer's 81,920 inputs and outputs, the 7 x 4096 on the side of the hidden size stay whole.
  const ShippedPool wide("llama-3.1-8b", "{enable_lora: true, tensor_parallel_size: 4}");
  CHECK(adapter_bytes(wide.model, wide.settings) == 2 * 16 * 32 * (28'672 + 53'248 / 4));

  // Mixtral has 26,624 in attention, and 3 x (4096 + 14,336) in each of 8 experts.
  const ShippedPool sparse("mixtral-8x7b", "enable_lora: true");
  CHECK(adapter_bytes(sparse.model, sparse.settings) == 2 * 16 * 32 * (26'624 + 8 * 55'296));
}

TEST_CASE("adapters and a slowdown are terms of their own, on top of the step") {
  const auto plan = plan_for("llama-3.1-8b", "h100-sxm", "{enable_lora: true, max_loras: 8}");
  const auto terms = [&](const AdapterWork& work, double slowdown = 1) {
    CostTally tally;
    const std::int64_t ns = plan->price_ns(
        {.decode_requests = 32, .decode_context_tokens = 9000, .lora = work, .slowdown = slowdown},
        tally);
    CHECK(std::reduce(tally.ns_by_term.begin(), tally.ns_by_term.end()) == ns);
    CHECK(std::reduce(tally.ns_by_path.begin(), tally.ns_by_path.end()) == ns);
    return tally.ns_by_term;
  };
  constexpr double bytes = 2 * 41'943'040;
  const auto base = terms({});
  CHECK(base[term::lora] == 0);
  // Each further adapter is read once, at somewhat less than the H100's 3.35 TB/s.
  const auto each_ns = static_cast<double>(terms({8, 32})[term::lora] - terms({7, 32})[term::lora]);
  CHECK(each_ns >= bytes / 3350);
  CHECK(each_ns < 1.5 * bytes / 3350);
  const auto from_cpu_ns = static_cast<double>(terms({1, 32, 1})[term::lora_load]);
  CHECK(from_cpu_ns > bytes / 64);
  CHECK(static_cast<double>(terms({1, 32, 1, 1})[term::lora_load]) - from_cpu_ns ==
        doctest::Approx(bytes / 2));
  CHECK(static_cast<double>(terms({}, 1.5)[term::slowdown]) ==
        doctest::Approx(0.5 * std::reduce(base.begin(), base.end(), 0.0)));
}

TEST_CASE("a token reads only the part of an adapter that is beside its experts") {
  const LoraLaw law = plan_for("qwen3-30b-a3b", "h100-sxm", "enable_lora: true")->law().lora;
  // It goes to 8 of 128.
  CHECK(law.experts_s_per_token == doctest::Approx(law.experts_s_per_adapter / 16).scale(0));
  CHECK(law.seconds({1, 1}) < law.floor_s + law.s_per_adapter + law.experts_s_per_adapter / 8);
}

TEST_CASE("an adapter is read whole from disk, and copied to a GPU tensor by tensor") {
  Toy toy;
  toy.machine.host_link = {2e10, 0, 0.5};
  toy.machine.fitted_law = {.eager_s_per_kernel = 3e-6};
  toy.settings.enable_lora = true;
  toy.settings.max_lora_rank = 16;
  const auto law = [&] { return toy.resolver().plan()->law().lora; };
  // Each of 10 layers has an A and a B for seven matrices: Q and O, K and V, and three in the MLP.
  constexpr double bytes = 2 * 16 * 10 * (2 * 2000 + 2 * 1200 + 3 * 5000);
  CHECK(law().gpu_load_s == near(10 * 7 * 2 * 3e-6 + bytes / 1e10));
  toy.settings.tensor_parallel_size = 2;
  CHECK(law().disk_load_s == near(bytes / 2e9));
}

}  // namespace
}  // namespace orrery::test
