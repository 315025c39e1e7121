// LLMServingSim's profiles.

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cost/prices/table_import.hpp"

namespace orrery {
namespace {

/// 1 - (1 - k/E)^B of the experts, by repeated products, which have the same bits on every host.
double experts_touched(const Experts& experts, double tokens) {
  const auto count = static_cast<double>(experts.count);
  const auto active = static_cast<double>(experts.active);
  double untouched = 1;
  double power = 1 - active / count;
  for (auto left = static_cast<std::int64_t>(tokens); left > 0; left /= 2, power *= power) {
    untouched *= left % 2 == 1 ? power : 1;
  }
  return std::clamp(count * (1 - untouched), active, active * tokens);
}

class ProfileImport : TableImport {
 public:
  explicit ProfileImport(const TableImport& start) : TableImport(start) {}

  ImportedTables run() {
    out_.source = "an LLMServingSim profile";
    require(TimingKind::profile_dense, "dense.csv");
    require(TimingKind::profile_per_sequence, "per_sequence.csv");
    require(TimingKind::profile_attention, "attention.csv");
    throw_if_any(problems_);
    const std::vector<double> tokens = curve(TimingKind::profile_dense, "qkv_proj").first_axis();
    const std::int64_t layers = model_.layers;
    const std::int64_t mlps = model_.dense_layers();
    const bool has_head_norms = !curve(TimingKind::profile_dense, "qk_norm").empty();
    // Each time is for one call. A layer has two norms, and separate ones for queries and keys.
    set(listed::elementwise,
        summed({layer(1, "embedding"), layer(2 * layers, "layernorm"), layer(layers, "rotary_emb"),
                layer(has_head_norms ? 2 * layers : 0, "qk_norm"), layer(mlps, "act_fn"),
                layer(1, "final_layernorm")},
               tokens));
    set(listed::attention_projection,
        summed({layer(layers, "qkv_proj"), layer(layers, "o_proj")}, tokens));
    const std::vector<OperatorCalls> mlp{layer(mlps, "gate_up_proj"), layer(mlps, "down_proj")};
    if (mlps > 0) {
      set(listed::mlp, summed(mlp, tokens));
    }
    constexpr TimingKind per_sequence = TimingKind::profile_per_sequence;
    const std::vector<double> requests = curve(per_sequence, "lm_head").first_axis();
    set(listed::lm_head, summed({layer(1, "lm_head", per_sequence)}, requests));
    set(listed::sampling, summed({layer(1, "sampler", per_sequence)}, requests));
    refuse_unused_layers();
    import_profiled_experts(tokens);
    for (const Timing& timing : timings_) {
      if (timing.kind == TimingKind::profile_attention) {
        // The profile counts a decode's context without the token being computed.
        TimingCounts counts = timing.counts;
        counts[3] = counts[0] * (counts[3] + 1);
        add_attention(counts, timing.seconds);
      }
    }
    finish_attention();
    return std::move(out_);
  }

 private:
  /// To leave out a layer's time would make every step too fast.
  void refuse_unused_layers() {
    for (const Timing& timing : timings_) {
      if (!timing.label.empty() && known_layers_.insert(timing.label).second) {
        problems_.push_back({{},
                             "the profile has the unknown layer " + in_quotes(timing.label),
                             "Mend its name, or add its time to a known layer's and remove it."});
        return;
      }
    }
  }

  void import_profiled_experts(const std::vector<double>& tokens) {
    if (!model_.has_experts() || !require(TimingKind::profile_experts, "moe.csv")) {
      return;
    }
    const PriceTable table = table_of_rows(2, rows(TimingKind::profile_experts, "", {}));
    const auto price = [&](double size) {
      return table.find({size, experts_touched(model_.experts(), size)});
    };
    set(listed::experts, summed({{model_.layers - model_.dense_layers(), price}}, tokens));
  }

  OperatorCalls layer(std::int64_t count, const std::string& name,
                      TimingKind kind = TimingKind::profile_dense) {
    const PriceTable table = curve(kind, name);
    known_layers_.insert(name);
    if (count > 0 && table.empty()) {
      problems_.push_back({{},
                           "the profile has no rows for the layer " + name,
                           "Check that its files are whole, and that it is of this model."});
    }
    return {count, [table](double size) { return table.find({size}); }};
  }

  PriceTable curve(TimingKind kind, const std::string& label) const {
    return table_of_rows(1, rows(kind, label, {}));
  }

  std::set<std::string> known_layers_;
};

/// The value under a path of keys, or null.
Node nested_value(Node node, std::initializer_list<std::string_view> path) {
  for (const std::string_view key : path) {
    node = node.find(key) != nullptr ? Node(*node.find(key)) : Node();
  }
  return node;
}

}  // namespace

ImportedTables import_profile(const TableImport& start) {
  return ProfileImport(start).run();
}

void check_profile(const Node& meta, const ModelShape& model, const EngineSettings& settings) {
  Problems problems;
  const std::string unquantized = settings.dtype == "bfloat16"  ? "bf16"
                                  : settings.dtype == "float16" ? "fp16"
                                                                : "fp32";
  const std::string wanted = (settings.quantization.empty() ? unquantized : settings.quantization) +
                             (settings.kv_cache_dtype == "fp8" ? "-kvfp8" : "");
  if (const Node variant = nested_value(meta, {"variant"});
      !variant.is_null() && variant.text() != wanted) {
    problems.push_back(
        {variant.where(),
         fmt::format("the profile's types are {}, not {}", in_quotes(variant.text()), wanted),
         "Give the --dtype, --quantization and --kv-cache-dtype that were profiled."});
  }
  // The profiler states one GPU's share of the model, at the last width that it ran.
  const Node widths = nested_value(meta, {"tp_degrees"});
  const std::int64_t width =
      widths.children().empty() ? 0 : as_integer(widths.children().back()).value_or(0);
  for (const auto& [key, whole] :
       {std::pair("num_attention_heads", model.default_layer.mixer->heads),
        std::pair("vocab_size", model.vocab_size),
        std::pair("intermediate_size", model.default_layer.mlp.intermediate_size)}) {
    const Node share = nested_value(meta, {"engine_effective", "hf_overrides", key});
    if (width > 0 && whole > 0 && !share.is_null() && as_integer(share) != whole / width) {
      problems.push_back(
          {share.where(),
           fmt::format("the profile's {} is {} a GPU at width {}, but {} has {}", key,
                       in_quotes(share.text()), width, model.name, whole / width),
           "Give the --model that was profiled."});
    }
  }
  throw_if_any(problems);
}

}  // namespace orrery
