#include "spec/model/usual_formats.hpp"

#include <algorithm>
#include <array>

namespace orrery {
namespace {

/// Each member is a list of words, with a space after each.
struct Custom {
  std::string_view model_types;
  std::string_view formats;
  /// Parts, and single matrices.
  std::string_view wide;
};

constexpr std::string_view four_bits = "nvfp4 mxfp4 int4 ";

/// From the lists of excluded modules in the checkpoints of the models' makers, NVIDIA and AMD.
/// The first that applies decides.
constexpr auto customs = std::to_array<Custom>({
    {"deepseek_v3 deepseek_v32 ", "nvfp4 ",
     "attention.fused_qkv_a_proj attention.q_b_proj attention.kv_b_proj attention.indexer_wq_b "},
    {"kimi_k2 ", "int4 ", "attention shared_experts dense_mlp "},
    {"kimi_linear ", four_bits, "attention linear_attention shared_experts dense_mlp "},
    {"deepseek_v4 deepseek_ref gemma4_text qwen3_5_moe_text qwen3_next ", four_bits,
     "attention linear_attention shared_experts "},
    {"gpt_oss llama4_text minimax_m2 minimax_m3 minimax_m3_text minimax_m3_vl nemotron_h ",
     "nvfp4 mxfp4 ", "attention "},
});

/// Their makers publish FP8 weights with a scale for each block, which takes other kernels.
constexpr std::string_view fp8_in_blocks =
    "deepseek_ref deepseek_v3 deepseek_v32 deepseek_v4 glm_moe_dsa kimi_k2 minimax_m2 "
    "qwen3_5_moe_text qwen3_5_text qwen3_next qwen3_vl_moe_text qwen3_vl_text step3p5 step3p7 ";

bool has_word(std::string_view list, std::string_view word) {
  for (std::size_t end = 0; (end = list.find(' ')) != std::string_view::npos;
       list.remove_prefix(end + 1)) {
    if (list.substr(0, end) == word) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool usually_stays_wide(const ModelShape& model, std::string_view quantization,
                        std::string_view matrix) {
  if (!has_word(four_bits, quantization)) {
    return false;
  }
  const std::string_view part = matrix.substr(0, matrix.find('.'));
  if (part == "mtp") {
    // Calibration never runs these layers. A checkpoint that was trained in 4 bits has them so.
    return !has_word(four_bits, model.quantization) || model.has_unquantized_mtp;
  }
  const auto* custom = std::ranges::find_if(customs, [&](const Custom& each) {
    return has_word(each.model_types, model.model_type) && has_word(each.formats, quantization);
  });
  if (custom != customs.end()) {
    return has_word(custom->wide, part) || has_word(custom->wide, matrix);
  }
  return part == "attention" && quantization != "int4" &&
         model.layers_of_kind("latent_attention") > 0;
}

MatrixFormat usual_format(const ModelShape& model, const std::string& quantization) {
  const bool has_blocks = quantization == "fp8" && has_word(fp8_in_blocks, model.model_type);
  return {quantization, false, has_blocks ? Scales{32, 128, 128} : Scales()};
}

}  // namespace orrery
