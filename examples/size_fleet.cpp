// Adds replicas until a load is served within an SLO, by calling Orrery as a library.

#include <orrery/run.hpp>

#include <iostream>

namespace sdk = orrery::sdk;

constexpr const char* topology = R"(
model: llama-3.1-8b
machine: h100-sxm
traffic: {requests: 2000, rate: 80, input_tokens: 1000, output_tokens: 200}
slo: {ttft: 200ms, tpot: 20ms}
)";

int main() {
  sdk::JobOptions options;
  options.on_warning = [](const sdk::Problem& warning) { std::cerr << describe(warning) << '\n'; };
  try {
    for (int replicas = 1; replicas <= 16; ++replicas) {
      sdk::RunRequest request;
      request.topology.text = topology;
      request.topology.set = {"engines.main.replicas=" + std::to_string(replicas)};
      const sdk::Summary summary = sdk::run(request, options).summary;
      std::cout << replicas << " x H100: P99 TTFT " << summary.ttft.p99_ms.value_or(0) << " ms\n";
      if (summary.slo_met.value_or(false)) {
        std::cout << "That meets the SLO.\n";
        return 0;
      }
    }
  } catch (const sdk::InputError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
  return 1;
}
