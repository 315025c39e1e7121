#include "tools/refit/table_builder.hpp"

#include <filesystem>

#include "lp/runtime/random.hpp"

namespace orrery::refit {

void TableBuilder::add(Stage stage, const std::string& kind, double measured_s,
                       std::function<double(const KernelLaws&)> predict_s) {
  if (measured_s > 0) {
    by_kind_[{stage, kind}].push_back({measured_s, std::move(predict_s)});
  }
}

void TableBuilder::cover(const StepRange& range) {
  range_ = {std::max(range_.max_step_tokens, range.max_step_tokens),
            std::max(range_.max_requests, range.max_requests),
            std::max(range_.max_context_tokens, range.max_context_tokens)};
}

KernelTables TableBuilder::finish() {
  constexpr std::size_t max_timings_of_a_kind = 600;
  KernelTables all{.range = range_};
  for (auto& [key, timings] : by_kind_) {
    Random random(0, key.second);
    const std::size_t kept = std::min(timings.size(), max_timings_of_a_kind);
    for (std::size_t index = 0; index < kept; ++index) {
      std::swap(timings[index], timings[index + random() % (timings.size() - index)]);
    }
    timings.resize(kept);
    all.tables.push_back({key.first, key.second, std::move(timings)});
  }
  return all;
}

std::vector<std::string> table_paths(const std::string& folder, const std::string& name) {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with(name + ".")) {
      paths.push_back(entry.path().string());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

double latency_s(DataTable& table) {
  return table.number("latency").value_or(0) / 1e3;
}

std::optional<Matrix> matrix_of(std::string_view type, std::int64_t inputs, std::int64_t outputs) {
  static const std::map<std::string_view, Matrix> by_type{
      {"bfloat16", {0, 0, WeightFormat::unquantized, 16}},
      {"fp8", {0, 0, WeightFormat::fp8, 8, true}},
      {"fp8_block", {0, 0, WeightFormat::fp8, 8, true, true}},
      {"nvfp4", {0, 0, WeightFormat::fp4, 4.5, true}},
      {"w4a16_mxfp4", {0, 0, WeightFormat::fp4, 4.25}},
      {"w4a8_mxfp4_mxfp8", {0, 0, WeightFormat::fp4, 4.25}},
      {"int4_wo", {0, 0, WeightFormat::int4, 4.25}}};
  const auto found = by_type.find(type);
  if (found == by_type.end()) {
    return std::nullopt;
  }
  Matrix matrix = found->second;
  matrix.inputs = inputs;
  matrix.outputs = outputs;
  return matrix;
}

}  // namespace orrery::refit
