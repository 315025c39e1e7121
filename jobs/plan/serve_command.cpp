#include "jobs/plan/serve_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstring>

#include "spec/engine/engine_types.hpp"
#include "spec/engine/pool_facts.hpp"

namespace orrery {
namespace {

/// What the `options` of an engine's file add to its command.
struct CommandParts {
  std::string environment;
  std::string flags;
  std::vector<std::string> notes;

  /// Returns whether the option applies.
  bool add(const Node& option, const Node& facts) {
    if (!applies_to(option, facts)) {
      return false;
    }
    for (const auto& [key, words] : {std::pair("environment", &environment), {"flags", &flags}}) {
      const std::string more = text_with_facts(option, key, facts, shell_word);
      *words += more.empty() ? "" : " " + more;
    }
    if (std::string note = text_with_facts(option, "note", facts); !note.empty()) {
      notes.push_back(std::move(note));
    }
    if (const Node* choices = option.find("first_of")) {
      for (const Node& choice : choices->children()) {
        if (add(choice, facts)) {
          break;
        }
      }
    }
    return true;
  }
};

}  // namespace

ServeCommand serve_command(const Pool& pool, const ModelShape& model,
                           const std::optional<std::string>& checkpoint) {
  const Node* program = pool.engine_document.find("command");
  if (program == nullptr) {
    return {"", {"Orrery writes command lines for vLLM and SGLang only."}};
  }
  const EngineSettings& settings = pool.settings;
  const bool needs_other_weights =
      settings.quantization != model.quantization && !quantizes_on_load(settings, model);
  const bool has_folder = checkpoint && !needs_other_weights;
  CommandParts parts;
  if (!has_folder) {
    parts.notes.push_back(fmt::format("Set MODEL to the folder or Hugging Face name of {}{}.",
                                      in_quotes(model.name),
                                      needs_other_weights ? " in " + settings.quantization : ""));
  }
  const Node facts = pool_facts(pool.machine, model, settings)
                         .set("cpu_blocks", kv_layout(model, settings, pool.memory).cpu_blocks);
  for (const Node& option : pool.engine_document.at("options").children()) {
    parts.add(option, facts);
  }
  if (model.remote_code) {
    parts.notes.emplace_back(
        "This model's recipes pass --trust-remote-code, which runs Python from the checkpoint. Add "
        "it if you trust that.");
  }
  if (settings.role != PoolRole::both) {
    parts.notes.emplace_back("It needs a router that pairs prefill and decode replicas.");
  }
  return {fmt::format("{}{} {}{}",
                      parts.environment.empty() ? "" : "/usr/bin/env" + parts.environment + " ",
                      program->text(), has_folder ? shell_word(*checkpoint) : R"("$MODEL")",
                      parts.flags),
          parts.notes};
}

}  // namespace orrery
