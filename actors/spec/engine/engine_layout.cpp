#include "spec/engine/engine_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "spec/model/gpu_shard.hpp"

namespace orrery {
namespace {

constexpr double most_draft_tokens = 128;

constexpr auto speculation_keys = std::to_array<Key>({
    {.name = "num_speculative_tokens",
     .type = Key::Type::integer,
     .help = "the tokens drafted for a request in a step",
     .min = 1,
     .max = most_draft_tokens,
     .required = true},
    {.name = "acceptance_length",
     .type = Key::Type::number,
     .help = "the mean tokens that a request gains in a step, as measured on your traffic",
     .min = 1,
     .required = true},
    {.name = "method",
     .type = Key::Type::text,
     .help = "the drafter",
     .choices = "mtp eagle eagle3 draft_model"},
    {.name = "model", .help = "a separate draft model: a name, a path or a shape"},
});

std::string usual_draft_method(const ModelShape& model, const ModelShape* draft) {
  if (draft == nullptr) {
    return model.mtp_layers > 0 ? "mtp" : "eagle";
  }
  return draft->target_states > 2                         ? "eagle3"
         : draft->target_states > 0 || draft->layers == 1 ? "eagle"
                                                          : "draft_model";
}

void check_pipeline(const EngineSettings& settings, const Fields& pool, const ModelShape& model) {
  const std::int64_t stages = settings.pipeline_parallel_size;
  if (stages > model.layers) {
    pool.refuse("pipeline_parallel_size",
                fmt::format("is {}, but the model has only {} layers", stages, model.layers),
                fmt::format("Lower it to {} or less: a stage holds whole layers.", model.layers));
  }
}

void check_expert_group(const EngineSettings& settings, const Fields& pool,
                        const ModelShape& model) {
  const Experts experts = model.experts();
  const std::int64_t width = settings.expert_group_size();
  if (!settings.enable_expert_parallel) {
    if (settings.data_parallel_size > 1 && !shares_experts(model, settings)) {
      pool.refuse("data_parallel_size",
                  fmt::format("is {}, and {} GPUs cannot evenly slice an expert of width {}",
                              settings.data_parallel_size, width, experts.intermediate_size),
                  "Set enable_expert_parallel, so that each GPU holds whole experts.");
    }
  } else if (!model.has_experts()) {
    pool.refuse("enable_expert_parallel",
                fmt::format("is set, but {} has no experts, and the engine refuses that",
                            in_quotes(model.name)),
                "Remove the key.");
  } else if (width % settings.expert_parallel_width() != 0 ||
             (settings.expert_parallel_size > 0 && !shares_experts(model, settings))) {
    pool.refuse(
        "expert_parallel_size",
        fmt::format("is {}, which does not evenly divide {} experts of width {} among {} GPUs",
                    settings.expert_parallel_size, experts.count, experts.intermediate_size, width),
        "Write a divisor of tensor_parallel_size x data_parallel_size, or remove the key.");
  } else if (!shares_experts(model, settings)) {
    pool.refuse(
        "enable_expert_parallel",
        fmt::format("is set for {} GPUs, but a layer has only {} experts", width, experts.count),
        fmt::format("Keep tensor_parallel_size x data_parallel_size to {} or less.",
                    experts.count));
  }
}

void check_cpu_tier(const EngineSettings& settings, const Fields& pool, const MachineSpec& machine,
                    const ModelShape& model) {
  if (model.keeps_state() && !settings.kv_rules.frees_window_blocks_with_connector) {
    pool.refuse("kv_offloading_size",
                fmt::format("is set, but {} {} cannot offload a model with linear attention",
                            settings.engine, settings.engine_version),
                "Remove the key, or use vllm 0.22 or later.");
  } else if (!settings.enable_prefix_caching) {
    pool.refuse("kv_offloading_size", "is set, but enable_prefix_caching is off",
                "Turn it on: only cached prefixes are offloaded.");
  }
  if (machine.host_link.link_bandwidth_bytes_per_s == 0) {
    pool.refuse("kv_offloading_size",
                fmt::format("is set, but machine {} has no interconnect.host_link",
                            in_quotes(machine.name)),
                "Add its link_bandwidth_bytes_per_s and derate to the spec.");
  }
}

}  // namespace

std::span<const Key> speculative_keys() {
  return speculation_keys;
}

Speculation read_speculation(const Fields& pool, const ModelShape& model, const Node& draft_shape) {
  const Node* given = pool.node("speculative");
  if (given == nullptr) {
    return {};
  }
  const Fields fields = pool.section(*given, speculation_keys, "speculative");
  Speculation speculation{fields.integer("num_speculative_tokens").value_or(0),
                          fields.number("acceptance_length").value_or(1),
                          fields.text("method").value_or("")};
  if (const Node* named = fields.node("model")) {
    speculation.model = named->text();
    speculation.shape_document = named->is_map() ? *named : draft_shape;
  }
  // MTP layers are the served checkpoint's own, also where an engine loads them from a second file.
  if (speculation.method == "mtp") {
    speculation.shape_document = {};
  } else if (!speculation.shape_document.is_null()) {
    speculation.shape = std::make_shared<ModelShape>(read_model_shape(speculation.shape_document));
  }
  if (speculation.method.empty()) {
    speculation.method = usual_draft_method(model, speculation.shape.get());
  } else if (speculation.method == "draft_model" && fields.node("model") == nullptr) {
    fields.refuse("method", "is draft_model, but there is no model", "Name it under 'model'.");
  }
  // Sizes of one vocabulary differ a little by their padding.
  if (speculation.method == "draft_model" && speculation.shape && model.vocab_size > 0 &&
      std::abs(speculation.shape->vocab_size - model.vocab_size) > model.vocab_size / 100) {
    fields.refuse("model",
                  "has another vocabulary than the served model, so it cannot draft for it",
                  "Use a small model of the same family.");
  }
  const std::int64_t most = speculation.num_speculative_tokens + 1;
  if (most > 1 && speculation.acceptance_length > static_cast<double>(most)) {
    fields.refuse("acceptance_length",
                  fmt::format("is {}, but a step yields at most num_speculative_tokens + 1 tokens",
                              speculation.acceptance_length),
                  fmt::format("Write a number from 1 to {}.", most));
  }
  return speculation;
}

Node to_node(const Speculation& speculation) {
  if (speculation.num_speculative_tokens == 0) {
    return {};
  }
  Node map = Node::map({{"method", speculation.method},
                        {"num_speculative_tokens", speculation.num_speculative_tokens},
                        {"acceptance_length", speculation.acceptance_length}});
  if (speculation.shape) {
    return map.set("model", speculation.shape_document);
  }
  return map;
}

bool Speculation::operator==(const Speculation& other) const {
  return to_json(to_node(*this)) == to_json(to_node(other));
}

std::string wider_layout_key(const EngineSettings& settings) {
  if (settings.pipeline_parallel_size > 1) {
    return "pipeline_parallel_size";
  }
  if (settings.data_parallel_size > 1) {
    return "data_parallel_size";
  }
  if (settings.enable_expert_parallel) {
    return "enable_expert_parallel";
  }
  return settings.speculative.num_speculative_tokens > 0 ? "speculative" : "";
}

bool shares_experts(const ModelShape& model, const EngineSettings& settings) {
  const std::int64_t sets = settings.expert_parallel_width();
  const std::int64_t slices = std::max<std::int64_t>(1, settings.expert_group_size() / sets);
  return (sets == 1 || sets <= model.experts().count) &&
         model.experts().intermediate_size % slices == 0;
}

void check_layout(const EngineSettings& settings, const Fields& pool, const MachineSpec& machine,
                  const ModelShape& model) {
  if (settings.pipeline_parallel_size > 1) {
    check_pipeline(settings, pool, model);
  }
  check_expert_group(settings, pool, model);
  for (const auto& [key, is_set] : {std::pair("enable_eplb", settings.enable_eplb),
                                    {"num_redundant_experts", settings.num_redundant_experts > 0},
                                    {"expert_parallel_size", settings.expert_parallel_size > 1}}) {
    if (is_set && !settings.enable_expert_parallel) {
      pool.refuse(key, "is set, but enable_expert_parallel is off",
                  "Turn it on, or remove the key.");
    }
  }
  if (const auto& draft = settings.speculative.shape;
      draft && !splits_evenly(*draft, settings.tensor_parallel_size)) {
    pool.refuse("speculative",
                fmt::format("names a model whose heads and MLPs {} GPUs cannot share evenly",
                            settings.tensor_parallel_size),
                "Use another draft model, or a tensor_parallel_size that suits both.");
  }
  const std::int64_t verified = settings.speculative.num_speculative_tokens + 1;
  if (settings.max_num_batched_tokens < verified) {
    pool.refuse("max_num_batched_tokens",
                fmt::format("is {}, but a request verifies {} tokens in a step",
                            settings.max_num_batched_tokens, verified),
                fmt::format("Raise it to {}, or lower num_speculative_tokens.", verified));
  }
  if (settings.kv_offloading_size) {
    check_cpu_tier(settings, pool, machine, model);
  }
}

}  // namespace orrery
