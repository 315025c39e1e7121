#pragma once

#include "cost/law/step_law.hpp"
#include "spec/machine/law_fields.hpp"
#include "spec/machine/machine_spec.hpp"
#include "spec/model/gpu_shard.hpp"

namespace orrery {

/// The time of each kind of kernel on one GPU, for one layer. Kernel tables are fitted with these,
/// and a step law is their sum. Activations take two bytes.
class KernelLaws {
 public:
  /// Both must outlive it.
  KernelLaws(const MachineSpec& machine, const LawCoefficients& law);

  /// Whether the matrix's input is quantised before it is multiplied.
  bool casts_input(const Matrix& matrix) const;
  Roofline product(const Matrix& matrix) const;
  /// By token. Zero for a matrix whose input is not quantised.
  Line cast(const Matrix& matrix) const;
  /// A kernel that moves this many bytes for each token.
  Line elementwise(double bytes_per_token) const;

  static constexpr double activation_bytes = 2;

  const MachineSpec& machine() const { return machine_; }
  const LawCoefficients& coefficients() const { return law_; }
  /// For weights and the KV cache, which are too large for any cache and so cannot beat the peak.
  double read_bytes_per_s(double ratio) const;
  /// `ratio` times the rate of a product with this matrix, but no more than the peak.
  double flops_per_s(const Matrix& matrix, double ratio = 1) const;

 private:
  const MachineSpec& machine_;
  const LawCoefficients& law_;
  double launch_s_;
  double bytes_per_s_;
};

}  // namespace orrery
