#include "spec/stack/stack.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "cost/law/deployment_law.hpp"
#include "lp/engine/front_end.hpp"
#include "spec/machine/timing_fields.hpp"
#include "tests/support/registry.hpp"
#include "tests/support/shipped_pool.hpp"

namespace orrery::test {
namespace {

TEST_CASE("an engine's month is that of its release, unless the pool gives one") {
  const auto month_of = [](const std::string& keys) {
    return ShippedPool("qwen3-8b", keys).settings.engine_month;
  };
  // As PyPI dates them.
  CHECK(month_of("{engine_version: 0.10.1}") == "2025-08");
  CHECK(month_of("{engine_version: v0.10.2.post1}") == "2025-09");
  CHECK(month_of("{engine_version: '0.19'}") == "2026-04");
  CHECK(month_of("{engine_version: '0.99'}") == month_of("{engine_version: '0.36'}"));
  CHECK(month_of("{engine_month: 2026-07}") == "2026-07");
  for (const std::string wrong : {"2026-13", "2026", "May 2026", "2026-05-01"}) {
    CHECK_CONTAINS(refusal_of([&] { month_of("{engine_month: " + wrong + "}"); }), "2026-05");
  }
}

TEST_CASE(
    "a stack is the product of its layers, and an engine outside the data is like the nearest") {
  ShippedPool pool("qwen3-8b", "");
  const std::string path = "fitted_law.host.eager_s_per_kernel";
  const auto value_in = [&](const std::string& month) {
    pool.settings.engine_month = month;
    return timing_value(under_stack(pool.machine, pool.settings), path);
  };
  double newest = timing_value(pool.machine, path);
  const Node stacks = shipped_file("stacks");
  for (const Node& layer : stacks.at("layers").children()) {
    const auto is_ours = [](const Node& fact) {
      return std::string(" vllm nvidia hopper h100-sxm ").find(" " + fact.text() + " ") !=
             std::string::npos;
    };
    const Node* ratios = layer.find("ratios");
    if (ratios != nullptr && ratios->find(path) != nullptr &&
        std::ranges::all_of(layer.at("when").children(), is_ours)) {
      newest *= number_at(*ratios, path);
    }
  }
  CHECK(newest != timing_value(pool.machine, path));
  CHECK(value_in("2030-01") == doctest::Approx(newest).scale(0));
  CHECK(value_in("2025-10") != value_in("2030-01"));
  CHECK(value_in("2020-01") == value_in("2021-01"));
}

TEST_CASE("a stack leaves a calibration's figures, and a spec that is not bare, as they are") {
  DirectRegistry registry;
  const EngineSettings settings = ShippedPool("qwen3-8b", "").settings;
  const auto machine_with = [&](const std::string& overridden, const std::string& keys) {
    const Node parts = parse_document(
        "[h100-sxm, {schema_version: 1, name: h100-sxm, provenance: "
        "{method: fitted, overrides: [" +
            overridden + "]}, " + keys + "}]",
        "t.yaml");
    return read_machine_spec(registry.load(SpecKind::machine, parts).document);
  };
  const MachineSpec calibrated = machine_with("host", "host: {front_end_s_per_token: 3.5e-6}");
  const MachineSpec driven = under_stack(calibrated, settings);
  CHECK(driven.host.front_end_s_per_token == 3.5e-6);
  CHECK(driven.fitted_law != calibrated.fitted_law);
  CHECK(under_stack(driven, settings).fitted_law == driven.fitted_law);

  const MachineSpec whole = machine_with("fitted_law", "fitted_law: {bare: false}");
  CHECK(under_stack(whole, settings).fitted_law == whole.fitted_law);
}

TEST_CASE("the host's times follow streaming, graphs, drafts and ranks") {
  ShippedPool pool("qwen3-30b-a3b", "");
  pool.machine.host = {.step_s = 1e-3, .step_s_per_request = 2e-6};
  const LawCoefficients host{.gap_s = 1e-4,
                             .gap_s_per_draft = 2e-4,
                             .gap_s_among_ranks = 5e-4,
                             .stream_s_per_chunk = 8e-6,
                             .eager_s_per_expert_layer = 1e-3};
  const auto host_of = [&](const std::string& keys, std::int64_t decodes = 100) {
    pool.resolve(keys);
    return deployment_law(pool.machine, host, pool.model, pool.settings).decode_law({decodes});
  };
  const auto near_s = [](double seconds) { return doctest::Approx(seconds).scale(0); };
  CHECK(host_of("").overlapped_host_s == near_s(1e-3 + 100 * (2e-6 + 8e-6)));
  CHECK(host_of("{stream_interval: 4}").overlapped_host_s == near_s(1e-3 + 100 * (2e-6 + 2e-6)));
  // The model has 48 layers of experts.
  CHECK(host_of("{enforce_eager: true}").overlapped_host_s == near_s(2e-3 + 48e-3));
  CHECK(host_of("{max_cudagraph_capture_size: 64}").overlapped_host_s == near_s(2e-3 + 48e-3));
  CHECK(host_of("{max_cudagraph_capture_size: 64}", 50).overlapped_host_s == near_s(1.5e-3));
  CHECK(host_of("").exposed_host_s == near_s(1e-4));
  CHECK(host_of("{data_parallel_size: 2}").exposed_host_s == near_s(6e-4));
  CHECK(
      host_of("{speculative: {num_speculative_tokens: 3, acceptance_length: 2}}").exposed_host_s ==
      near_s(7e-4));
}

TEST_CASE("a request's delay does not hold the front end") {
  FrontEnd front_end(1);
  for (int request = 0; request < 2; ++request) {
    front_end.submit({}, Time(), Time::from_ns(10), Time::from_ns(100));
  }
  CHECK(front_end.queue().front().queued_at == Time::from_ns(110));
  CHECK(front_end.queue().back().queued_at == Time::from_ns(120));
}

}  // namespace
}  // namespace orrery::test
