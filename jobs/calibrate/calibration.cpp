#include "jobs/calibrate/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "spec/machine/machine_fields.hpp"

namespace orrery {
namespace {

/// What differs between two installations of one GPU, and by about how much.
constexpr auto calibrated_fields = std::to_array<FreeField>({
    {"device.memory.derate", 0.25},
    {"device.compute.derate", 0.3},
    {"fitted_law.attention.memory_ratio", 0.3},
    {"fitted_law.attention.compute_ratio", 0.25},
    {"fitted_law.latent_attention.memory_ratio", 0.4},
    {"fitted_law.experts.memory_ratio", 0.25},
    {"interconnect.intra_node.link_latency_s", 0.6},
    {"interconnect.intra_node.derate", 0.4},
    {"host.step_s", 1},
    {"host.front_end_s_per_request", 1.2},
    {"host.front_end_s_per_token", 1},
    {"fitted_law.host.gap_s", 1.2},
    {"fitted_law.host.gap_s_per_request", 1},
    {"fitted_law.host.eager_s_per_kernel", 0.5},
});

/// A field is pinned down if the runs leave at most this share of the doubt about it.
constexpr double pinned_share = 0.7;
constexpr double probe_step = -0.1;
constexpr int calibration_iterations = 12;

MachineSpec probed(MachineSpec machine, std::string_view path) {
  timing_field(machine, path) *= std::exp(probe_step);
  return machine;
}

/// Those that the spec gives, and that the deployment's steps depend on.
std::vector<FreeField> fields_bearing_on(const MachineSpec& machine, const BenchmarkCase& run) {
  std::vector<FreeField> fields;
  for (const FreeField& field : calibrated_fields) {
    if ((machine.fitted_law || !field.path.starts_with(law_section)) &&
        to_words(law_of(run, probed(machine, field.path))) != to_words(law_of(run, machine))) {
      fields.push_back(field);
    }
  }
  return fields;
}

/// Drops the worst-known field until all are pinned down. One at a time, because two that the
/// runs cannot tell apart are both in doubt, but either is known once the other is held.
std::vector<FreeField> pinned_down(std::vector<FreeField> fields, const MachineSpec& best,
                                   const SpecErrors& errors_of) {
  const std::vector<double> errors = errors_of(best);
  std::vector<std::vector<double>> probes;
  probes.reserve(fields.size());
  for (const FreeField& field : fields) {
    probes.push_back(errors_of(probed(best, field.path)));
  }
  const auto errors_nearby = [&](std::span<const double> factors) {
    std::vector<double> nearby = errors;
    for (std::size_t index = 0; index < factors.size(); ++index) {
      const double steps = std::log(factors[index]) / probe_step;
      for (std::size_t row = 0; row < nearby.size(); ++row) {
        nearby[row] += steps * (probes[index][row] - errors[row]);
      }
    }
    return nearby;
  };
  while (!fields.empty()) {
    std::vector<Belief> beliefs;
    beliefs.reserve(fields.size());
    for (const FreeField& field : fields) {
      beliefs.push_back({1, field.spread, 1e-9, 1e9});
    }
    std::vector<double> doubts;
    for (const Estimate& estimate : fit_least_squares(beliefs, errors_nearby, 1)) {
      doubts.push_back(estimate.spread / fields[doubts.size()].spread);
    }
    const auto worst = std::ranges::max_element(doubts) - doubts.begin();
    if (doubts[worst] <= pinned_share) {
      break;
    }
    fields.erase(fields.begin() + worst);
    probes.erase(probes.begin() + worst);
  }
  return fields;
}

}  // namespace

Calibration calibrate(const MachineSpec& start, std::span<const BenchmarkCase> cases,
                      const std::function<void()>& on_step) {
  const SpecErrors errors_in_cases = benchmark_errors(cases);
  const SpecErrors errors_of = [&](const MachineSpec& machine) {
    on_step();
    return errors_in_cases(machine);
  };
  const std::vector<FreeField> fields = fields_bearing_on(start, cases.front());
  const MachineSpec best = fit_spec(start, fields, errors_of, calibration_iterations).machine;
  const std::vector<FreeField> pinned = pinned_down(fields, best, errors_of);
  const SpecFit fit = fit_spec(start, pinned, errors_of, calibration_iterations);
  Calibration calibration{start};
  for (const FreeField& field : fields) {
    Coefficient coefficient{field.path, timing_value(start, field.path)};
    const auto found = std::ranges::find(pinned, field.path, &FreeField::path);
    if (found != pinned.end()) {
      Estimate estimate = fit.estimates[found - pinned.begin()];
      estimate.value = as_number(fmt::format("{:.4g}", estimate.value)).value();
      timing_field(calibration.machine, field.path) = estimate.value;
      coefficient.fitted = estimate;
    }
    calibration.coefficients.push_back(coefficient);
  }
  return calibration;
}

std::vector<Figures> predict_left_out(const MachineSpec& start,
                                      std::span<const BenchmarkCase> cases, const FitWatch& watch) {
  const std::size_t fits = std::min(cases.size(), max_left_out_fits);
  std::vector<Figures> predictions(cases.size());
  for (std::size_t fit = 0; fit < fits; ++fit) {
    std::vector<BenchmarkCase> seen;
    for (std::size_t index = 0; index < cases.size(); ++index) {
      if (index % fits != fit) {
        seen.push_back(cases[index]);
      }
    }
    const auto on_step = [&] {
      if (watch) {
        watch(fit, fits);
      }
    };
    const MachineSpec machine = calibrate(start, seen, on_step).machine;
    for (std::size_t index = fit; index < cases.size(); index += fits) {
      predictions[index] = simulate(cases[index], machine);
    }
  }
  return predictions;
}

}  // namespace orrery
