#include "cost/law/attention_laws.hpp"

namespace orrery {
namespace {

/// The seconds of one kernel's walk over a cache, for each entry that it visits.
struct CacheWalk {
  /// In a decode, for all of a request's queries.
  double decode_s = 0;
  /// The part of that which requests do side by side.
  double parallel_s = 0;
  /// In a prefill, for all of a chunk's queries, and for each of them.
  double chunk_s = 0;
  double pair_s = 0;
};

class MixerPricer {
 public:
  MixerPricer(const KernelLaws& kernels, const MixerLayers& layer, const MixerUse& use)
      : kernels_(kernels),
        device_(kernels.machine().device),
        law_(kernels.coefficients()),
        layer_(layer),
        use_(use),
        heads_(real(layer.heads)),
        queries_(real(use.queries)),
        columns_(real(layer.key_dim + layer.value_dim)),
        latent_columns_(real(layer.latent_key_dim + layer.latent_value_dim)),
        bytes_per_s_(device_.memory.bandwidth_bytes_per_s * device_.memory.derate) {}

  MixerKernels price() {
    const bool is_latent = latent_columns_ > 0;
    const double state_ratio = layer_.retention == Retention::state ? law_.state_floor_ratio : 1;
    add_floor(is_latent ? law_.latent_floor_s : law_.attention_floor_s * state_ratio);
    // The rotary embedding or, in a layer with a state, the convolution.
    out_.elementwise_elements = {2 * real(layer_.heads + layer_.kv_heads) * real(layer_.key_dim)};
    if (layer_.retention == Retention::state) {
      add_state_kernels();
      return out_;
    }
    // The write to the cache reads activations, and writes elements that may be smaller.
    out_.elementwise_elements.push_back(real(layer_.entry_bytes) * (use_.has_fp8_cache ? 1.5 : 1));
    out_.decode.by_request.each_s = real(layer_.kv_heads) * law_.attention_s_per_kv_head;
    if (is_latent) {
      out_.decode.by_request.each_s += heads_ * queries_ * law_.latent_s_per_head;
    }
    const CacheWalk walk = layer_.gathers ? gathered_walk()
                           : is_latent    ? latent_walk()
                                          : grouped_walk();
    if (layer_.entry_tokens > 0) {
      add_walk(walk, layer_.entry_tokens, layer_.window_tokens);
    }
    add_fixed_walk(walk, real(layer_.local_tokens));
    add_prefill_extras(walk);
    if (layer_.entry_tokens > 1) {
      // The compressor saves each token's part, and then sums up the entries that are complete.
      out_.elementwise_elements.insert(out_.elementwise_elements.end(), 2,
                                       8 * real(layer_.latent_key_dim));
    }
    if (layer_.indexer.heads > 0) {
      add_indexer();
    }
    return out_;
  }

 private:
  static double real(std::int64_t count) { return static_cast<double>(count); }

  double read_s(double bytes, double ratio) const {
    return bytes / kernels_.read_bytes_per_s(ratio);
  }

  /// `ratio` is over the rate of a BF16 product.
  double compute_s(double flops, double ratio, bool is_fp8) const {
    const MachineSpec::Compute& compute = device_.compute;
    const double peak =
        is_fp8 ? compute.fp8_flops.value_or(compute.bf16_flops) : compute.bf16_flops;
    return flops / std::min(compute.bf16_flops * compute.derate * ratio, peak);
  }

  void add_floor(double beyond_launch_s) {
    out_.prefill_floor_s += device_.kernel_launch_s + beyond_launch_s;
    out_.decode.by_request.fixed_s = out_.prefill_floor_s;
  }

  double prefill_pair_s(double ratio) const {
    return compute_s(2 * heads_ * (columns_ + law_.attention_softmax_columns),
                     law_.attention_compute_ratio * ratio, use_.has_fp8_cache);
  }

