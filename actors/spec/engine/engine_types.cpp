#include "spec/engine/engine_types.hpp"

#include "spec/engine/engine_presets.hpp"

namespace orrery {
namespace {

/// Empty if the name says no width, and neither does the checkpoint.
std::string format_named(const std::string& name, const MachineSpec& machine,
                         const ModelShape& model) {
  const std::string& stored = model.quantization;
  if (name == "int8" || name == "int4" || name == "mxfp4" || name == "nvfp4") {
    return name;
  }
  if (name.ends_with("fp8")) {
    return "fp8";
  }
  if (name == "modelopt_fp4") {
    return "nvfp4";
  }
  if (name == "fp4") {
    return stored.ends_with("fp4") ? stored : machine.device.vendor == "amd" ? "mxfp4" : "nvfp4";
  }
  if (name.starts_with("awq") || name.starts_with("gptq")) {
    return stored == "int8" && model.weight_only ? stored : "int4";
  }
  return stored;
}

}  // namespace

void resolve_types(EngineSettings& settings, const Fields& pool, const MachineSpec& machine,
                   const ModelShape& model) {
  if (settings.dtype == "auto") {
    // vLLM serves a float32 checkpoint in 16 bits unless told otherwise.
    settings.dtype = model.dtype == "float32" ? "bfloat16" : model.dtype;
  } else if (settings.dtype == "half") {
    settings.dtype = "float16";
  } else if (settings.dtype == "float") {
    settings.dtype = "float32";
  }
  const std::string named = settings.quantization;
  settings.quantization = format_named(named, machine, model);
  if (settings.quantization.empty() && !named.empty()) {
    pool.refuse("quantization",
                "is " + in_quotes(named) + ", which says no width, and the model is not quantised",
                "Write fp8, int8, nvfp4, mxfp4 or int4, or name the quantised checkpoint's "
                "config.json as the model.");
  }
  std::string& cache = settings.kv_cache_dtype;
  if (cache.starts_with("fp8") || (cache == "auto" && model.kv_cache_quantization == "fp8")) {
    cache = "fp8";
  } else if (cache == "bf16") {
    cache = "bfloat16";
  }
}

}  // namespace orrery
