#include "tools/refit/fragments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "base/document.hpp"
#include "spec/machine/machine_fields.hpp"
#include "tools/refit/priors.hpp"

namespace orrery::refit {
namespace {

/// The day of the data, so that a refit on the same data changes no byte.
constexpr std::string_view data_date = "2026-12-25";

void set_at(Node& map, std::string_view path, const Node& value) {
  const std::size_t dot = path.find('.');
  if (dot == std::string_view::npos) {
    map.set(path, value);
    return;
  }
  const Node* section = map.find(path.substr(0, dot));
  Node inner = section == nullptr ? Node::map() : *section;
  set_at(inner, path.substr(dot + 1), value);
  map.set(path.substr(0, dot), inner);
}

bool has(std::span<const std::string_view> paths, std::string_view path) {
  return std::ranges::find(paths, path) != paths.end();
}

/// Writes the fields that `wanted` accepts, to four digits; or, if there are none, no file.
void write_fragment(const std::string& path, const MachineSpec& machine, std::string_view method,
                    const std::string& notes, const std::function<bool(std::string_view)>& wanted) {
  Node document = Node::map({{"schema_version", 1}, {"name", machine.name}, {"provenance", {}}});
  Node overrides = Node::list();
  std::string_view last_section;
  for (const MachineField& field : machine_fields()) {
    const std::string_view name = field.key.name;
    if (!wanted(name)) {
      continue;
    }
    const double value = timing_value(machine, name);
    set_at(document, name,
           Node::plain(field.key.type == Key::Type::integer ? fmt::format("{:.0f}", value)
                                                            : fmt::format("{:.4g}", value)));
    if (const std::string_view section = name.substr(0, name.find('.')); section != last_section) {
      overrides.append(last_section = section);
    }
  }
  std::remove(path.c_str());
  if (last_section.empty()) {
    return;
  }
  document.set("provenance", Node::map({{"authored_by", "Orrery"},
                                        {"date", data_date},
                                        {"method", method},
                                        {"notes", notes},
                                        {"overrides", overrides}}));
  std::ofstream out(path);
  if (!(out << "# Written by scripts/refit.\n" << to_yaml(document) << std::flush)) {
    throw InputError({path}, "cannot be written", "Check that its folder exists and is writable.");
  }
}

std::string table_notes(const MachineFit& fit) {
  return fit.data.tables == MachineData::Tables::aiconfigurator
             ? "Fitted on NVIDIA's aiconfigurator kernel tables (Apache-2.0)."
             : "Fitted on LLMServingSim's kernel tables of Llama-3.1-8B in BF16 (MIT).";
}

std::string serving_notes(const MachineFit& fit) {
  if (fit.data.tables == MachineData::Tables::llmservingsim) {
    return "Fitted on one overloaded run from LLMServingSim (MIT). One run says little, so these "
           "stay close to the kernel tables and to the hosts of h100-sxm and b200.";
  }
  if (fit.data.name == "a100-sxm-80gb") {
    return fmt::format(
        "Fitted on {} burst runs from GPUStack (Apache-2.0), whose flags are not all known. They "
        "say little of small batches and of the host.",
        fit.runs);
  }
  return fmt::format("Fitted on {} InferenceMAX runs of October 2025 (Apache-2.0).{}", fit.runs,
                     fit.is_amd() ? " There are no kernel tables for this GPU, and no run has a "
                                    "dense model in BF16."
                                  : "");
}

std::string shared_notes(const MachineFit& fit) {
  return fmt::format(
      "No serving run of this machine bears on these. They follow the fits of h100-sxm and b200 "
      "or, where those have no measurement either, are round figures.{}",
      fit.data.links_like.empty()
          ? ""
          : fmt::format(" The all-reduce is that of {}.", fit.data.links_like));
}

}  // namespace

void write_fragments(const MachineFit& fit, const std::string& configs_folder) {
  const std::string folder = configs_folder + "/machines/" + std::string(fit.data.name);
  const auto is_range = [](std::string_view path) { return path.starts_with("fitted_law.range."); };
  const auto on_tables = [&](std::string_view path) {
    return has(fit.table_paths, path) || (is_range(path) && !fit.table_paths.empty());
  };
  const auto on_runs = [&](std::string_view path) {
    return has(fit.serving_paths, path) || (is_range(path) && fit.runs > 0);
  };
  const auto is_shared = [&](std::string_view path) {
    return std::ranges::count(priors(), path, &Prior::path) > 0 && !on_runs(path) &&
           (!on_tables(path) || timing_value(fit.serving, path) != timing_value(fit.kernels, path));
  };
  write_fragment(folder + "/kernels.yaml", fit.kernels, "fitted", table_notes(fit), on_tables);
  write_fragment(folder + "/serving.yaml", fit.serving, "fitted", serving_notes(fit), on_runs);
  write_fragment(folder + "/shared.yaml", fit.serving, "assumed", shared_notes(fit), is_shared);
}

}  // namespace orrery::refit
