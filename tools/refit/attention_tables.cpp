#include "tools/refit/attention_tables.hpp"

#include <fmt/core.h>

#include <map>

#include "tools/refit/data_table.hpp"

namespace orrery::refit {
namespace {

constexpr std::int64_t most_prefill_tokens = 32'768;
constexpr std::int64_t most_decodes = 512;
/// The tokens that DeepSeek-V3.2 and GLM-5 attend to.
constexpr std::int64_t chosen_tokens = 2048;

/// The columns that all tables of attention have.
struct AttentionRow {
  explicit AttentionRow(DataTable& table)
      : requests(table.count("batch_size")),
        context(table.count("isl") + table.count("step")),
        heads(table.count("num_heads")),
        fp8(table.text("kv_cache_dtype") == "fp8"),
        measured_s(latency_s(table)) {}

  static constexpr const char* columns = "batch_size isl step num_heads kv_cache_dtype latency ";

  std::int64_t requests;
  std::int64_t context;
  std::int64_t heads;
  bool fp8;
  double measured_s;
};

/// DeepSeek-V3's sizes.
MixerLayers latent_layer(const AttentionRow& row) {
  return {.heads = row.heads,
          .kv_heads = 1,
          .key_dim = 192,
          .value_dim = 128,
          .latent_key_dim = 576,
          .latent_value_dim = 512,
          .entry_bytes = row.fp8 ? 576 : 1152};
}

class AttentionReader {
 public:
  explicit AttentionReader(TableBuilder& builder) : builder_(builder) {}

  void read(const std::string& folder) {
    for (const bool is_decode : {true, false}) {
      const std::string phase = is_decode ? "generation" : "context";
      for (const std::string& path : table_paths(folder, phase + "_attention")) {
        read_grouped(path, is_decode);
      }
      for (const std::string& path : table_paths(folder, phase + "_mla")) {
        read_latent(path, is_decode);
      }
      for (const std::string& path : table_paths(folder, "dsa_" + phase + "_module")) {
        read_sparse(path, is_decode);
      }
    }
  }

 private:
  static bool is_served(const AttentionRow& row, bool is_decode) {
    return row.measured_s > 0 && row.requests >= 1 &&
           (is_decode ? row.requests <= most_decodes
                      : row.requests * row.context <= most_prefill_tokens);
  }

  static KernelTiming timing(const AttentionRow& row, const MixerLayers& layer, bool is_decode) {
    return is_decode
               ? decode_timing(row.measured_s, layer, row.fp8, row.requests, row.context)
               : prefill_timing(row.measured_s, layer, row.fp8, row.requests, {row.context, 0});
  }

  void read_grouped(const std::string& path, bool is_decode) {
    // Only some tables have a column for the window.
    Problems ignored;
    const bool has_windows = collect(ignored, [&] { return DataTable(path, "window_size"); });
    const std::string columns = std::string(AttentionRow::columns) +
                                (has_windows ? "window_size " : "") +
                                "num_key_value_heads head_dim";
    for (DataTable table(path, columns); table.next_row();) {
      const AttentionRow row(table);
      const std::int64_t kv_heads = table.count("num_key_value_heads");
      const std::int64_t width = table.count("head_dim");
      const std::int64_t window = has_windows ? table.count("window_size") : 0;
      // Today's models have groups of 4 to 16 heads, and a GPU's share of at most 8 groups.
      if (row.heads < 4 * kv_heads || row.heads > 16 * kv_heads || kv_heads > 8 || width > 256 ||
          width == 192 || row.context < 512 || !is_served(row, is_decode) || window > 1024 ||
          (window > 0 && is_decode)) {
        continue;
      }
      const MixerLayers layer{.heads = row.heads,
                              .kv_heads = kv_heads,
                              .key_dim = width,
                              .value_dim = width,
                              .window_tokens = window,
                              .entry_bytes = kv_heads * width * (row.fp8 ? 2 : 4)};
      add_timing(builder_,
                 is_decode    ? "decode attention"
                 : window > 0 ? "window prefill"
                              : "prefill attention",
                 timing(row, layer, is_decode));
      builder_.cover({.max_requests = row.requests, .max_context_tokens = row.context});
    }
  }

  void read_latent(const std::string& path, bool is_decode) {
    // vLLM's tables were timed without a graph, and launches from Python hide a short kernel.
    const bool is_eager = path.find("_mla.vllm") != std::string::npos;
    for (DataTable table(path, AttentionRow::columns); table.next_row();) {
      const AttentionRow row(table);
      const std::int64_t tokens = row.requests * row.context;
      const bool is_long = is_decode ? tokens >= 1'000'000 : tokens * row.heads >= 200'000;
      if (row.heads >= 8 && row.context >= 512 && is_served(row, is_decode) &&
          (is_long || !is_eager)) {
        add_timing(builder_, is_decode ? "latent decode" : "latent prefill",
                   timing(row, latent_layer(row), is_decode));
      }
    }
  }

