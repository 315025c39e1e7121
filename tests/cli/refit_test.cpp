#include <doctest/doctest.h>
#include <fmt/core.h>

#include <filesystem>

#include "base/document.hpp"
#include "build_info.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

/// One header serves every table, since columns that a reader does not want are passed over.
constexpr const char* kernel_table_header =
    "gemm_dtype,m,n,k,latency,moe_dtype,num_tokens,hidden_size,inter_size,topk,num_experts,"
    "moe_tp_size,moe_ep_size,distribution,batch_size,isl,num_heads,num_key_value_heads,head_dim,"
    "kv_cache_dtype,step,num_gpus,message_size,backend,layer,tokens,time_us,prefill_chunk,"
    "kv_prefill,n_decode,kv_decode\n";

constexpr const char* serving_points_header =
    "id,source,tier,engine,model_config_file,gpu,tp,concurrency,num_requests,input_len,output_len,"
    "engine_version,weight_dtype,kv_dtype,max_num_seqs,max_num_batched_tokens,"
    "gpu_memory_utilization,prefix_caching,async_scheduling,stream_interval,kv_tokens,input_min,"
    "input_max,output_min,output_max,trace_file,ttft_mean_ms,ttft_p50_ms,tpot_mean_ms,itl_p50_ms,"
    "output_tok_per_s,notes\n";

/// Products on an H100 that reaches 60% of its bandwidth and 45% of its rate of arithmetic.
std::string slow_h100_products() {
  std::string table = kernel_table_header;
  for (const double tokens : {1, 2, 4, 8, 8192, 12'288, 16'384}) {
    for (double outputs = 8192; outputs <= 32'768; outputs += 1024) {
      const double weights = 16'384 * outputs;
      const double seconds =
          std::max(2 * weights / (0.6 * 3.35e12), 2 * tokens * weights / (0.45 * 989e12));
      table += fmt::format("bfloat16,{},{},16384,{:.6f}{}\n", tokens, outputs, 1e3 * seconds,
                           std::string(26, ','));
    }
  }
  return table;
}

void write_refit_data(const ScratchFolder& folder) {
  for (const char* gpu : {"h100_sxm", "b200_sxm", "a100_sxm", "l40s"}) {
    for (const char* table : {"gemm", "moe", "generation_attention", "context_attention",
                              "generation_mla", "custom_allreduce"}) {
      folder.write(fmt::format("data/ops/aiconfigurator/{}/{}.csv.gz", gpu, table),
                   kernel_table_header);
    }
  }
  for (const char* gpu : {"RTX4090", "RTXPRO6000"}) {
    for (const char* table : {"dense", "attention"}) {
      folder.write(fmt::format("data/ops/llmservingsim/{}/meta-llama/Llama-3.1-8B/bf16/tp1/{}.csv",
                               gpu, table),
                   kernel_table_header);
    }
  }
  folder.write("data/ops/aiconfigurator/h100_sxm/gemm.csv.gz", slow_h100_products());
  folder.write("data/serving/points.csv", serving_points_header);
}

TEST_CASE("refit finds the derates of kernel tables, and writes machines that are valid") {
  const ScratchFolder folder;
  std::filesystem::copy(source_path("configs"), folder.path("configs"),
                        std::filesystem::copy_options::recursive);
  const auto refit = [&] {
    const std::string program = std::string(build_info::build_folder) + "/tools/refit/refit";
    return Process({program, "fit", "data", "configs"}, folder.path()).wait();
  };
  const std::string kernels = "configs/machines/h100-sxm/kernels.yaml";
  const Finished without_data = refit();
  CHECK(without_data.status == 2);
  CHECK_CONTAINS(without_data.err, "points.csv");
  CHECK(folder.read(kernels) == read_file(source_path(kernels)));

  write_refit_data(folder);
  const Finished finished = refit();
  REQUIRE_MESSAGE(finished.status == 0, finished.err);
  const Node device = read_document(folder.path(kernels)).at("device");
  const auto derate_of = [&](const char* part) {
    return as_number(device.at(part).at("derate")).value_or(0);
  };
  CHECK(derate_of("memory") == doctest::Approx(0.6).scale(0).epsilon(0.05));
  CHECK(derate_of("compute") == doctest::Approx(0.45).scale(0).epsilon(0.05));
  // With no runs, nothing may still claim to be fitted on them.
  CHECK_FALSE(std::filesystem::exists(folder.path("configs/machines/h100-sxm/serving.yaml")));
  const Finished validated =
      run_orrery({"spec", "validate", folder.path("configs/machines/h100-sxm")});
  CHECK_MESSAGE(validated.status == 0, validated.out, validated.err);
}

}  // namespace
}  // namespace orrery::test
