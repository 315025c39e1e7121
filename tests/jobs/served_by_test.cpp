#include "jobs/calibrate/served_by.hpp"

#include <doctest/doctest.h>

#include "tests/support/shipped_pool.hpp"

namespace orrery {
namespace {

/// The sizes of Llama 3.1 8B, under any name.
ModelShape shape_named(const char* name) {
  return read_model_shape(test::shipped_file("models/llama-3.1-8b").set("name", name));
}

TEST_CASE("a model's id tells another model only by family, generation or size") {
  using Pair = std::pair<const char*, const char*>;
  for (const auto& [own, id] : {
           Pair("llama-3.1-8b", "meta-llama/Meta-Llama-3.1-8B-Instruct"),
           {"llama-3.1-8b", "RedHatAI/Meta-Llama-3.1-8B-Instruct-quantized.w4a16"},
           {"llama-3.1-8b", "unsloth/llama-3-8b-bnb-4bit"},
           {"llama-3.1-8b", "deepseek-ai/DeepSeek-R1-Distill-Llama-8B"},
           {"llama-3.1-8b", "/mnt/qwen3-70b-team/llama_3_8b/"},
           {"llama-3.1-8b", "llama-8b"},
           {"llama-3.1-8b", "gpt-4"},
           {"llama-3.1-8b", "qwen"},
           {"llama-3.1-8b", "/models/70b1c3f09a"},
           {"llama-3.1-8b", ""},
           {"llama-3.1-70b", "nvidia/Llama-3.3-70B-Instruct-FP8"},
           {"qwen3-30b-a3b", "Qwen/Qwen3-30B-A3B-Instruct-2507-FP8"},
           {"deepseek-v3", "deepseek-ai/DeepSeek-R1-0528"},
           {"mixtral-8x7b", "mistralai/Mixtral-8x7B-Instruct-v0.1"},
           {"checkpoint", "meta-llama/Llama-3.1-8B"},
       }) {
    const std::string shown(id);
    CHECK_MESSAGE(!names_another_model(id, shape_named(own)), shown);
  }
  for (const auto& [own, id] : {
           Pair("llama-3.1-70b", "meta-llama/Llama-3.1-8B"),
           {"llama-3.1-70b", "meta-llama/Llama-2-70b-hf"},
           {"llama-3.1-8b", "Qwen/Qwen3-8B"},
           {"llama-3.1-8b", "deepseek-ai/DeepSeek-R1"},
           {"llama-3.1-8b", "/hub/models--meta-llama--Llama-3.1-70B/snapshots/1f2e"},
           {"qwen3-32b", "Qwen/Qwen3-30B-A3B"},
           {"qwen3-32b", "Qwen/Qwen2.5-32B"},
           {"deepseek-v3", "moonshotai/Kimi-K2-Instruct"},
           {"mixtral-8x7b", "mistralai/Mixtral-8x22B-v0.1"},
           {"checkpoint", "meta-llama/Llama-3.1-70B"},
       }) {
    const std::string shown(id);
    CHECK_MESSAGE(names_another_model(id, shape_named(own)), shown);
  }
}

}  // namespace
}  // namespace orrery
