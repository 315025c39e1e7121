// The orrery command, with one more router policy, scheduling policy and cost source.
//
//   c++ -std=c++20 my_orrery.cpp $(pkg-config --cflags --libs orrery) -o my-orrery
//   ./my-orrery run topology.yaml --policy overflow --cost-source straight-line

#include <orrery/main.hpp>

#include <algorithm>

namespace sdk = orrery::sdk;

/// Fills each replica with 8 requests before it turns to the next. The last to join takes the rest.
class Overflow : public sdk::RouterPolicy {
 public:
  std::size_t pick(const sdk::Request& /*request*/, const sdk::RouterView& view) override {
    std::size_t index = 0;
    while (index + 1 < view.replicas.size() && view.replicas[index].outstanding >= 8) {
      ++index;
    }
    return index;
  }
};

/// Admits the request that has the least output left, and preempts the one that has the most.
class ShortestFirst : public sdk::SchedulingPolicy {
 public:
  double sort_key(const sdk::EngineRequest& request, const sdk::EngineView& /*engine*/) override {
    return tokens_left(request);
  }
  std::optional<std::size_t> victim(std::span<const sdk::EngineRequest> running,
                                    const sdk::EngineView& /*engine*/) override {
    return std::ranges::max_element(running, {}, tokens_left) - running.begin();
  }

 private:
  static double tokens_left(const sdk::EngineRequest& request) {
    return static_cast<double>(request.output_tokens - request.generated_tokens);
  }
};

/// A made-up line for decode steps: 1 ms on the host, 4 ms of weights, and 1 µs a context token.
sdk::Answer straight_line(const sdk::Deployment& deployment, const sdk::Batch& batch) {
  if (deployment.tensor_parallel_size != 1) {
    return sdk::Decline{"the line is for one GPU"};
  }
  if (!batch.prefills.empty()) {
    return sdk::Decline{"the line is for decode steps"};
  }
  const double attention_s = 1e-6 * static_cast<double>(batch.decode_context_tokens);
  return sdk::Price{{{"host", 1e-3, sdk::Species::analytical, "a constant"},
                     {"mlp", 4e-3, sdk::Species::analytical, "a constant"},
                     {"attention.decode", attention_s, sdk::Species::analytical, "by context"}}};
}

int main(int argc, char** argv) {
  sdk::Extensions extensions;
  extensions.router_policies["overflow"] = [] { return std::make_unique<Overflow>(); };
  extensions.scheduling_policies["shortest-first"] = [] {
    return std::make_unique<ShortestFirst>();
  };
  extensions.cost_sources["straight-line"] = straight_line;
  return sdk::main(argc, argv, extensions);
}
