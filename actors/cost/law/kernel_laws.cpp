#include "cost/law/kernel_laws.hpp"

namespace orrery {
namespace {

double as_real(std::int64_t count) {
  return static_cast<double>(count);
}

}  // namespace

KernelLaws::KernelLaws(const MachineSpec& machine, const LawCoefficients& law)
    : machine_(machine),
      law_(law),
      launch_s_(machine.device.kernel_launch_s),
      bytes_per_s_(machine.device.memory.bandwidth_bytes_per_s * machine.device.memory.derate) {}

bool KernelLaws::casts_input(const Matrix& matrix) const {
  const MachineSpec::Compute& compute = machine_.device.compute;
  return matrix.quantized_arithmetic &&
         (matrix.format == WeightFormat::int8 ||
          (matrix.format == WeightFormat::fp8 && compute.fp8_flops) ||
          (matrix.format == WeightFormat::fp4 && compute.fp4_flops));
}

double KernelLaws::read_bytes_per_s(double ratio) const {
  return std::min(bytes_per_s_ * ratio, machine_.device.memory.bandwidth_bytes_per_s);
}

double KernelLaws::flops_per_s(const Matrix& matrix, double ratio) const {
  const MachineSpec::Compute& compute = machine_.device.compute;
  double peak = compute.bf16_flops;
  if (casts_input(matrix)) {
    const bool is_fp4 = matrix.format == WeightFormat::fp4;
    // INT8 runs as fast as FP8, or at twice the rate of BF16 on a GPU from before FP8.
    peak = is_fp4 ? compute.fp4_flops.value_or(0) : compute.fp8_flops.value_or(2 * peak);
    ratio *= law_.product_fp8_compute_ratio * (is_fp4 ? law_.product_fp4_compute_ratio
                                               : matrix.has_block_scales
                                                   ? law_.product_block_compute_ratio
                                                   : 1);
  }
  return peak * std::min(1.0, compute.derate * ratio);
}

Roofline KernelLaws::product(const Matrix& matrix) const {
  const double weights = as_real(matrix.inputs) * as_real(matrix.outputs);
  const double ratio =
      matrix.format == WeightFormat::unquantized ? 1 : law_.product_quantized_memory_ratio;
  const double row_bytes = (as_real(matrix.inputs) + as_real(matrix.outputs)) * activation_bytes;
  return {.floor_s = launch_s_ + law_.product_floor_s,
          .weights_s = weights * matrix.bits_per_weight / 8 / read_bytes_per_s(ratio),
          .memory_s_per_row = row_bytes / bytes_per_s_,
          // Whatever was fitted, a narrower format is never slower than BF16.
          .compute_s_per_row = 2 * weights / std::max(flops_per_s(matrix), flops_per_s({})),
          .serial_share = law_.product_serial_share};
}

Line KernelLaws::cast(const Matrix& matrix) const {
  if (!casts_input(matrix)) {
    return {};
  }
  return {launch_s_, as_real(matrix.inputs) * (activation_bytes + 1) /
                         (bytes_per_s_ * law_.cast_memory_ratio)};
}

Line KernelLaws::elementwise(double bytes_per_token) const {
  return {launch_s_ + law_.elementwise_floor_s,
          bytes_per_token / (bytes_per_s_ * law_.elementwise_memory_ratio)};
}

}  // namespace orrery
