#pragma once

#include "cost/law/kernel_laws.hpp"

namespace orrery {

/// The work of adapters of `max_lora_rank` on every linear layer. See docs/lora.md.
LoraLaw lora_law(const KernelLaws& kernels, const ModelShape& model,
                 const EngineSettings& settings);

}  // namespace orrery
