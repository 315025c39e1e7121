#include "jobs/calibrate/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cost/law/deployment_law.hpp"
#include "spec/machine/machine_fields.hpp"

namespace orrery {
namespace {

/// A field is pinned down if the runs leave at most this share of the doubt about it.
constexpr double pinned_share = 0.7;
constexpr double probe_step = -0.1;
constexpr int calibration_iterations = 12;
/// Past this many runs, several are left out at a time.
constexpr std::size_t max_left_out_fits = 10;

MachineSpec probed(MachineSpec machine, std::string_view path) {
  timing_field(machine, path) *= std::exp(probe_step);
  return machine;
}

/// Those that the spec gives, and that the deployment's steps or its transfers of KV depend on.
std::vector<FreeField> fields_bearing_on(const FitProblem& problem) {
  const MachineSpec& start = problem.start;
  std::vector<FreeField> fields;
  for (const FreeField& field : calibrated_fields()) {
    const auto bears_on = [&](const EngineSettings& pool) {
      const auto law_on = [&](const MachineSpec& machine) {
        return to_words(deployment_law(machine, machine.fitted_law.value_or(LawCoefficients{}),
                                       problem.model, pool));
      };
      return law_on(probed(start, field.path)) != law_on(start) ||
             (pool.role != PoolRole::both && field.path.ends_with("_node.derate"));
    };
    if ((start.fitted_law || !field.path.starts_with(law_section)) &&
        std::ranges::any_of(problem.pools, bears_on)) {
      fields.push_back(field);
    }
  }
  return fields;
}

/// Of each run in turn, one for each figure; and zero for a figure that it lacks.
std::vector<double> simulated_errors(const FitProblem& problem, const MachineSpec& machine) {
  std::vector<double> errors;
  for (std::size_t run = 0; run < problem.measured.size(); ++run) {
    const Figures figures = problem.simulate(run, machine);
    for (std::size_t index = 0; index < figures.size(); ++index) {
      const double measured = problem.measured[run][index].value_or(0);
      const double predicted = figures[index].value_or(0);
      errors.push_back(measured > 0 && predicted > 0
                           ? std::log(predicted / measured) / expected_errors[index]
                           : 0);
    }
  }
  return errors;
}

/// The errors of machines near `centre`, from their slopes there. It simulates nothing further.
SpecErrors errors_near(const MachineSpec& centre, const std::vector<FreeField>& fields,
                       const SpecErrors& errors_of) {
  std::vector<std::vector<double>> probes;
  std::vector<double> values;
  for (const FreeField& field : fields) {
    probes.push_back(errors_of(probed(centre, field.path)));
    values.push_back(timing_value(centre, field.path));
  }
  return [=, errors = errors_of(centre)](MachineSpec machine) {
    std::vector<double> nearby = errors;
    for (std::size_t index = 0; index < fields.size(); ++index) {
      const double steps =
          std::log(timing_field(machine, fields[index].path) / values[index]) / probe_step;
      for (std::size_t row = 0; row < nearby.size(); ++row) {
        nearby[row] += steps * (probes[index][row] - errors[row]);
      }
    }
    return nearby;
  };
}

/// Drops the worst-known field until all are pinned down. One at a time, because two that the
/// runs cannot tell apart are both in doubt, but either is known once the other is held.
std::vector<FreeField> pinned_down(std::vector<FreeField> fields, const MachineSpec& best,
                                   const SpecErrors& errors_of) {
  while (!fields.empty()) {
    std::vector<double> doubts;
    for (const Estimate& estimate : fit_spec(best, fields, errors_of, 1).estimates) {
      doubts.push_back(estimate.spread / fields[doubts.size()].spread);
    }
    const auto worst = std::ranges::max_element(doubts);
    if (*worst <= pinned_share) {
      break;
    }
    fields.erase(fields.begin() + (worst - doubts.begin()));
  }
  return fields;
}

/// Each fit works on `nearby`, less the runs that it leaves out. Those are then simulated.
std::vector<Figures> predict_left_out(const FitProblem& problem,
                                      const std::vector<FreeField>& fields,
                                      const SpecErrors& nearby, const FitWatch& watch) {
  const std::size_t fits = std::min(problem.measured.size(), max_left_out_fits);
  std::vector<Figures> predictions(problem.measured.size());
  for (std::size_t fit = 0; fit < fits; ++fit) {
    const SpecErrors of_others = [&](const MachineSpec& machine) {
      std::vector<double> errors = nearby(machine);
      for (std::size_t row = 0; row < errors.size(); ++row) {
        errors[row] = row / fitted_figures.size() % fits == fit ? 0 : errors[row];
      }
      return errors;
    };
    const auto fit_of = [&](const std::vector<FreeField>& free) {
      return fit_spec(problem.start, free, of_others, calibration_iterations).machine;
    };
    watch(1 + fit, 1 + fits);
    const MachineSpec machine = fit_of(pinned_down(fields, fit_of(fields), of_others));
    for (std::size_t run = fit; run < predictions.size(); run += fits) {
      predictions[run] = problem.simulate(run, machine);
    }
  }
  return predictions;
}

}  // namespace

std::span<const FreeField> calibrated_fields() {
  // What differs between two installations of one GPU, and by about how much.
  static constexpr auto fields = std::to_array<FreeField>({
      {"device.memory.derate", 0.25},
      {"device.compute.derate", 0.3},
      {"fitted_law.attention.memory_ratio", 0.3},
      {"fitted_law.attention.compute_ratio", 0.25},
      {"fitted_law.latent_attention.memory_ratio", 0.4},
      {"fitted_law.experts.memory_ratio", 0.25},
      {"interconnect.intra_node.link_latency_s", 0.6},
      {"interconnect.intra_node.derate", 0.4},
      {"interconnect.inter_node.derate", 0.6},
      {"host.step_s", 1},
      {"host.front_end_s_per_request", 1.2},
      {"host.front_end_s_per_token", 1},
      {"fitted_law.host.gap_s", 1.2},
      {"fitted_law.host.gap_s_per_request", 1},
      {"fitted_law.host.eager_s_per_kernel", 0.5},
  });
  return fields;
}

Calibration calibrate(const FitProblem& problem, const FitWatch& watch) {
  const std::size_t runs = problem.measured.size();
  const std::size_t fits = 1 + (runs > 1 ? std::min(runs, max_left_out_fits) : 0);
  const SpecErrors errors_of = [&](const MachineSpec& machine) {
    watch(0, fits);
    return simulated_errors(problem, machine);
  };
  const std::vector<FreeField> fields = fields_bearing_on(problem);
  const MachineSpec best =
      fit_spec(problem.start, fields, errors_of, calibration_iterations).machine;
  const SpecErrors nearby = errors_near(best, fields, errors_of);
  const std::vector<FreeField> pinned = pinned_down(fields, best, nearby);
  const SpecFit fit = fit_spec(problem.start, pinned, errors_of, calibration_iterations);
  Calibration calibration{problem.start};
  for (const FreeField& field : fields) {
    Coefficient coefficient{field.path, timing_value(problem.start, field.path)};
    const auto found = std::ranges::find(pinned, field.path, &FreeField::path);
    if (found != pinned.end()) {
      Estimate estimate = fit.estimates[found - pinned.begin()];
      estimate.value = as_number(fmt::format("{:.4g}", estimate.value)).value();
      timing_field(calibration.machine, field.path) = estimate.value;
      coefficient.fitted = estimate;
    }
    calibration.coefficients.push_back(coefficient);
  }
  if (runs > 1) {
    calibration.left_out = predict_left_out(problem, fields, nearby, watch);
  }
  watch(fits, fits);
  return calibration;
}

}  // namespace orrery
