#include "jobs/calibrate/spec_fit.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

#include "spec/machine/machine_fields.hpp"

namespace orrery {
namespace {

/// The relative error to expect of a good law, by figure. First tokens depend on chance meetings.
constexpr std::array<double, figure::count> expected_errors{0.04, 0.06, 0.06, 0.16, 0.08};
constexpr int benchmark_iterations = 8;

Belief belief_in(const MachineSpec& machine, const FreeField& field) {
  Belief belief{timing_value(machine, field.path), field.spread};
  if (!(belief.prior > 0 && belief.spread > 0)) {
    throw std::invalid_argument(std::string(field.path) + " needs a positive prior and spread");
  }
  for (const MachineField& known : machine_fields()) {
    if (known.key.name == field.path) {
      belief.min = known.key.min;
      belief.max = known.key.max;
    }
  }
  return belief;
}

/// Most fields leave most cases' laws as they were, so a case is simulated once for each law.
class RememberedCase {
 public:
  explicit RememberedCase(const BenchmarkCase& run) : run_(&run) {}

  void add_errors(const MachineSpec& machine, std::vector<double>& errors) {
    const auto [entry, is_new] = by_law_.try_emplace(to_words(law_of(*run_, machine)));
    if (is_new) {
      entry->second = simulate(*run_, machine);
    }
    for (std::size_t index = 0; index < figure::count; ++index) {
      const double measured = run_->measured[index].value_or(0);
      const double predicted = entry->second[index].value_or(0);
      if (measured > 0) {
        errors.push_back(predicted > 0 ? std::log(predicted / measured) / expected_errors[index]
                                       : 0);
      }
    }
  }

 private:
  const BenchmarkCase* run_;
  std::map<StepLawWords, Figures> by_law_;
};

}  // namespace

SpecFit fit_spec(const MachineSpec& start, std::span<const FreeField> free_fields,
                 const SpecErrors& errors_of, int max_iterations) {
  SpecFit fit{start};
  std::vector<Belief> beliefs;
  for (const FreeField& field : free_fields) {
    beliefs.push_back(belief_in(start, field));
  }
  const auto errors_at = [&](std::span<const double> values) {
    for (std::size_t index = 0; index < values.size(); ++index) {
      timing_field(fit.machine, free_fields[index].path) = values[index];
    }
    return errors_of(fit.machine);
  };
  fit.estimates = fit_least_squares(beliefs, errors_at, max_iterations);
  for (std::size_t index = 0; index < free_fields.size(); ++index) {
    timing_field(fit.machine, free_fields[index].path) = fit.estimates[index].value;
  }
  return fit;
}

SpecErrors benchmark_errors(std::span<const BenchmarkCase> cases) {
  std::vector<RememberedCase> remembered(cases.begin(), cases.end());
  return [remembered](const MachineSpec& machine) mutable {
    std::vector<double> errors;
    for (RememberedCase& run : remembered) {
      run.add_errors(machine, errors);
    }
    return errors;
  };
}

SpecFit fit_to_benchmarks(const MachineSpec& start, std::span<const FreeField> free_fields,
                          std::span<const BenchmarkCase> cases) {
  return fit_spec(start, free_fields, benchmark_errors(cases), benchmark_iterations);
}

}  // namespace orrery
