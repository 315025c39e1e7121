#include <doctest/doctest.h>
#include <sys/stat.h>

#include <filesystem>

#include "base/document.hpp"
#include "base/json.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

TEST_CASE("a launch line runs as its keys do, and leaves no secret and no trace of a shell") {
  const ScratchFolder folder;
  const std::string line =
      "HF_TOKEN=hush vllm serve qwen3-8b -tp 2 --api-key hush --port $(touch ran) "
      "--attention-backend FLASHINFER";
  const Finished launched = run_orrery({"run", "--machine", "h100-sxm", "--requests", "20",
                                        "--launch", line, "--json", "--out", "run"},
                                       folder.path());
  const Finished keyed = run_orrery({"run", "--machine", "h100-sxm", "--requests", "20", "--model",
                                     "qwen3-8b", "-tp", "2", "--json"});
  CHECK(launched.json().at("mean_e2el_ms").text() == keyed.json().at("mean_e2el_ms").text());
  CHECK_CONTAINS(launched.err, "does not model --attention-backend=FLASHINFER");
  CHECK_CONTAINS(folder.read("run/resolved.yaml"), "--attention-backend=FLASHINFER");

  folder.write("t.yaml",
               "machine: h100-sxm\nslo: {ttft: 1s}\ntraffic: {requests: 50, output_tokens: 8}\n"
               "search: {engines.main.max_num_seqs: [4]}\nengines:\n  main:\n    launch: " +
                   line);
  const Finished planned = run_orrery({"plan", "t.yaml", "--out", "plan"}, folder.path());
  CHECK_CONTAINS(folder.read("plan/serve.sh"), "--tensor-parallel-size 2");
  std::string written = launched.out + launched.err + planned.out + planned.err;
  for (const char* out : {"run", "plan"}) {
    for (const auto& file : std::filesystem::directory_iterator(folder.path(out))) {
      written += read_file(file.path());
    }
  }
  CHECK(written.find("hush") == std::string::npos);
  CHECK_FALSE(std::filesystem::exists(folder.path("ran")));
}

TEST_CASE("a line's unknown model is refused together with its flags") {
  const Finished refused = run_orrery({"check", "--machine", "h100-sxm", "--launch",
                                       "sglang serve --model no/such --enable-lora --novel"});
  CHECK(refused.status == 2);
  for (const char* cause :
       {"'no/such'", "--enable-lora asks for", "--novel is not an option of sglang"}) {
    CHECK_CONTAINS(refused.err, cause);
  }
}

TEST_CASE("TensorRT-LLM's serve.sh writes the file that it names, and reads back whole") {
  const ScratchFolder folder;
  const std::vector<std::string> subject{"--model", "qwen3-8b", "--machine", "h100-sxm"};
  const auto orrery = [&](std::vector<std::string> words) {
    words.insert(words.end(), subject.begin(), subject.end());
    return run_orrery(words, folder.path());
  };
  orrery({"plan", "--engine", "trtllm", "--ttft", "1s", "--requests", "50", "--output-tokens", "8",
          "--set", "search={}", "--stream-interval", "4", "--out", "plan"});
  chmod(folder.write("bin/trtllm-serve", "#!/bin/sh\nfor file; do :; done\n/bin/cat \"$file\"\n")
            .c_str(),
        0700);
  const Finished served =
      Process({"env", "PATH=bin", "MODEL=m", "/bin/sh", "plan/serve.sh"}, folder.path()).wait();
  CHECK(served.json().at("stream_interval").text() == "4");

  orrery({"run", "--requests", "1", "--launch", folder.read("plan/serve.sh"), "--out", "run"});
  CHECK(to_json(read_document(folder.path("run/resolved.yaml")).at("engines")) ==
        to_json(read_document(folder.path("plan/winner.yaml")).at("engines")));
}

TEST_CASE("bench/predict answers from a row's set-up alone, with a topology that runs as it is") {
  const ScratchFolder folder;
  folder.write("models/m.json", R"({"architectures": ["LlamaForCausalLM"], "model_type": "llama",
    "num_hidden_layers": 8, "hidden_size": 1024, "num_attention_heads": 8, "intermediate_size": 4096,
    "vocab_size": 32000, "max_position_embeddings": 8192, "torch_dtype": "bfloat16"})");
  folder.write(
      "deployments/recipes.csv",
      "recipe_id,flags\nr,\"tp=2 novel={\"\"a\"\": 1} max-running-requests=3 | env A=1\"\n");
  folder.write("deployments/runs.csv",
               "id,recipe_id,engine,engine_version,model_config_file,config_match,gpu,tp,weight_"
               "dtype,kv_dtype,"
               "kv_tokens,concurrency,length_dist,input_len,output_len,input_min,output_min\n"
               "a,r,sglang,dynamo-0.8.1,models/m.json,exact,H100,2,bf16,,,4,fixed,100,10,,\n"
               "b,,vllm,0.19.0,,exact,H100,1,bf16,,,4,fixed,100,10,,\n");
  const std::string out =
      Process({"env", "ORRERY=" + orrery_command({})[0], source_path("bench/predict"), "."},
              folder.path())
          .wait()
          .out;
  const Node answer = parse_document(out.substr(0, out.find('\n')), "answer");
  CHECK_CONTAINS(out, R"({"id": "b", "refused": "no config.json"})");

  const Finished rerun = run_orrery({"run", folder.write("t.json", to_json(answer.at("topology"))),
                                     "--json", "--out", folder.path("out")});
  CHECK(rerun.json().at("completed").text() == "40");
  for (const char* figure : {"mean_tpot_ms", "mean_ttft_ms", "output_throughput"}) {
    CHECK(number_at(rerun.json(), figure) == number_at(answer, figure));
  }
  const Node pool = read_document(folder.path("out/resolved.yaml")).at("engines").at("main");
  CHECK(pool.at("max_num_seqs").text() == "3");
  CHECK_CONTAINS(to_json(pool.at("unmodelled")), "--novel");
}

}  // namespace
}  // namespace orrery::test