  /// These tables time a whole module, with its projections and many small kernels that an engine
  /// fuses. So a decode is compared with the one that has as many requests and the shortest
  /// context, and the law gives what the longer context adds. A long prefill is priced whole.
  void read_sparse(const std::string& path, bool is_decode) {
    std::map<std::string, std::vector<std::pair<AttentionRow, MixerLayers>>> series;
    const std::string columns = std::string(AttentionRow::columns) + "architecture gemm_type";
    for (DataTable table(path, columns); table.next_row();) {
      const AttentionRow row(table);
      if (row.heads >= 8 && is_served(row, is_decode) && table.text("gemm_type") == "bfloat16" &&
          (is_decode || table.count("step") == 0)) {
        const bool is_glm = table.text("architecture").starts_with("Glm");
        series[fmt::format("{} {} {} {}", is_glm, row.heads, row.fp8, row.requests)].emplace_back(
            row, sparse_layer(row, is_glm));
      }
    }
    for (const auto& [key, rows] : series) {
      const auto& shortest =
          *std::ranges::min_element(rows, {}, [](const auto& each) { return each.first.context; });
      for (const auto& [row, layer] : rows) {
        if (is_decode && row.context >= 512 && row.requests >= 16 && shortest.first.context < 64) {
          add_timing(builder_, "sparse decode",
                     beyond(timing(row, layer, true), timing(shortest.first, layer, true)));
        } else if (!is_decode && row.context >= 2 * chosen_tokens) {
          add_timing(builder_, "sparse prefill",
                     whole_module(timing(row, layer, false), layer, row));
        }
      }
    }
  }

  static MixerLayers sparse_layer(const AttentionRow& row, bool is_glm) {
    MixerLayers layer = latent_layer(row);
    const std::int64_t hidden = is_glm ? 6144 : 7168;
    const std::int64_t query_rank = is_glm ? 2048 : 1536;
    layer.key_dim = is_glm ? 256 : 192;
    layer.value_dim = is_glm ? 256 : 128;
    layer.window_tokens = chosen_tokens;
    layer.entry_bytes = row.fp8 ? 656 : 1152;
    layer.gathers = true;
    layer.indexer = {is_glm ? 32 : 64, 128, 132, true};
    for (const auto& [inputs, outputs] : {std::pair(hidden, query_rank + 576),
                                          {query_rank, row.heads * layer.key_dim},
                                          {512, row.heads * (layer.key_dim - 64 + layer.value_dim)},
                                          {query_rank, layer.indexer.heads * 128},
                                          {hidden, 128 + layer.indexer.heads},
                                          {row.heads * layer.value_dim, hidden}}) {
      layer.projections.push_back(unquantized_matrix(inputs, outputs, 2));
    }
    return layer;
  }

  static KernelTiming beyond(const KernelTiming& longer, const KernelTiming& shortest) {
    return {longer.measured_s, [=](const KernelLaws& laws) {
              return shortest.measured_s + longer.predict_s(laws) - shortest.predict_s(laws);
            }};
  }

  static KernelTiming whole_module(const KernelTiming& attention, const MixerLayers& layer,
                                   const AttentionRow& row) {
    const auto tokens = static_cast<double>(row.requests * row.context);
    return {
        attention.measured_s, [=](const KernelLaws& laws) {
          double seconds = attention.predict_s(laws);
          for (const Matrix& matrix : layer.projections) {
            seconds += laws.product(matrix).seconds(tokens);
          }
          for (const double elements : mixer_kernels(laws, layer, {row.fp8}).elementwise_elements) {
            seconds += laws.elementwise(elements * KernelLaws::activation_bytes).seconds(tokens);
          }
          return seconds;
        }};
  }

  TableBuilder& builder_;
};

}  // namespace

KernelTiming decode_timing(double measured_s, const MixerLayers& layer, bool has_fp8_cache,
                           std::int64_t requests, std::int64_t context_tokens) {
  return {measured_s, [=](const KernelLaws& laws) {
            PassLaw law;
            law.attention_decode =
                mixer_kernels(laws, layer, {has_fp8_cache, 1, layer.window_tokens}).decode;
            return law.decode_attention(requests).attention_s(
                requests * context_tokens,
                requests * std::min(context_tokens, layer.window_tokens));
          }};
}

KernelTiming prefill_timing(double measured_s, const MixerLayers& layer, bool has_fp8_cache,
                            std::int64_t requests, PrefillChunk chunk) {
  return {measured_s, [=](const KernelLaws& laws) {
            const MixerKernels one =
                mixer_kernels(laws, layer, {has_fp8_cache, 1, layer.window_tokens});
            return one.prefill_floor_s +
                   static_cast<double>(requests) *
                       (one.full_prefill.seconds(chunk) + one.window_prefill.seconds(chunk));
          }};
}

void add_attention_timings(const std::string& folder, TableBuilder& builder) {
  AttentionReader(builder).read(folder);
}

}  // namespace orrery::refit
