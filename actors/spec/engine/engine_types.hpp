#pragma once

#include "spec/engine/engine_settings.hpp"

namespace orrery {

/// What a pool's `quantization` may be: the formats, then vLLM's names for its methods.
constexpr std::string_view quantization_names =
    "fp8 int8 fp4 mxfp4 nvfp4 int4 fbgemm_fp8 ptpc_fp8 modelopt_fp8 modelopt_fp4 awq awq_marlin "
    "gptq gptq_marlin compressed-tensors modelopt quark moe_wna16";

/// Replaces `auto`, methods and other spellings with the types that they stand for.
void resolve_types(EngineSettings& settings, const Fields& pool, const MachineSpec& machine,
                   const ModelShape& model);

/// Engines can quantise to FP8 as they load. Any other format is the checkpoint's own.
inline bool quantizes_on_load(const EngineSettings& settings, const ModelShape& model) {
  return settings.quantization == "fp8" && model.quantization.empty();
}

}  // namespace orrery
