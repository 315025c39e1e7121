#pragma once

#include <string>

#include "base/document.hpp"
#include "spec/engine/engine_presets.hpp"
#include "spec/engine/engine_settings.hpp"
#include "tests/support/deployment.hpp"
#include "tests/support/files.hpp"
#include "tests/support/shapes.hpp"

namespace orrery::test {

/// A file of configs/, such as `models/qwen3-8b`.
inline Node shipped_file(const std::string& name) {
  return read_document(source_path("configs/" + name + ".yaml"));
}

/// A pool of vLLM that names no release gets the one whose start-up logs the tests quote.
inline Node with_logged_release(const Node& keys) {
  const Node* engine = keys.find("engine");
  const bool is_open =
      keys.find("engine_version") == nullptr && (engine == nullptr || engine->text() == "vllm");
  return !is_open ? keys : Node(keys.is_map() ? keys : Node::map()).set("engine_version", "0.19");
}

/// A shipped model on a shipped machine, with a pool's keys given as YAML. Throws InputError.
struct ShippedPool {
  ShippedPool(const std::string& model_name, const std::string& pool,
              const std::string& machine_name = "h100-sxm")
      : machine(read_machine_spec(shipped_machine(machine_name))),
        shape(shipped_file("models/" + model_name)),
        model(read_model_shape(shape)) {
    resolve(pool);
  }

  void reshape(const std::string& keys) { model = reshaped(shape, keys); }

  void resolve(const std::string& pool) {
    Problems problems;
    const Fields fields(with_logged_release(parse_document(pool, "pool.yaml")), engine_keys(),
                        "main", problems);
    settings = resolve_engine_settings(fields, read_engine_presets(shipped_file("engines/vllm")),
                                       machine, model, warnings);
    throw_if_any(problems);
  }

  MachineSpec machine;
  Node shape;
  ModelShape model;
  EngineSettings settings;
  Problems warnings;
};

}  // namespace orrery::test
