// The caches and the times of sparse, compressed and recurrent layers, and of drafters.

#include <doctest/doctest.h>

#include "cost/law/attention_laws.hpp"
#include "cost/memory/kv_groups.hpp"
#include "spec/model/model_parts.hpp"
#include "tests/cost/toy.hpp"
#include "tests/support/registry.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

/// Ten heads, which attend to 1,000 chosen tokens. An entry has 1,000 bytes, and a key 132.
Toy sparse_toy(const std::string& layers) {
  Toy toy;
  toy.reshape(
      "kv_heads: 1, latent_attention: {query_rank: 200, kv_rank: 400, rope_dim: 100, value_dim: "
      "100}, sparse_attention: " +
      layers);
  return toy;
}

const std::string all_indexed = "{layers: 10, tokens: 1000, index_heads: 10, index_dim: 128}";

double sparse_decode_us(const Toy& toy, std::int64_t context) {
  return toy.us("attention.decode", {1, context, {}, std::min<std::int64_t>(context, 1000)});
}

TEST_CASE("beyond its limit, only the indexer's part of a sparse decode grows") {
  const Toy toy = sparse_toy(all_indexed);
  // In each layer: three launches, 1,000 entries and 5,000 keys.
  CHECK(sparse_decode_us(toy, 5000) == near(10 * (3 + 1 + 5000 * 132e-6)));
  CHECK(sparse_decode_us(toy, 500) == near(10 * (3 + 0.5 + 500 * 132e-6)));
  const Toy shared = sparse_toy(
      "[{layers: [0, 5], tokens: 1000, index_heads: 10, index_dim: 128}, {layers: 8, tokens: "
      "1000}]");
  CHECK(sparse_decode_us(shared, 5000) == near(10 * (1 + 1) + 2 * (2 + 5000 * 132e-6)));
}

TEST_CASE("a sparse prefill gathers for each query, and scores every pair") {
  const PrefillChunk chunk{100, 4000};
  // A score is 2 x 1,280 flops. A token's queries and results are 6,000 bytes.
  const double layer_us = 3 + 100 * 1000 * 1e-3 + 100 * 4050 * 2560 / 2e8 + 100 * 6e-3;
  CHECK(sparse_toy(all_indexed).us("attention.prefill", {0, 0, {&chunk, 1}}) ==
        near(10 * layer_us));
}

TEST_CASE("a limit on chosen tokens frees no block") {
  Toy toy = sparse_toy(all_indexed);
  toy.settings.block_size = 16;
  toy.settings.kv_rules.frees_window_blocks = true;
  const KvGroups groups = kv_groups(toy.model, toy.settings);
  CHECK(groups.block_bytes == 16 * 10 * (1000 + 132));
  CHECK(groups.layout.blocks_for(8000) == 500);
  CHECK(groups.layout.window_tokens == 1000);
}

TEST_CASE("compressed layers keep an entry for a run of tokens, and a fixed part beside") {
  Toy toy;
  toy.reshape(
      "head_dim: 500, shared_kv_attention: {query_rank: 200, rope_dim: 100, output_groups: 2, "
      "output_rank: 100, local_tokens: 50}, compressed_attention: {layers: 5, ratio: 100}");
  toy.settings.block_size = 100;
  const KvGroups groups = kv_groups(toy.model, toy.settings);
  CHECK(groups.block_bytes == 5 * 1000);
  // Every layer's 50 latest entries, and a compressor's 100 values and weights in 32 bits.
  CHECK(groups.layout.blocks_for(8000) == 80 + (10 * 50 * 1000 + 5 * 100 * 2 * 500 * 4) / 5000);
  CHECK(toy.us("attention.decode", {1, 8000}) == near(10 * (1 + 0.05) + 5 * 0.08));
}

TEST_CASE("a layer that is only a mixer or only an MLP has one all-reduce") {
  Toy whole;
  whole.settings.tensor_parallel_size = 2;
  Toy halves = whole;
  halves.reshape(
      "no_attention: {layers: [1, 3, 5, 7, 9]}, dense_mlp: {layers: [0, 2, 4, 6, 8], "
      "intermediate_size: 0}");
  for (const char* term : {"collective.all_reduce", "attention.decode", "mlp"}) {
    CHECK(halves.us(term, {4, 400}) == near(whole.us(term, {4, 400}) / 2));
  }
}

