#include "cluster/topology/real_scheduler.hpp"

#include <fmt/core.h>

#include "spec/engine/engine_presets.hpp"

namespace orrery {
namespace {

const sdk::RealEngine& real_engine_named(const std::string& engine, const Extensions& extensions,
                                         const Location& where) {
  if (extensions.real_engines.empty()) {
    throw InputError(where, "a real scheduler needs Orrery's Python package",
                     "Use the orrery command that 'pip install' or scripts/python gives you.");
  }
  if (!extensions.real_engines.contains(engine)) {
    throw InputError(where, "Orrery cannot run the real scheduler of " + engine,
                     "Use 'scheduler: modelled'.");
  }
  return extensions.real_engines.at(engine);
}

}  // namespace

Fields with_installed_engine(const Fields& pool, const Extensions& extensions) {
  if (pool.text("scheduler") != "real") {
    if (!pool.text("scheduler_cls").value_or("").empty()) {
      pool.refuse("scheduler_cls", "is a class for the real engine", "Add 'scheduler: real'.");
    }
    return pool;
  }
  if (pool.integer("pipeline_parallel_size").value_or(1) > 1) {
    pool.refuse("pipeline_parallel_size", "cannot be above 1 with a real scheduler",
                "Use 'scheduler: modelled' for a pipeline.");
  }
  const std::string engine = pool.text("engine").value_or("vllm");
  const Location where = pool.where("scheduler");
  std::string installed;
  try {
    installed = real_engine_named(engine, extensions, where).version();
  } catch (const InputError& error) {
    throw InputError(where, error.problems().front().cause, error.problems().front().remedy);
  }
  if (const std::string asked = pool.text("engine_version").value_or(installed);
      release_number(asked) != release_number(installed)) {
    pool.refuse("engine_version",
                fmt::format("is {}, but {} {} is installed", in_quotes(asked), engine, installed),
                "Remove the key, install that release, or use 'scheduler: modelled'.");
  }
  return pool.with("engine_version", Node(installed).locate(where));
}

sdk::RealEngine real_engine_for(const EngineSettings& settings, const Extensions& extensions) {
  if (!settings.is_real()) {
    return {};
  }
  const sdk::RealEngine& engine = real_engine_named(settings.engine, extensions, {});
  if (const std::string installed = engine.version(); installed != settings.engine_version) {
    throw InputError({},
                     fmt::format("this host has {} {}, but the run's first host has {}",
                                 settings.engine, installed, settings.engine_version),
                     "Install the same release on every host.");
  }
  return engine;
}

}  // namespace orrery
