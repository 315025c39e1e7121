#include "tools/refit/kernel_tables.hpp"

#include <utility>

#include "tools/refit/attention_tables.hpp"

namespace orrery::refit {
namespace {

constexpr std::int64_t max_tokens = 32'768;

double real(std::int64_t count) {
  return static_cast<double>(count);
}

void add_product(TableBuilder& builder, const std::string& kind, double measured_s,
                 const Matrix& matrix, std::int64_t tokens) {
  builder.cover({.max_step_tokens = tokens});
  builder.add(Stage::products, kind, measured_s,
              [matrix, rows = real(tokens)](const KernelLaws& laws) {
                return laws.product(matrix).seconds(rows) + laws.cast(matrix).seconds(rows);
              });
}

struct ProductRow {
  Matrix matrix;
  std::int64_t tokens = 0;
  double measured_s = 0;
};

/// These rows quantise their input with several kernels, where engines compile one. So each is
/// set against the narrowest product of the same input, which has the same cast.
void add_fp8_products(const std::vector<ProductRow>& rows, TableBuilder& builder) {
  std::map<std::pair<std::int64_t, std::int64_t>, ProductRow> narrowest;
  for (const ProductRow& row : rows) {
    ProductRow& known = narrowest.try_emplace({row.tokens, row.matrix.inputs}, row).first->second;
    known = row.matrix.outputs < known.matrix.outputs ? row : known;
  }
  for (const ProductRow& row : rows) {
    const ProductRow& base = narrowest.at({row.tokens, row.matrix.inputs});
    if (row.matrix.outputs >= 4 * base.matrix.outputs) {
      builder.add(Stage::products, "fp8 product", row.measured_s, [=](const KernelLaws& laws) {
        return base.measured_s + laws.product(row.matrix).seconds(real(row.tokens)) -
               laws.product(base.matrix).seconds(real(row.tokens));
      });
    }
  }
}

void read_products(const std::string& path, TableBuilder& builder) {
  std::map<std::string, std::vector<ProductRow>> by_type;
  for (DataTable table(path, "gemm_dtype m n k latency"); table.next_row();) {
    const std::int64_t tokens = table.count("m");
    const std::int64_t inputs = table.count("k");
    const std::int64_t outputs = table.count("n");
    const auto matrix = matrix_of(table.text("gemm_dtype"), inputs, outputs);
    // Engines pad to sizes that the kernels like, and few shards are as small as the smallest.
    if (matrix && tokens <= max_tokens && tokens % 4 == 0 && std::min(inputs, outputs) >= 1024 &&
        inputs <= 16'384 && inputs * outputs >= 4'000'000) {
      by_type[std::string(table.text("gemm_dtype"))].push_back({*matrix, tokens, latency_s(table)});
    }
  }
  add_fp8_products(std::exchange(by_type["fp8"], {}), builder);
  // Block FP8 was launched from Python, which hides any kernel not well above the fastest row.
  if (std::vector<ProductRow>& rows = by_type["fp8_block"]; !rows.empty()) {
    const double hidden_s = 2.5 * std::ranges::min(rows, {}, &ProductRow::measured_s).measured_s;
    std::erase_if(rows, [&](const ProductRow& row) {
      return row.measured_s < hidden_s || row.tokens < 1024;
    });
  }
  for (const auto& [type, rows] : by_type) {
    for (const ProductRow& row : rows) {
      add_product(builder, type + " product", row.measured_s, row.matrix, row.tokens);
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
      add_product(builder, "bfloat16 product", measured_s, product->second, tokens);
    } else if (const auto moved = elements.find(table.text("layer")); moved != elements.end()) {
      const double bytes = real(moved->second) * KernelLaws::activation_bytes;
      builder.add(Stage::elementwise, "elementwise", measured_s, [=](const KernelLaws& laws) {
        return laws.elementwise(bytes).seconds(real(tokens));
      });
    }
  }
}

}  // namespace

void add_product_timings(const std::string& folder, TableBuilder& builder) {
  for (const std::string& path : table_paths(folder, "gemm")) {
    read_products(path, builder);
  }
}

void add_llmservingsim_timings(const std::string& folder, const GpuShard& shard,
                               TableBuilder& builder) {
  read_layer_operations(folder + "/dense.csv", shard, builder);
  for (DataTable table(folder + "/attention.csv",
                       "prefill_chunk kv_prefill n_decode kv_decode time_us");
       table.next_row();) {
    const double measured_s = table.number("time_us").value_or(0) / 1e6;
    const PrefillChunk chunk{table.count("prefill_chunk"), table.count("kv_prefill")};
    const std::int64_t requests = table.count("n_decode");
    const std::int64_t context = table.count("kv_decode");
    if (chunk.new_tokens == 0 && requests > 0 && context >= 256) {
      builder.cover({.max_requests = requests, .max_context_tokens = context});
      add_timing(builder, "decode attention",
                 decode_timing(measured_s, shard.mixers.front(), false, requests, context));
    } else if (requests == 0 && chunk.new_tokens >= 256) {
      add_timing(builder, "prefill attention",
                 prefill_timing(measured_s, shard.mixers.front(), false, 1, chunk));
    }
  }
}

}  // namespace orrery::refit