  /// A request's queries share one reading of its context, unless each chose its own tokens.
  CacheWalk grouped_walk() const {
    const bool fp8 = use_.has_fp8_cache;
    const double bytes = real(layer_.entry_bytes);
    const double readings = layer_.indexer.heads > 0 ? queries_ : 1;
    const double ratio = law_.attention_memory_ratio * (fp8 ? law_.attention_fp8_memory_ratio : 1);
    return {.decode_s = std::max(readings * read_s(bytes, ratio),
                                 compute_s(2 * heads_ * queries_ * columns_, 1, fp8)),
            .parallel_s = law_.attention_s_per_context_token,
            .chunk_s = bytes / bytes_per_s_,
            .pair_s = prefill_pair_s(fp8 ? law_.attention_fp8_compute_ratio : 1)};
  }

  /// All heads read the one latent, so with many of them a decode is bound by its arithmetic.
  CacheWalk latent_walk() const {
    const bool fp8 = use_.has_fp8_cache;
    const auto decode_s = [&](bool in_fp8) {
      const double bytes = real(layer_.latent_key_dim) * (in_fp8 ? 1 : 2);
      return overlapped_s(
          read_s(bytes, law_.latent_memory_ratio * (in_fp8 ? law_.latent_fp8_memory_ratio : 1)),
          compute_s(2 * heads_ * queries_ * latent_columns_,
                    law_.latent_compute_ratio * (in_fp8 ? law_.latent_fp8_compute_ratio : 1),
                    in_fp8),
          law_.latent_serial_share);
    };
    return {.decode_s = std::min(decode_s(fp8), decode_s(false)),
            .parallel_s = law_.latent_s_per_context_token,
            .chunk_s = real(layer_.entry_bytes) / bytes_per_s_,
            .pair_s = prefill_pair_s(law_.latent_prefill_ratio *
                                     (fp8 ? std::max(1.0, law_.latent_fp8_prefill_ratio) : 1))};
  }

  /// Each query fetches its own entries, and attends in the latent space. With few heads the
  /// fetching decides, and it costs by the entry more than by the byte. In a prefill, neighbours
  /// choose much the same entries, so these come from the GPU's own cache.
  CacheWalk gathered_walk() const {
    const bool fp8 = use_.has_fp8_cache;
    const double wide_bytes = 2 * real(layer_.latent_key_dim);
    const double arithmetic_s =
        compute_s(2 * heads_ * latent_columns_, law_.sparse_compute_ratio, fp8);
    const double gain = fp8 ? std::max(1.0, law_.sparse_fp8_gain) : 1;
    const double fetch_s =
        std::max(read_s(wide_bytes, law_.sparse_memory_ratio) / gain,
                 real(layer_.entry_bytes) / device_.memory.bandwidth_bytes_per_s);
    return {.decode_s = queries_ * overlapped_s(fetch_s, arithmetic_s, law_.latent_serial_share),
            .chunk_s = real(layer_.entry_bytes) / bytes_per_s_,
            .pair_s = overlapped_s(wide_bytes / (bytes_per_s_ * law_.sparse_prefill_memory_ratio),
                                   arithmetic_s, law_.latent_serial_share)};
  }

  /// A batch caps its contexts by one window only. A shorter one is taken to be full, and a longer
  /// one never to be reached.
  void add_walk(const CacheWalk& walk, std::int64_t entry_tokens, std::int64_t window_tokens) {
    const double entries_per_token = 1 / real(entry_tokens);
    if (window_tokens > 0 && window_tokens < use_.window_tokens) {
      add_fixed_walk(walk, real(window_tokens) * entries_per_token);
      return;
    }
    const bool is_capped = window_tokens > 0 && window_tokens == use_.window_tokens;
    ChunkAttention& prefill = is_capped ? out_.window_prefill : out_.full_prefill;
    prefill.window_tokens = is_capped ? real(window_tokens) : 0;
    prefill.memory_s_per_token += walk.chunk_s * entries_per_token;
    prefill.compute_s_per_pair += walk.pair_s * entries_per_token;
    (is_capped ? out_.decode.s_per_window_token : out_.decode.s_per_context_token) +=
        walk.decode_s * entries_per_token;
    out_.decode.s_per_mean_context_token += is_capped ? 0 : walk.parallel_s * entries_per_token;
  }

