#include "tools/refit/kernel_tables.hpp"

#include <filesystem>
#include <map>

#include "lp/runtime/random.hpp"
#include "tools/refit/data_table.hpp"

namespace orrery::refit {
namespace {

constexpr std::size_t max_timings_of_a_kind = 600;
constexpr std::int64_t max_tokens = 16'384;
constexpr std::int64_t max_requests = 512;

double real(std::int64_t count) {
  return static_cast<double>(count);
}

/// Nothing for a type that the law does not price, or whose timings include launches from Python.
std::optional<Matrix> matrix_of(std::string_view type, std::int64_t inputs, std::int64_t outputs) {
  const std::map<std::string_view, Matrix> by_type{
      {"bfloat16", {inputs, outputs, WeightFormat::unquantized, 16}},
      {"fp8", {inputs, outputs, WeightFormat::fp8, 8, true}},
      {"nvfp4", {inputs, outputs, WeightFormat::fp4, 4.5, true}},
      {"w4a16_mxfp4", {inputs, outputs, WeightFormat::fp4, 4.25}},
      {"int4_wo", {inputs, outputs, WeightFormat::int4, 4.25}}};
  const auto found = by_type.find(type);
  return found == by_type.end() ? std::nullopt : std::optional(found->second);
}

class TableBuilder {
 public:
  void add(const std::string& kind, double measured_s,
           std::function<double(const KernelLaws&)> predict_s) {
    if (measured_s > 0) {
      by_kind_[kind].push_back({measured_s, std::move(predict_s)});
    }
  }

  void add_product(const std::string& kind, double measured_s, const Matrix& matrix,
                   std::int64_t tokens) {
    range_.max_step_tokens = std::max(range_.max_step_tokens, tokens);
    add(kind, measured_s, [matrix, rows = real(tokens)](const KernelLaws& laws) {
      return laws.product(matrix).seconds(rows) + laws.cast(matrix).seconds(rows);
    });
  }

  void add_decode(const std::string& kind, double measured_s, const MixerLayers& layer, bool fp8,
                  std::int64_t requests, std::int64_t context) {
    range_.max_requests = std::max(range_.max_requests, requests);
    range_.max_context_tokens = std::max(range_.max_context_tokens, context);
    add(kind, measured_s, [=](const KernelLaws& laws) {
      StepLaw law;
      law.attention_decode = laws.decode_attention(layer, fp8);
      return law.decode_law({requests}).attention_s(requests * context, 0);
    });
  }

  void add_prefill(double measured_s, const MixerLayers& layer, bool fp8, std::int64_t requests,
                   PrefillChunk chunk) {
    add("prefill attention", measured_s, [=](const KernelLaws& laws) {
      return laws.attention_floor_s(layer) +
             real(requests) * laws.prefill_attention(layer, fp8).seconds(chunk);
    });
  }

  /// A seeded sample of each kind, so that none outweighs the others.
  KernelTables finish() {
    KernelTables all{.range = range_};
    for (auto& [kind, timings] : by_kind_) {
      Random random(0, kind);
      const std::size_t kept = std::min(timings.size(), max_timings_of_a_kind);
      for (std::size_t index = 0; index < kept; ++index) {
        std::swap(timings[index], timings[index + random() % (timings.size() - index)]);
      }
      timings.resize(kept);
      all.tables.push_back({kind, std::move(timings)});
    }
    return all;
  }

 private:
  std::map<std::string, std::vector<KernelTiming>> by_kind_;
  StepRange range_;
};

/// A table's name goes on with the software that it was measured on.
std::string table_path(const std::string& folder, const std::string& name) {
  std::string last = folder + "/" + name + ".csv.gz";
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().filename().string().starts_with(name + ".")) {
      last = std::max(last, entry.path().string());
    }
  }
  return last;
}

double latency_s(DataTable& table) {
  return table.number("latency").value_or(0) / 1e3;
}

