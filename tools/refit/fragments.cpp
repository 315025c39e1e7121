#include "tools/refit/fragments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "base/document.hpp"
#include "jobs/calibrate/spec_fit.hpp"
#include "spec/machine/machine_fields.hpp"
#include "tools/refit/priors.hpp"

namespace orrery::refit {
namespace {

/// The day of the data, so that a refit on the same data changes no byte.
constexpr std::string_view data_date = "2026-12-29";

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

/// Writes the fields that `wanted` accepts, to four digits; or, if there are none, no file.
void write_fragment(const std::string& path, const MachineSpec& machine, std::string_view method,
                    const std::string& notes, const std::function<bool(std::string_view)>& wanted) {
  Node document = Node::map({{"schema_version", 1}, {"name", machine.name}, {"provenance", {}}});
  Node overrides = Node::list();
  std::string_view last_section;
  for (const MachineField& field : machine_fields()) {
    const std::string_view name = field.key.name;
    if (name == bare_path) {
      set_at(document, name, Node(true));
    }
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

std::string table_notes(const MachineData& data) {
  using enum MachineData::Tables;
  const std::string tables =
      data.tables == aiconfigurator  ? "NVIDIA's aiconfigurator kernel tables (Apache-2.0)"
      : data.tables == llmservingsim ? "LLMServingSim's kernel tables of Llama-3.1-8B in BF16 (MIT)"
                                     : "the figures that MORI (MIT) and UCCL (Apache-2.0) publish";
  return "Fitted on " + tables +
         (data.published_as == "H800" ? ", and on Mooncake's KV transfers (Apache-2.0)." : ".");
}

std::string shared_notes(const MachineSpec& machine) {
  const std::string notes =
      "No table of this GPU bears on these. As times, and as shares of its own peaks, they are "
      "the mean of the fits of its architecture or else of the Hopper and Blackwell GPUs. What "
      "no table measures is a round figure.";
  return machine.device.architecture == "blackwell-rtx"
             ? notes +
                   " Two GPUs use their PCIe link as well as two L40S do, and eight half as well."
             : notes;
}

}  // namespace

void write_fragments(const MachineFit& fit, const std::string& configs_folder) {
  const std::string folder = configs_folder + "/machines/" + std::string(fit.data.name);
  const auto on_tables = [&](std::string_view path) {
    return fit.table_paths.contains(path) ||
           (path.starts_with("fitted_law.range.") && fit.tables.range.max_step_tokens > 0);
  };
  const auto is_shared = [&](std::string_view path) {
    return std::ranges::count(priors(), path, &Prior::path) > 0 && !on_tables(path) &&
           timing_value(fit.machine, path) > 0;
  };
  write_fragment(folder + "/kernels.yaml", fit.machine, "fitted", table_notes(fit.data), on_tables);
  write_fragment(folder + "/shared.yaml", fit.machine, "assumed", shared_notes(fit.machine),
                 is_shared);
}

}  // namespace orrery::refit
