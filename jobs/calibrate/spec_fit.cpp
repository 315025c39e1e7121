#include "jobs/calibrate/spec_fit.hpp"

#include <stdexcept>

#include "spec/machine/machine_fields.hpp"

namespace orrery {
namespace {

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

}  // namespace orrery
