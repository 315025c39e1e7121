#pragma once

#include "jobs/calibrate/spec_fit.hpp"

namespace orrery {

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
};

/// Fits a few of a machine's coefficients to runs of one deployment, to four digits.
/// `on_step` is called before each machine that it tries, and may throw to end the fit.
Calibration calibrate(
    const MachineSpec& start, std::span<const BenchmarkCase> cases,
    const std::function<void()>& on_step = [] {});

/// An `on_step` for several fits, which is told how many of them are done.
using FitWatch = std::function<void(std::size_t done, std::size_t total)>;

/// Each case as predicted by a calibration that did not see it. Past `max_left_out_fits` cases,
/// several are left out at a time. There must be at least two.
std::vector<Figures> predict_left_out(const MachineSpec& start,
                                      std::span<const BenchmarkCase> cases,
                                      const FitWatch& watch = {});

constexpr std::size_t max_left_out_fits = 10;

}  // namespace orrery
