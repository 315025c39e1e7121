#include "cost/law/lora_law.hpp"

#include "cost/law/links.hpp"
#include "spec/model/adapter_shard.hpp"

namespace orrery {

LoraLaw lora_law(const KernelLaws& kernels, const ModelShape& model,
                 const EngineSettings& settings) {
  // A machine's spec says nothing of storage. This is a local NVMe drive.
  constexpr double disk_bytes_per_s = 2e9;
  LoraLaw law;
  double tensors = 0;
  for (const AdapterMatrices& pair : adapter_shard(model, settings)) {
    const auto layers = static_cast<double>(pair.layers);
    Roofline both = kernels.product(pair.shrink);
    both.add(kernels.product(pair.expand), 1);
    // The second kernel adds to the layer's output, and so also reads it.
    both.memory_s_per_row += static_cast<double>(pair.expand.outputs) *
                             KernelLaws::activation_bytes / kernels.read_bytes_per_s(1);
    const double uses = layers * pair.uses_per_token;
    law.floor_s += layers * both.floor_s;
    law.memory_s_per_token += uses * both.memory_s_per_row;
    law.compute_s_per_token += uses * both.compute_s_per_row;
    if (pair.experts == 0) {
      law.s_per_adapter += layers * both.weights_s;
    } else {
      law.experts_s_per_adapter += layers * static_cast<double>(pair.experts) * both.weights_s;
      law.experts_s_per_token += uses * both.weights_s;
    }
    tensors += 2 * layers * static_cast<double>(pair.slices);
  }
  // The host copies each tensor by itself.
  law.gpu_load_s = tensors * kernels.coefficients().eager_s_per_kernel +
                   static_cast<double>(adapter_bytes(model, settings)) *
                       link_law(kernels.machine().host_link).each_s;
  const EngineSettings whole{.tensor_parallel_size = 1, .max_lora_rank = settings.max_lora_rank};
  law.disk_load_s = static_cast<double>(adapter_bytes(model, whole)) / disk_bytes_per_s;
  return law;
}

}  // namespace orrery