TEST_CASE("a draft model has weights, KV and passes of its own") {
  Toy toy;
  toy.settings.block_size = 16;
  const GpuShard alone = shard_of(toy.model, toy.settings);
  Toy draft;
  draft.reshape("layers: 2");
  toy.settings.speculative = {1, 1.5, "draft_model", "", std::make_shared<ModelShape>(draft.model)};
  CHECK(drafter_of(toy.model, toy.settings).value().weights_bytes ==
        2 * parameter_count(draft.model));
  CHECK(kv_groups(toy.model, toy.settings).block_bytes == 16 * alone.kv_bytes_per_token * 12 / 10);
  // With one draft token there is one pass, over the step's tokens.
  const PrefillChunk chunk{1000, 0};
  const BatchView batch{0, 0, {&chunk, 1}};
  double pass_us = 0;
  for (const char* term :
       {"elementwise", "attention.projection", "mlp", "lm_head", "sampling", "attention.prefill"}) {
    pass_us += draft.us(term, batch);
  }
  CHECK(toy.us("draft", batch) == near(pass_us));
}

TEST_CASE("all of a checkpoint's MTP layers take memory, and a pass runs one") {
  const auto with_layers = [](const char* count) {
    Toy toy;
    toy.reshape(std::string("mtp_layers: ") + count);
    toy.settings.speculative = {3, 2, "mtp"};
    return toy;
  };
  const Toy one = with_layers("1");
  const Toy three = with_layers("3");
  // Attention, the MLP, the joint and two norms.
  CHECK(drafter_of(three.model, three.settings).value().weights_bytes -
            drafter_of(one.model, one.settings).value().weights_bytes ==
        2 * 2 * (2'400'000 + 12'000'000 + 2'000'000 + 2000));
  CHECK(three.us("draft", {4, 400}) == one.us("draft", {4, 400}));
}

/// A long decode's microseconds in one layer, for 128 requests of 32,768 tokens.
double long_decode_us(const MachineSpec& machine, const char* model, std::int64_t width, bool fp8) {
  const ModelShape shape = read_model_shape(shipped_file(std::string("models/") + model));
  const MixerLayers layer =
      shard_of(shape, {.tensor_parallel_size = width, .kv_cache_dtype = fp8 ? "fp8" : "auto"})
          .mixers.front();
  PassLaw law;
  law.attention_decode = mixer_kernels(KernelLaws(machine, machine.fitted_law.value()), layer,
                                       {fp8, 1, layer.window_tokens})
                             .decode;
  return 1e6 * law.decode_attention(128).attention_s(std::int64_t{128} * 32'768,
                                                     128 * layer.window_tokens);
}

TEST_CASE("a latent decode takes the time that NVIDIA measured on a B200") {
  // From aiconfigurator's generation_mla table (Apache-2.0), for 16 and 128 heads.
  const MachineSpec b200 = read_machine_spec(shipped_machine("b200"));
  const auto within_15 = [](double value) { return doctest::Approx(value).epsilon(0.15); };
  CHECK(long_decode_us(b200, "deepseek-r1", 8, false) == within_15(844));
  CHECK(long_decode_us(b200, "deepseek-r1", 8, true) == within_15(380));
  CHECK(long_decode_us(b200, "deepseek-r1", 1, false) == within_15(1046));
  CHECK(long_decode_us(b200, "deepseek-r1", 1, true) == within_15(594));
}

TEST_CASE("an FP8 cache never slows a decode") {
  DirectRegistry registry;
  for (const ShippedSpec& listed : list_specs(registry.ask(), SpecKind::machine)) {
    const MachineSpec machine = read_machine_spec(shipped_machine(listed.name));
    for (const char* model : {"llama-3.1-8b", "deepseek-r1", "glm-5", "deepseek-v4-pro"}) {
      for (const std::int64_t width : {1, 8}) {
        CHECK_MESSAGE(long_decode_us(machine, model, width, true) <=
                          long_decode_us(machine, model, width, false),
                      listed.name, " ", std::string(model));
      }
    }
  }
}

}  // namespace
}  // namespace orrery::test
