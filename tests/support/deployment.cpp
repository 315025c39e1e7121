#include "tests/support/deployment.hpp"

#include "base/document.hpp"
#include "cost/resolver.hpp"
#include "spec/engine/engine_presets.hpp"
#include "tests/support/files.hpp"
#include "tests/support/registry.hpp"

namespace orrery::test {

Node shipped_machine(const std::string& name) {
  return DirectRegistry().load(SpecKind::machine, name).document;
}

DeploymentDocuments documents_for(const std::string& model_name, const std::string& machine_name,
                                  const std::string& pool_yaml) {
  const auto shipped = [](const std::string& name) {
    return read_document(source_path("configs/" + name + ".yaml"));
  };
  const Node machine = shipped_machine(machine_name);
  const Node model = shipped("models/" + model_name);
  Problems problems;
  Problems warnings;
  const Node keys = pool_yaml.empty() ? Node::map() : parse_document(pool_yaml, "pool.yaml");
  const Fields pool(keys, engine_keys(), "pool", problems);
  const EngineSettings settings =
      resolve_engine_settings(pool, read_engine_presets(shipped("engines/vllm")),
                              read_machine_spec(machine), read_model_shape(model), warnings);
  throw_if_any(problems);
  return {machine, model, to_document(settings)};
}

std::shared_ptr<const PricePlan> plan_for(const std::string& model_name,
                                          const std::string& machine_name,
                                          const std::string& pool_yaml) {
  const DeploymentDocuments documents = documents_for(model_name, machine_name, pool_yaml);
  return CostResolver(read_machine_spec(documents.machine), read_model_shape(documents.model),
                      read_engine_settings(documents.engine_settings))
      .plan();
}

}  // namespace orrery::test
