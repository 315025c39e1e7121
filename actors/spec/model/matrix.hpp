#pragma once

#include <cstdint>

namespace orrery {

/// How weights are stored. `unquantized` is the type of the activations; `fp4` is MXFP4 or NVFP4.
enum class WeightFormat { unquantized, fp8, int8, fp4, int4 };

/// One GPU's part of a weight matrix. A token costs 2 x inputs x outputs flops.
struct Matrix {
  std::int64_t inputs = 0;
  std::int64_t outputs = 0;
  WeightFormat format = WeightFormat::unquantized;
  /// With the weight's share of the scales.
  double bits_per_weight = 0;
  /// Whether inputs are cast to `format` and multiplied in it, on a GPU that can. If not, the
  /// weights are widened and the arithmetic is in the type of the activations.
  bool quantized_arithmetic = false;
  /// Whether FP8 weights have a scale for each block or group, which takes kernels of its own.
  bool has_block_scales = false;

  bool is_quantized() const { return format != WeightFormat::unquantized; }
  std::int64_t weights() const { return inputs * outputs; }
  std::int64_t bytes() const {
    return static_cast<std::int64_t>(static_cast<double>(weights()) * bits_per_weight / 8);
  }

  bool operator==(const Matrix&) const = default;
};

inline Matrix unquantized_matrix(std::int64_t inputs, std::int64_t outputs,
                                 std::int64_t element_bytes) {
  return {inputs, outputs, WeightFormat::unquantized, 8 * static_cast<double>(element_bytes)};
}

}  // namespace orrery
