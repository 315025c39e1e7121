#include "spec/engine/startup_rules.hpp"

#include <algorithm>

#include "spec/engine/pool_facts.hpp"

namespace orrery {
namespace {

bool only_warns(const Node& rule) {
  return rule.find("warning") != nullptr;
}

}  // namespace

StartupRules::StartupRules(const Node& engine_document) {
  if (const Node* rules = engine_document.find("startup_rules")) {
    rules_ = *rules;
  }
}

void StartupRules::check(const Fields& pool, const MachineSpec& machine, const ModelShape& model,
                         const EngineSettings& settings, Problems& warnings) const {
  const Node facts = pool_facts(machine, model, settings);
  for (const Node& rule : rules_.children()) {
    if (!applies_to(rule, facts)) {
      continue;
    }
    const auto text = [&](std::string_view key) { return text_with_facts(rule, key, facts); };
    const std::string key = text("key");
    if (only_warns(rule)) {
      warnings.push_back(
          {pool.where(key), pool.path_of(key) + " " + text("warning"), text("remedy")});
    } else {
      pool.refuse(key, text("refusal"), text("remedy"));
    }
  }
}

bool StartupRules::allow(const MachineSpec& machine, const ModelShape& model,
                         const EngineSettings& settings) const {
  const Node facts = pool_facts(machine, model, settings);
  return std::ranges::none_of(rules_.children(), [&](const Node& rule) {
    return !only_warns(rule) && applies_to(rule, facts);
  });
}

}  // namespace orrery