  void add_fixed_walk(const CacheWalk& walk, double entries) {
    out_.decode.by_request.each_s += walk.decode_s * entries;
    out_.full_prefill.s_per_new_token += walk.pair_s * entries;
  }

  void add_prefill_extras(const CacheWalk& walk) {
    ChunkAttention& prefill = out_.full_prefill;
    // Queries are read and results written, and each tile of them has a start and an end.
    prefill.s_per_new_token += heads_ * columns_ * KernelLaws::activation_bytes / bytes_per_s_ +
                               (layer_.gathers ? 0 : walk.pair_s * law_.attention_tile_tokens);
    if (!layer_.gathers) {
      // MLA expands its latents to activations first, those of cached tokens too.
      prefill.s_per_cached_token =
          compute_s(2 * real(layer_.latent_value_dim) * heads_ * columns_, 1, false);
    }
  }

  /// One kernel scores every entry, and another picks the best from the scores.
  void add_indexer() {
    const Indexer& indexer = layer_.indexer;
    const double query_columns = real(indexer.heads * indexer.dim);
    const double score_s = compute_s(2 * query_columns, law_.indexer_compute_ratio, indexer.is_fp8);
    const double pick_s = law_.indexer_s_per_score / real(indexer.run_entries);
    const double key_s = read_s(real(indexer.entry_bytes), law_.indexer_memory_ratio);
    add_walk({.decode_s = std::max(key_s, queries_ * score_s) + queries_ * pick_s,
              .parallel_s = law_.attention_s_per_context_token,
              .chunk_s = key_s,
              .pair_s = score_s + pick_s},
             layer_.entry_tokens, 0);
    add_floor(law_.indexer_floor_s);
    add_floor(law_.indexer_floor_s);
    out_.launches += 2;
    // Its queries are rotated and quantised, and its key is normalised and cached.
    out_.elementwise_elements.push_back(2 * query_columns);
    out_.elementwise_elements.push_back(2 * real(indexer.dim));
  }

  void add_state_kernels() {
    // The chunked scan is several kernels, which between them pass over a token this often.
    constexpr double passes = 8;
    const double gated_norm = 3 * heads_ * real(layer_.value_dim);
    const double flops = 6 * heads_ * real(layer_.key_dim) * real(layer_.value_dim);
    out_.elementwise_elements.push_back(gated_norm);
    out_.full_prefill.s_per_new_token =
        compute_s(flops, law_.attention_compute_ratio * law_.state_prefill_ratio, false) +
        read_s(passes * heads_ * columns_ * KernelLaws::activation_bytes,
               law_.elementwise_memory_ratio * law_.state_prefill_ratio);
    // The state is read once, and written after each token, since a draft may be rejected.
    out_.decode.by_request.each_s = read_s((1 + queries_) * real(layer_.state_bytes),
                                           law_.elementwise_memory_ratio * law_.state_memory_ratio);
  }

  const KernelLaws& kernels_;
  const MachineSpec::Device& device_;
  const LawCoefficients& law_;
  const MixerLayers& layer_;
  const MixerUse& use_;
  double heads_;
  double queries_;
  /// Of a head's key and value, and of those in the latent space.
  double columns_;
  double latent_columns_;
  double bytes_per_s_;
  MixerKernels out_;
};

}  // namespace

MixerKernels mixer_kernels(const KernelLaws& kernels, const MixerLayers& layer,
                           const MixerUse& use) {
  return MixerPricer(kernels, layer, use).price();
}

}  // namespace orrery
