#include "spec/model/model_shape.hpp"

#include <algorithm>

namespace orrery {
namespace {

template <class Predicate>
std::int64_t count_layers(const ModelShape& model, const Predicate& counts) {
  std::int64_t layers = 0;
  for (const LayerGroup& group : model.groups) {
    layers += counts(group) ? group.size() : 0;
  }
  return layers;
}

}  // namespace

std::vector<MatrixName> Mlp::matrices() {
  return {{"gate_up_proj", {"gate_proj", "up_proj"}}, {"down_proj", {"down_proj"}}};
}

std::map<std::string, std::vector<MatrixName>> LayerGroup::matrices_by_part() const {
  std::map<std::string, std::vector<MatrixName>> parts;
  if (mixer->is_present) {
    parts.emplace(mixer->part, mixer->matrices());
  }
  if (mlp.intermediate_size > 0) {
    parts.emplace(mlp.part(), Mlp::matrices());
  }
  if (mlp.has_experts()) {
    parts["experts"] = {};
  }
  return parts;
}

std::int64_t ModelShape::layers_of_kind(std::string_view kind) const {
  return count_layers(*this, [&](const LayerGroup& group) {
    return group.mixer->kind == kind || group.mixer->general_kind == kind;
  });
}

std::int64_t ModelShape::layers_keeping(Retention retention) const {
  return count_layers(*this,
                      [&](const LayerGroup& group) { return group.mixer->retention == retention; });
}

std::int64_t ModelShape::window_tokens() const {
  std::int64_t tokens = 0;
  for (const LayerGroup& group : groups) {
    tokens = std::max(tokens, group.mixer->window_tokens);
  }
  return tokens;
}

std::int64_t ModelShape::sublayers() const {
  return count_layers(*this, [](const LayerGroup& group) { return group.mixer->is_present; }) +
         count_layers(*this, [](const LayerGroup& group) { return group.mlp != Mlp{}; });
}

std::int64_t ModelShape::dense_layers() const {
  return count_layers(*this, [](const LayerGroup& group) {
    return !group.mlp.has_experts() && group.mlp.intermediate_size > 0;
  });
}

Mlp ModelShape::expert_mlp() const {
  const auto found = std::ranges::find_if(groups, &Mlp::has_experts, &LayerGroup::mlp);
  return found != groups.end() ? found->mlp : Mlp{};
}

}  // namespace orrery
