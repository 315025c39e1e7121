#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/fields.hpp"
#include "spec/model/matrix.hpp"
#include "spec/model/retention.hpp"

// A mixer is the part of a layer through which a token sees earlier ones: some kind of attention.
// The kinds are in the files `*_mixers.cpp`. Other code knows a mixer only by what this file
// declares.

namespace orrery {

/// Scores every cached entry for each query, so that attention need read only the best.
struct Indexer {
  /// Zero if there is none.
  std::int64_t heads = 0;
  std::int64_t dim = 0;
  /// Of the key that it caches for each entry, for all heads.
  std::int64_t entry_bytes = 0;
  bool is_fp8 = false;
  /// Entries are chosen in runs of this many.
  std::int64_t run_entries = 1;

  bool operator==(const Indexer&) const = default;
};

/// Layers with the same mixer. Sizes are those of one layer on one GPU.
struct MixerLayers {
  std::int64_t layers = 0;
  /// Query heads; for linear attention, value heads.
  std::int64_t heads = 0;
  /// At least one: with fewer KV heads than GPUs, heads are replicated. One for MLA.
  std::int64_t kv_heads = 0;
  /// A pair of tokens costs 2 x heads x (key_dim + value_dim) flops. In a linear layer, a head's
  /// state is key_dim x value_dim, and a token costs about 6 flops for each element of it.
  std::int64_t key_dim = 0;
  std::int64_t value_dim = 0;
  /// MLA only. A decode attends in the latent space: the key is `latent_key_dim` wide and the
  /// value `latent_value_dim`. A prefill expands the latent, and uses `key_dim` and `value_dim`.
  std::int64_t latent_key_dim = 0;
  std::int64_t latent_value_dim = 0;
  Retention retention = Retention::full;
  /// The most tokens of its context to which a token attends: the nearest, or in a layer that keeps
  /// them all, those that an indexer chose. Zero for no limit.
  std::int64_t window_tokens = 0;
  /// What a token passes through, in order, one kernel each. The last is the output projection.
  std::vector<Matrix> projections;
  /// With the indexer's keys. Zero in a layer that reads another layer's cache.
  std::int64_t kv_bytes_per_token = 0;
  /// What a request keeps, whatever its length.
  std::int64_t state_bytes = 0;
  /// Attention reads the cache in entries of this size, each of which stands for so many tokens.
  /// Zero tokens for a layer that sees only its `local_tokens`.
  std::int64_t entry_bytes = 0;
  std::int64_t entry_tokens = 1;
  /// The latest tokens, to which it also attends one by one. They are part of `state_bytes`.
  std::int64_t local_tokens = 0;
  /// Whether each query gathers its own entries, also in a prefill. They are latents.
  bool gathers = false;
  Indexer indexer;

  bool operator==(const MixerLayers&) const = default;
};

/// What a mixer must know to work out one GPU's part of itself.
struct ShardContext {
  std::int64_t hidden_size = 0;
  std::int64_t tensor_parallel_size = 0;
  /// Bytes in one element of an activation, and of a cached key or value.
  std::int64_t element_bytes = 0;
  std::int64_t kv_element_bytes = 0;
  /// The layer's matrix of this name, in the format that it has there.
  std::function<Matrix(std::string_view name, std::int64_t inputs, std::int64_t outputs)> matrix;
};

/// A matrix that may be quantised, as an engine runs it.
struct MatrixName {
  /// vLLM's name for it, which a shape file uses too.
  std::string name;
  /// What a checkpoint usually calls the modules that are joined in it.
  std::vector<std::string> modules;
};

/// The sizes of one mixer, over all GPUs.
struct Mixer {
  virtual ~Mixer() = default;

  /// Whether `width` GPUs can share its heads as vLLM requires.
  virtual bool splits_evenly(std::int64_t width) const {
    return heads % width == 0 && (kv_heads % width == 0 || width % kv_heads == 0);
  }
  virtual std::vector<MatrixName> matrices() const = 0;
  /// One GPU's part. The caller fills in `layers`.
  virtual MixerLayers shard(const ShardContext& context) const = 0;

  /// The key of its `MixerKind`, and that of a more general kind that it is a case of.
  std::string_view kind = "full_attention";
  std::string_view general_kind;
  /// Its key under `unquantized` in a shape file.
  std::string_view part = "attention";
  std::int64_t heads = 0;
  std::int64_t kv_heads = 0;
  std::int64_t head_dim = 0;
  /// The columns of a head that have a rotary embedding.
  std::int64_t rope_dim = 0;
  /// The width of the latent that queries are made from. Zero if they are projected in one step.
  std::int64_t query_rank = 0;
  Retention retention = Retention::full;
  std::int64_t window_tokens = 0;
  /// False in a layer that is only an MLP.
  bool is_present = true;
};

class ShapeSection;

/// What a mixer is read from.
struct MixerSource {
  const ShapeSection& own;
  const ShapeSection& top;
  /// The attention of the layers that no section lists, on which some kinds build.
  std::shared_ptr<const Mixer> plain;
};

/// A section of a shape file that describes a mixer. One with a `layers` key is for those layers.
/// One without takes the place of full attention.
struct MixerKind {
  Key key;
  std::span<const Key> keys;
  std::shared_ptr<Mixer> (*read)(const MixerSource& source);
};

/// Those without `layers` come first.
std::span<const MixerKind> mixer_kinds();

}  // namespace orrery
