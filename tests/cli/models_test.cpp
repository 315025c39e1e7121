// Models by id, their sizes in `check`, and draft models.

#include <doctest/doctest.h>

#include "base/document.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

constexpr const char* tiny_config =
    R"({"model_type": "llama", "num_hidden_layers": 2, "hidden_size": 64, "dtype": "bfloat16",
        "num_attention_heads": 4, "intermediate_size": 100, "vocab_size": 1000,
        "max_position_embeddings": 4096})";

/// A folder with a Hugging Face cache of its own.
struct ModelsFolder : ScratchFolder {
  Finished orrery(const char* command, const std::string& model, const std::string& pool,
                  const std::vector<std::string>& more = {"--json"}) const {
    write("one.yaml", "model: " + model + "\nmachine: h200-sxm\nengines: {main: {" + pool +
                          "}}\ntraffic: {requests: 4, input_tokens: 3000, output_tokens: 20}\n");
    std::vector<std::string> words = orrery_command({command, "one.yaml"});
    words.insert(words.begin(), {"env", "HF_HUB_CACHE=" + path("hub")});
    words.insert(words.end(), more.begin(), more.end());
    return Process(words, path()).wait();
  }
};

TEST_CASE("check gives a model's size and the GPUs, also if it does not fit") {
  const Node checked =
      ModelsFolder()
          .orrery("check", "deepseek-ai/DeepSeek-R1", "tensor_parallel_size: 2, replicas: 3")
          .json();
  CHECK(as_boolean(checked.at("fits")) == false);
  CHECK(as_integer(checked.at("gpus")) == 6);
  CHECK(number_at(checked.at("model"), "parameters") == doctest::Approx(671e9).epsilon(0.001));
  CHECK(number_at(checked.at("model"), "active_parameters") == doctest::Approx(37e9).epsilon(0.02));
  CHECK(number_at(checked.at("model"), "kv_bytes_per_token") == 61 * 576 * 2);
}

TEST_CASE("an id that does not ship is found in the cache, or the error says how to fetch it") {
  const ModelsFolder folder;
  const Finished missing = folder.orrery("check", "acme/Tiny-1", "");
  CHECK(missing.status == 2);
  CHECK_CONTAINS(missing.err, "hf download acme/Tiny-1 config.json");
  folder.write("hub/models--acme--Tiny-1/refs/main", "b2");
  folder.write("hub/models--acme--Tiny-1/snapshots/a1/config.json", "{}");
  folder.write("hub/models--acme--Tiny-1/snapshots/b2/config.json", tiny_config);
  CHECK(number_at(folder.orrery("check", "acme/Tiny-1", "").json().at("model"), "parameters") ==
        2 * (4 * 4096 + 3 * 6400 + 128) + 64 + 2 * 64'000);
}

TEST_CASE("each kind of layer runs, with drafts, and an image encoder is remarked on") {
  const ModelsFolder folder;
  for (const std::string model : {"deepseek-v4-flash", "zai-org/GLM-5.2-FP8", "mimo-v2-flash",
                                  "nemotron-3-super-120b-a12b", "MiniMaxAI/MiniMax-M3-MXFP8"}) {
    const Finished run = folder.orrery("run", model,
                                       "tensor_parallel_size: 8, max_model_len: 8192, speculative: "
                                       "{num_speculative_tokens: 1, acceptance_length: 1.8}");
    REQUIRE_MESSAGE(run.status == 0, run.err);
    CHECK(as_integer(run.json().at("completed")) == 4);
    CHECK((run.err.find("images are not simulated") != std::string::npos) ==
          model.starts_with("MiniMax"));
  }
}

TEST_CASE("a draft model takes memory, and resolved.yaml repeats the run without its file") {
  const ModelsFolder folder;
  const auto drafting = [](const std::string& keys) {
    return "speculative: {num_speculative_tokens: 3, acceptance_length: 2, " + keys + "}";
  };
  const auto draft_bytes = [&](const std::string& keys) {
    const Finished checked = folder.orrery("check", "qwen3-32b", drafting(keys));
    REQUIRE_MESSAGE(checked.status == 0, checked.err);
    return number_at(checked.json().at("memory").at("main"), "draft_weights_bytes");
  };
  CHECK(draft_bytes("model: Qwen/Qwen3-0.6B") == doctest::Approx(2 * 0.596e9).epsilon(0.001));
  folder.write("head/config.json",
               R"({"architectures": ["LlamaForCausalLMEagle3"], "model_type": "llama",
                   "num_hidden_layers": 1, "hidden_size": 5120, "num_attention_heads": 40,
                   "num_key_value_heads": 8, "intermediate_size": 10000, "vocab_size": 151936,
                   "draft_vocab_size": 32000, "max_position_embeddings": 40960})");
  // The joint of three states, attention with twice the inputs, the MLP, the head and the norms.
  CHECK(draft_bytes("model: head") == 2.0 * 5120 * (3 * 5120 + 2 * 7168 + 5120 + 30'000 + 32'003));
  CHECK(draft_bytes("method: eagle3, model: acme/Unknown-Head") == draft_bytes("method: eagle"));
  CHECK(folder.orrery("check", "qwen3-32b", drafting("model: acme/Unknown")).status == 2);

  const Finished run =
      folder.orrery("run", "qwen3-32b", drafting("model: head"), {"--json", "--out", "out"});
  folder.write("head/config.json", "gone");
  const Finished again = run_orrery({"run", "out/resolved.yaml", "--json"}, folder.path());
  REQUIRE_MESSAGE(again.status == 0, again.err);
  CHECK(again.json().at("mean_tpot_ms").text() == run.json().at("mean_tpot_ms").text());
}

}  // namespace
}  // namespace orrery::test
