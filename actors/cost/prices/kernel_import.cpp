// aiconfigurator's kernel tables.

#include <algorithm>
#include <set>

#include "cost/prices/table_import.hpp"

namespace orrery {
namespace {

class KernelImport : TableImport {
 public:
  explicit KernelImport(const TableImport& start) : TableImport(start) {}

  ImportedTables run() {
    out_.source = "aiconfigurator's kernel tables";
    require(TimingKind::kernel_gemm, "gemm");
    require(TimingKind::kernel_attention, "context_attention and generation_attention");
    throw_if_any(problems_);
    out_.tables[listed::elementwise].from_law = true;
    out_.tables[listed::sampling].from_law = true;
    std::vector<OperatorCalls> projections;
    for (const MixerLayers& mixer : shard_.mixers) {
      for (const Matrix& matrix : mixer.projections) {
        projections.push_back(product(mixer.layers, matrix));
      }
    }
    const std::vector<double> sizes = sizes_of(TimingKind::kernel_gemm, 0);
    set(listed::attention_projection, summed(projections, sizes));
    std::vector<OperatorCalls> mlps;
    for (const MlpLayers& mlp : shard_.mlps) {
      mlps.push_back(product(mlp.layers, mlp.up));
      mlps.push_back(product(mlp.layers, mlp.down));
    }
    if (!mlps.empty()) {
      set(listed::mlp, summed(mlps, sizes));
    }
    set(listed::lm_head, summed({product(1, shard_.lm_head)}, sizes));
    import_kernel_experts();
    import_all_reduce();
    import_kernel_attention();
    return std::move(out_);
  }

 private:
  void import_kernel_experts() {
    if (shard_.experts.empty() || !require(TimingKind::kernel_experts, "moe")) {
      return;
    }
    std::vector<OperatorCalls> calls;
    for (const ExpertLayers& experts : shard_.experts) {
      calls.push_back({experts.layers, [table = experts_table(experts)](double size) {
                         return table.find({size});
                       }});
      calls.push_back(product(experts.layers, experts.router));
    }
    set(listed::experts, summed(calls, experts_table(shard_.experts.front()).first_axis()));
  }

  PriceTable experts_table(const ExpertLayers& experts) const {
    PriceTable table;
    for (const std::string& type : type_names(experts.up)) {
      // The mildest of the tables' uneven routings: real routing is never balanced.
      table = table_of_rows(
          1, rows(TimingKind::kernel_experts, type + " power_law_1.01",
                  {model_.hidden_size, model_.experts().intermediate_size, experts.active,
                   experts.count, settings_.tensor_parallel_size, 1}));
      if (!table.empty()) {
        break;
      }
    }
    return table;
  }

  void import_all_reduce() {
    const PriceTable table = table_of_rows(
        1, rows(TimingKind::kernel_all_reduce, "vllm_graph", {settings_.tensor_parallel_size}));
    std::set<double> tokens;
    for (const double elements : table.first_axis()) {
      const std::int64_t whole = static_cast<std::int64_t>(elements) / model_.hidden_size;
      tokens.insert(static_cast<double>(std::max<std::int64_t>(whole, 1)));
    }
    const auto price = [&](double size) {
      return table.find({size * static_cast<double>(model_.hidden_size)});
    };
    if (settings_.tensor_parallel_size > 1) {
      set(listed::all_reduce, summed({{2 * model_.layers, price}}, {tokens.begin(), tokens.end()}));
    }
  }

  void import_kernel_attention() {
    const MixerLayers& heads = shard_.mixers.front();
    const std::string type = shard_.kv_element_bytes == 1 ? "fp8" : settings_.dtype;
    for (const PriceRow& row :
         rows(TimingKind::kernel_attention, type, {heads.heads, heads.kv_heads, heads.key_dim})) {
      const auto [requests, added, earlier, window] = row.keys;
      if (window == 0 && added == 1 && earlier > 0) {
        add_attention({requests, 0, 0, requests * (earlier + 1)}, row.seconds);
      } else if (window == 0 && requests == 1) {
        add_attention({0, added, earlier}, row.seconds);
      }
    }
    finish_attention();
  }

  /// What aiconfigurator may call a matrix's type, best first.
  std::vector<std::string> type_names(const Matrix& matrix) const {
    if (matrix.format == WeightFormat::unquantized) {
      return {settings_.dtype};
    }
    if (matrix.format == WeightFormat::fp8 && matrix.quantized_arithmetic) {
      return {"fp8", "fp8_block"};
    }
    if (matrix.format == WeightFormat::fp4) {
      return {matrix.quantized_arithmetic ? settings_.quantization
                                          : "w4a16_" + settings_.quantization};
    }
    return {settings_.quantization + (matrix.quantized_arithmetic ? "" : "_wo")};
  }

  OperatorCalls product(std::int64_t count, const Matrix& matrix) const {
    PriceTable table;
    for (const std::string& type : type_names(matrix)) {
      if (count > 0 && table.empty()) {
        table = table_of_rows(3, rows(TimingKind::kernel_gemm, type, {}));
      }
    }
    return {count, [table, matrix](double size) {
              return table.find(
                  {size, static_cast<double>(matrix.outputs), static_cast<double>(matrix.inputs)});
            }};
  }

  std::vector<double> sizes_of(TimingKind kind, std::size_t column) const {
    std::set<double> sizes;
    for (const Timing& timing : timings_) {
      if (timing.kind == kind) {
        sizes.insert(static_cast<double>(timing.counts[column]));
      }
    }
    return {sizes.begin(), sizes.end()};
  }
};

}  // namespace

ImportedTables import_kernels(const TableImport& start) {
  return KernelImport(start).run();
}

}  // namespace orrery