void read_products(const std::string& path, TableBuilder& builder) {
  for (DataTable table(path, "gemm_dtype m n k latency"); table.next_row();) {
    const std::int64_t tokens = table.count("m");
    const std::int64_t inputs = table.count("k");
    const std::int64_t outputs = table.count("n");
    // Engines pad to even sizes, and no model has a matrix as small as the table's smallest.
    if (tokens > max_tokens || (tokens > 1 && tokens % 2 == 1) ||
        std::min(inputs, outputs) < 1024 || inputs > 16'384 || inputs * outputs < 4'000'000) {
      continue;
    }
    const std::string type(table.text("gemm_dtype"));
    if (const auto matrix = matrix_of(type, inputs, outputs)) {
      builder.add_product(type + " product", latency_s(table), *matrix, tokens);
    }
  }
}

void read_experts(const std::string& path, TableBuilder& builder) {
  for (DataTable table(path,
                       "moe_dtype num_tokens hidden_size inter_size topk num_experts moe_tp_size "
                       "moe_ep_size distribution latency");
       table.next_row();) {
    const std::int64_t width = table.count("moe_tp_size");
    const std::int64_t tokens = table.count("num_tokens");
    if (table.text("distribution") != "power_law_1.01" || table.count("moe_ep_size") != 1 ||
        width < 1 || width > 8 || tokens > max_tokens) {
      continue;
    }
    const std::string type(table.text("moe_dtype") == "fp8_block" ? "fp8"
                                                                  : table.text("moe_dtype"));
    const std::int64_t hidden = table.count("hidden_size");
    const std::int64_t columns = table.count("inter_size") / width;
    const auto up = matrix_of(type, hidden, 2 * columns);
    const auto down = matrix_of(type, columns, hidden);
    const std::int64_t experts = table.count("num_experts");
    const std::int64_t active = table.count("topk");
    if (up && down && type != "nvfp4" && columns > 0 && active > 0 && active <= experts) {
      const ExpertLayers layer{1, experts, active, {}, *up, *down};
      builder.add((up->bits_per_weight < 8 ? "4-bit" : type) + " experts", latency_s(table),
                  [=](const KernelLaws& laws) { return laws.experts(layer).seconds(tokens); });
    }
  }
}

/// Only some tables have a column for the window.
bool has_windows(const std::string& path) {
  Problems ignored;
  return collect(ignored, [&] { return DataTable(path, "window_size"); });
}

void read_attention(const std::string& path, bool is_decode, TableBuilder& builder) {
  const bool windows = has_windows(path);
  const std::string columns =
      std::string(windows ? "window_size " : "") +
      "batch_size isl num_heads num_key_value_heads head_dim kv_cache_dtype step latency";
  for (DataTable table(path, columns); table.next_row();) {
    const std::int64_t requests = table.count("batch_size");
    const std::int64_t head_dim = table.count("head_dim");
    const std::int64_t context = table.count("isl") + table.count("step");
    const bool fp8 = table.text("kv_cache_dtype") == "fp8";
    MixerLayers layer{1, table.count("num_heads"), table.count("num_key_value_heads"), head_dim,
                      head_dim};
    layer.kv_bytes_per_token = layer.kv_heads * head_dim * (fp8 ? 2 : 4);
    // Today's models have groups of 4 to 16 heads, and a GPU's share of at most 8 groups.
    if ((windows && table.count("window_size") != 0) || layer.heads < 4 * layer.kv_heads ||
        layer.heads > 16 * layer.kv_heads || layer.kv_heads > 8 || head_dim > 128 ||
        context < 512 || requests < 1 || requests > max_requests) {
      continue;
    }
    if (is_decode) {
      builder.add_decode("decode attention", latency_s(table), layer, fp8, requests, context);
    } else if (requests * context <= max_tokens) {
      builder.add_prefill(latency_s(table), layer, fp8, requests, {context, 0});
    }
  }
}

