#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/fields.hpp"

namespace orrery {

/// The most tokens in a context or a step.
constexpr double max_context_limit = 0x1p27;
constexpr std::int64_t max_layers = 1024;

/// The sizes of a decoder-only transformer. `gpu_shard.hpp` divides it among GPUs.
/// A part that the model lacks is all zeros.
struct ModelShape {
  /// Layers that attend to the last `tokens` only. Their heads may differ from the others'.
  struct WindowAttention {
    std::int64_t layers = 0;
    std::int64_t tokens = 0;
    std::int64_t kv_heads = 0;
    std::int64_t head_dim = 0;
    /// Whether a token attends only within its own chunk of `tokens`, as in Llama 4.
    bool chunked = false;
  };
  /// Gated delta-rule layers, which keep a state of fixed size in place of keys and values.
  struct LinearAttention {
    std::int64_t layers = 0;
    std::int64_t key_heads = 0;
    std::int64_t value_heads = 0;
    std::int64_t key_dim = 0;
    std::int64_t value_dim = 0;
    std::int64_t conv_kernel = 0;
    /// Whether the state is kept in 32 bits, whatever the type of the activations.
    bool float32_state = false;
  };
  /// Multi-head latent attention (MLA). A query head is `head_dim` + `rope_dim` wide.
  struct LatentAttention {
    /// Zero if queries are projected in one step.
    std::int64_t query_rank = 0;
    std::int64_t kv_rank = 0;
    std::int64_t rope_dim = 0;
    std::int64_t value_dim = 0;
  };
  /// Layers whose MLP is a mixture of experts. The other layers have the dense MLP.
  struct Experts {
    std::int64_t layers = 0;
    std::int64_t count = 0;
    /// How many of them a token is routed to.
    std::int64_t active = 0;
    std::int64_t intermediate_size = 0;
    /// The summed width of the experts that every token passes through.
    std::int64_t shared_intermediate_size = 0;
  };
  /// Parts of the layers that a quantised checkpoint leaves in `dtype`.
  struct Unquantized {
    bool attention = false;
    bool linear_attention = false;
    bool dense_mlp = false;
    bool shared_experts = false;
    bool experts = false;
  };
  /// Quantised weights share a scale in each tile of `inputs` x `outputs`.
  struct Scales {
    /// Of a scale and its zero point. Zero if the shape does not say, and the format decides.
    std::int64_t bits = 0;
    /// Zero for a whole row.
    std::int64_t inputs = 0;
    std::int64_t outputs = 1;

    bool operator==(const Scales&) const = default;
  };

  std::string name;
  /// Hugging Face's name for the architecture, or else empty.
  std::string model_type;
  std::int64_t layers = 0;
  std::int64_t hidden_size = 0;
  std::int64_t attention_heads = 0;
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;
  /// The width of the dense MLP. Zero if every layer has experts.
  std::int64_t intermediate_size = 0;
  /// A gated MLP has gate, up and down matrices; a plain one has no gate.
  bool gated_mlp = true;
  std::int64_t vocab_size = 0;
  /// Whether the output head is the embedding matrix.
  bool tied_embeddings = false;
  std::int64_t max_context_tokens = 0;
  /// The checkpoint's type: bfloat16, float16 or float32.
  std::string dtype;
  /// The format of the checkpoint's layers: fp8, int8, mxfp4, nvfp4 or int4; or else empty.
  std::string quantization;
  /// The tool that wrote them, such as awq or modelopt; or else empty.
  std::string quantization_method;
  Scales scales;
  /// "fp8" if the checkpoint asks for a quantised KV cache, or else empty.
  std::string kv_cache_quantization;
  /// Whether quantised weights are widened to `dtype` for the arithmetic.
  bool weight_only = false;
  Unquantized unquantized;
  /// Whether the query matrix also yields a gate for attention's output.
  bool gated_attention = false;
  WindowAttention window_attention;
  LinearAttention linear_attention;
  LatentAttention latent_attention;
  Experts experts;
  /// Weights of an image encoder. They take memory, and no time for text.
  std::int64_t vision_parameters = 0;
  /// The checkpoint's own layers for drafting, by multi-token prediction.
  std::int64_t mtp_layers = 0;
  /// Whether the checkpoint comes with Python code that an engine may have to run.
  bool remote_code = false;

  std::int64_t full_attention_layers() const {
    return layers - window_attention.layers - linear_attention.layers;
  }
  std::int64_t dense_layers() const { return layers - experts.layers; }
};

/// Reads a shape file. Throws InputError with every problem in it.
ModelShape read_model_shape(const Node& document);

}  // namespace orrery
