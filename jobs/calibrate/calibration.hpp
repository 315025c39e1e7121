#pragma once

#include <array>

#include "jobs/calibrate/spec_fit.hpp"
#include "spec/engine/engine_settings.hpp"

namespace orrery {

/// The figures that a calibration fits, as in summary.json.
constexpr std::array<std::string_view, 5> fitted_figures{
    "mean_tpot_ms", "output_throughput", "mean_ttft_ms", "median_ttft_ms", "median_itl_ms"};

/// The relative error to expect of a good law, by figure. First tokens depend on chance meetings.
constexpr std::array<double, fitted_figures.size()> expected_errors{0.04, 0.06, 0.06, 0.16, 0.08};

/// A figure that a run lacks is empty.
using Figures = std::array<std::optional<double>, fitted_figures.size()>;

/// Runs of one deployment, and the machine to fit to them.
struct FitProblem {
  /// As the deployment's engine drives it.
  MachineSpec start;
  ModelShape model;
  std::vector<EngineSettings> pools;
  std::vector<Figures> measured;
  /// The figures of a run on another machine. It may throw to end the fit.
  std::function<Figures(std::size_t run, const MachineSpec& machine)> simulate;
};

/// A timing field that bears on the deployment.
struct Coefficient {
  std::string_view path;
  double before = 0;
  /// Absent if the runs cannot pin it down, and it is left as it was.
  std::optional<Estimate> fitted;
};

struct Calibration {
  MachineSpec machine;
  std::vector<Coefficient> coefficients;
  /// Each run as predicted by a fit to the others. Empty if there is only one.
  std::vector<Figures> left_out;
};

/// Is told how many of the fits are done.
using FitWatch = std::function<void(std::size_t done, std::size_t total)>;

/// Fits a few of the machine's coefficients, to four digits.
Calibration calibrate(const FitProblem& problem, const FitWatch& watch);

/// The fields that a calibration may move.
std::span<const FreeField> calibrated_fields();

}  // namespace orrery