void read_latent_attention(const std::string& path, TableBuilder& builder) {
  for (DataTable table(path, "kv_cache_dtype num_heads batch_size isl step latency");
       table.next_row();) {
    const bool fp8 = table.text("kv_cache_dtype") == "fp8";
    const std::int64_t requests = table.count("batch_size");
    const std::int64_t context = table.count("isl") + table.count("step");
    // DeepSeek-V3's sizes. Launches from Python hide the kernel unless it has much to read.
    MixerLayers layer{1, table.count("num_heads"), 1, 192, 128, 576, 512};
    layer.kv_bytes_per_token = layer.latent_key_dim * (fp8 ? 1 : 2);
    if (layer.heads <= 32 && requests <= max_requests && requests * context >= 1'000'000) {
      builder.add_decode("latent attention", latency_s(table), layer, fp8, requests, context);
    }
  }
}

void read_all_reduces(const std::string& path, TableBuilder& builder) {
  for (DataTable table(path, "num_gpus message_size latency backend"); table.next_row();) {
    const std::int64_t width = table.count("num_gpus");
    const std::int64_t elements = table.count("message_size");
    if (table.text("backend") == "vllm_graph" && width > 1 && elements >= 4096 &&
        elements <= 8192 * max_tokens) {
      builder.add("all-reduce", latency_s(table), [=](const KernelLaws& laws) {
        return laws.all_reduce(width, elements, false).seconds(1);
      });
    }
  }
}

void read_layer_operations(const std::string& path, const GpuShard& shard, TableBuilder& builder) {
  const MlpLayers& mlp = shard.mlps.at(0);
  const std::map<std::string_view, Matrix> products{
      {"qkv_proj", shard.mixers.front().projections.front()},
      {"o_proj", shard.mixers.front().projections.back()},
      {"gate_up_proj", mlp.up},
      {"down_proj", mlp.down}};
  const std::map<std::string_view, std::int64_t> elements{
      {"layernorm", 4 * mlp.up.inputs}, {"act_fn", mlp.up.outputs + mlp.down.inputs}};
  for (DataTable table(path, "layer tokens time_us"); table.next_row();) {
    const double measured_s = table.number("time_us").value_or(0) / 1e6;
    const std::int64_t tokens = table.count("tokens");
    if (const auto product = products.find(table.text("layer")); product != products.end()) {
      builder.add_product("bfloat16 product", measured_s, product->second, tokens);
    } else if (const auto moved = elements.find(table.text("layer")); moved != elements.end()) {
      const double bytes = real(moved->second) * KernelLaws::activation_bytes;
      builder.add("elementwise", measured_s, [=](const KernelLaws& laws) {
        return laws.elementwise(bytes).seconds(real(tokens));
      });
    }
  }
}

}  // namespace

KernelTables read_aiconfigurator(const std::string& folder) {
  TableBuilder builder;
  read_products(table_path(folder, "gemm"), builder);
  read_experts(table_path(folder, "moe"), builder);
  read_attention(table_path(folder, "generation_attention"), true, builder);
  read_attention(table_path(folder, "context_attention"), false, builder);
  read_latent_attention(table_path(folder, "generation_mla"), builder);
  read_all_reduces(table_path(folder, "custom_allreduce"), builder);
  return builder.finish();
}

KernelTables read_llmservingsim(const std::string& folder, const GpuShard& shard) {
  TableBuilder builder;
  read_layer_operations(folder + "/dense.csv", shard, builder);
  for (DataTable table(folder + "/attention.csv",
                       "prefill_chunk kv_prefill n_decode kv_decode time_us");
       table.next_row();) {
    const double measured_s = table.number("time_us").value_or(0) / 1e6;
    const PrefillChunk chunk{table.count("prefill_chunk"), table.count("kv_prefill")};
    const std::int64_t requests = table.count("n_decode");
    const std::int64_t context = table.count("kv_decode");
    if (chunk.new_tokens == 0 && requests > 0 && context >= 256) {
      builder.add_decode("decode attention", measured_s, shard.mixers.front(), false, requests,
                         context);
    } else if (requests == 0 && chunk.new_tokens >= 256) {
      builder.add_prefill(measured_s, shard.mixers.front(), false, 1, chunk);
    }
  }
  return builder.finish();
}

}  // namespace orrery::refit
