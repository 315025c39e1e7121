#include <doctest/doctest.h>
#include <fmt/core.h>

#include <filesystem>

#include "base/document.hpp"
#include "build_info.hpp"
#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

/// Products on an H100 that reaches 60% of its bandwidth and 45% of its rate of arithmetic.
std::string slow_h100_products() {
  std::string table = "gemm_dtype,m,n,k,latency\n";
  for (const double tokens : {4, 8, 12, 16, 8192, 12'288, 16'384}) {
    for (double outputs = 8192; outputs <= 32'768; outputs += 1024) {
      const double weights = 16'384 * outputs;
      const double seconds =
          std::max(2 * weights / (0.6 * 3.35e12), 2 * tokens * weights / (0.45 * 989e12));
      table += fmt::format("bfloat16,{},{},16384,{:.6f}\n", tokens, outputs, 1e3 * seconds);
    }
  }
  return table;
}

void write_refit_data(const ScratchFolder& folder) {
  for (const char* gpu :
       {"h200_sxm", "b200_sxm", "b300_sxm", "gb200", "gb300", "a100_sxm", "l40s"}) {
    std::filesystem::create_directories(folder.path("data/ops/aiconfigurator/") + gpu);
  }
  for (const std::string gpu : {"RTX4090", "RTXPRO6000"}) {
    const std::string tables =
        "data/ops/llmservingsim/" + gpu + "/meta-llama/Llama-3.1-8B/bf16/tp1/";
    folder.write(tables + "dense.csv", "layer,tokens,time_us\n");
    folder.write(tables + "attention.csv", "prefill_chunk,kv_prefill,n_decode,kv_decode,time_us\n");
  }
  folder.write("data/ops/aiconfigurator/h100_sxm/gemm.csv.gz", slow_h100_products());
  folder.write("data/ops/all_to_all.csv",
               "library,gpu,nic,mode,ep,tokens_per_gpu,hidden,top_k,dispatch_us,combine_us,"
               "dispatch_gb_per_s,combine_gb_per_s\n");
  folder.write("data/ops/kv_transfer.csv",
               "model,gpus_a_side,line_rate_gb_per_s,prompt_tokens,message_bytes,transfer_ms\n");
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
  CHECK_CONTAINS(without_data.err, "h100_sxm");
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
  // A GPU with no table takes the same shares of its own peaks, and does not claim to be fitted.
  CHECK_FALSE(std::filesystem::exists(folder.path("configs/machines/mi355x/kernels.yaml")));
  const Node shared = read_document(folder.path("configs/machines/mi355x/shared.yaml"));
  CHECK(as_number(shared.at("device").at("memory").at("derate")) == derate_of("memory"));
  const Finished validated =
      run_orrery({"spec", "validate", folder.path("configs/machines/h100-sxm")});
  CHECK_MESSAGE(validated.status == 0, validated.out, validated.err);
}

}  // namespace
}  // namespace orrery::test
