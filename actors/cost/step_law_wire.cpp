#include "cost/step_law_wire.hpp"

#include <capnp/dynamic.h>

#include <stdexcept>

namespace orrery {
namespace {

// These lists pair each coefficient with its field in schema/cost.capnp, for writing and reading.

void each_field(Line& law, const auto& visit) {
  visit("fixedS", law.fixed_s);
  visit("eachS", law.each_s);
}

void each_field(Roofline& law, const auto& visit) {
  visit("floorS", law.floor_s);
  visit("weightsS", law.weights_s);
  visit("memorySPerRow", law.memory_s_per_row);
  visit("computeSPerRow", law.compute_s_per_row);
  visit("serialShare", law.serial_share);
}

void each_field(ExpertsLaw& law, const auto& visit) {
  visit("routing", law.routing);
  visit("weightsS", law.weights_s);
  visit("computeSPerToken", law.compute_s_per_token);
  visit("serialShare", law.serial_share);
  visit("chances", law.chances);
  visit("lead", law.lead);
  visit("held", law.held);
  visit("choicesPerToken", law.choices_per_token);
  visit("popularityVariance", law.popularity_variance);
  visit("movingSPerToken", law.moving_s_per_token);
}

void each_field(ChunkAttention& law, const auto& visit) {
  visit("windowTokens", law.window_tokens);
  visit("memorySPerToken", law.memory_s_per_token);
  visit("computeSPerPair", law.compute_s_per_pair);
  visit("sPerNewToken", law.s_per_new_token);
  visit("sPerCachedToken", law.s_per_cached_token);
}

void each_field(DecodeAttention& law, const auto& visit) {
  visit("byRequest", law.by_request);
  visit("sPerContextToken", law.s_per_context_token);
  visit("sPerWindowToken", law.s_per_window_token);
  visit("sPerMeanContextToken", law.s_per_mean_context_token);
}

void each_field(AllReduceLaw& law, const auto& visit) {
  visit("direct", law.direct);
  visit("ring", law.ring);
}

void each_field(ExchangeLaw& law, const auto& visit) {
  visit("latencyS", law.latency_s);
  visit("sPerOwnToken", law.s_per_own_token);
  visit("sPerOtherToken", law.s_per_other_token);
}

void each_field(LoraLaw& law, const auto& visit) {
  visit("floorS", law.floor_s);
  visit("sPerAdapter", law.s_per_adapter);
  visit("expertsSPerAdapter", law.experts_s_per_adapter);
  visit("expertsSPerToken", law.experts_s_per_token);
  visit("memorySPerToken", law.memory_s_per_token);
  visit("computeSPerToken", law.compute_s_per_token);
  visit("gpuLoadS", law.gpu_load_s);
  visit("diskLoadS", law.disk_load_s);
}

void each_field(StepRange& law, const auto& visit) {
  visit("maxStepTokens", law.max_step_tokens);
  visit("maxRequests", law.max_requests);
  visit("maxContextTokens", law.max_context_tokens);
}

void each_field(PassLaw& law, const auto& visit) {
  visit("elementwise", law.elementwise);
  visit("attentionProjection", law.attention_projection);
  visit("mlp", law.mlp);
  visit("experts", law.experts);
  visit("allReduce", law.all_reduce);
  visit("allToAll", law.all_to_all);
  visit("prefillAllToAll", law.prefill_all_to_all);
  visit("lmHead", law.lm_head);
  visit("sampling", law.sampling);
  visit("prefillFloorS", law.prefill_floor_s);
  visit("fullPrefill", law.full_prefill);
  visit("windowPrefill", law.window_prefill);
  visit("attentionDecode", law.attention_decode);
}

void each_field(StepLaw& law, const auto& visit) {
  visit("model", static_cast<PassLaw&>(law));
  visit("drafter", law.drafter);
  visit("draftTokens", law.draft_tokens);
  visit("otherRanks", law.other_ranks);
  visit("minSplitDecodeTokens", law.min_split_decode_tokens);
  visit("minSplitPrefillTokens", law.min_split_prefill_tokens);
  visit("pipelineSend", law.pipeline_send);
  visit("sPerLoadedToken", law.s_per_loaded_token);
  visit("lora", law.lora);
  visit("exposedHost", law.exposed_host);
  visit("overlappedHost", law.overlapped_host);
  visit("eagerLaunchS", law.eager_launch_s);
  visit("frontEnd", law.front_end);
  visit("frontEndDelayS", law.front_end_delay_s);
  visit("maxDecodeGraphTokens", law.max_decode_graph_tokens);
  visit("maxPrefillGraphTokens", law.max_prefill_graph_tokens);
  visit("range", law.range);
}

template <class Value>
void write_coefficients(capnp::DynamicStruct::Builder out, const char* name, Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    out.set(name, value);
  } else if constexpr (std::ranges::range<Value>) {
    out.init(name, std::tuple_size_v<Value>);
    auto list = out.get(name).as<capnp::List<double>>();
    for (unsigned i = 0; i < list.size(); ++i) {
      list.set(i, value[i]);
    }
  } else {
    const auto part = out.init(name).as<capnp::DynamicStruct>();
    each_field(value, [&](const char* key, auto& field) { write_coefficients(part, key, field); });
  }
}

void require_in_range(bool holds) {
  if (!holds) {
    throw std::invalid_argument("a coefficient of a plan's law is out of range");
  }
}

template <class Value>
void read_coefficients(const capnp::DynamicValue::Reader& in, Value& value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    value = in.as<Value>();
    require_in_range(value >= 0);
  } else if constexpr (std::ranges::range<Value>) {
    const auto list = in.as<capnp::DynamicList>();
    require_in_range(list.size() == value.size());
    for (unsigned i = 0; i < list.size(); ++i) {
      read_coefficients(list[i], value[i]);
    }
  } else {
    const auto part = in.as<capnp::DynamicStruct>();
    each_field(value,
               [&](const char* key, auto& field) { read_coefficients(part.get(key), field); });
  }
}

}  // namespace

void to_wire(const StepLaw& law, wire::StepLaw::Builder out) {
  StepLaw copy = law;
  each_field(copy, [&](const char* key, auto& field) { write_coefficients(out, key, field); });
}

StepLaw from_wire(wire::StepLaw::Reader in) {
  StepLaw law;
  read_coefficients(in, law);
  // A plan prices steps as soon as it is built, so these cannot wait to be checked there.
  require_in_range(std::ranges::max(law.experts.chances) <= 1 &&
                   std::ranges::max(law.drafter.experts.chances) <= 1 &&
                   law.drafter.window_prefill.window_tokens <= 0x1p40 &&
                   std::max(law.draft_tokens, law.other_ranks) <= 1024);
  return law;
}

}  // namespace orrery
