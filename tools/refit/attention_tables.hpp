#pragma once

#include "cost/law/attention_laws.hpp"
#include "tools/refit/kernel_tables.hpp"

namespace orrery::refit {

KernelTiming decode_timing(double measured_s, const MixerLayers& layer, bool has_fp8_cache,
                           std::int64_t requests, std::int64_t context_tokens);
KernelTiming prefill_timing(double measured_s, const MixerLayers& layer, bool has_fp8_cache,
                            std::int64_t requests, PrefillChunk chunk);

inline void add_timing(TableBuilder& builder, const std::string& kind, KernelTiming timing) {
  builder.add(Stage::attention, kind, timing.measured_s, std::move(timing.predict_s));
}

}  // namespace orrery::refit
