// embed FILE...: prints the definitions of shipped_files(), which has these YAML files already
// parsed, and of shipped_evidence(). To read them each time that Orrery starts would take a tenth
// of a short run.

#include <fmt/ranges.h>

#include <span>

#include "base/document.hpp"
#include "schema/wire.hpp"
#include "spec/document_wire.hpp"
#include "spec/evidence/measured_cells.hpp"

namespace {

std::string code_of(std::initializer_list<orrery::sdk::Range> ranges) {
  std::string code;
  for (const auto& [low, high] : ranges) {
    code += fmt::format("{{{:a}, {:a}}}, ", low, high);
  }
  return code;
}

void print_evidence(const orrery::EvidenceTable& table) {
  fmt::print("[[gnu::cold]] orrery::EvidenceTable orrery::shipped_evidence() {{\n");
  fmt::print("EvidenceTable table{{{{{{\n");
  for (const auto& [tpot, ttft, split_ttft, throughput] : table.factors_by_level) {
    fmt::print("{{{}}},\n", code_of({tpot, ttft, split_ttft, throughput}));
  }
  fmt::print("}}}}}};\n");
  for (const auto& [traits, runs] : table.cells) {
    // A binding names every member, so a new one cannot be forgotten.
    const auto& [model, type, parameters, machine, engine, layout, split_pools, drafts, mechanisms,
                 gpus, concurrency, input, output] = traits;
    fmt::print("table.cells.push_back({{{{{:?}, {:?}, {}, {:?}, {:?}, {:?}, {}, {}, ", model, type,
               parameters, machine, engine, layout, split_pools, drafts);
    fmt::print("std::initializer_list<std::string>{{{:?}}}, {}}}, {}}});\n",
               fmt::join(mechanisms, ", "), code_of({gpus, concurrency, input, output}), runs);
  }
  fmt::print("return table;\n}}\n");
}

}  // namespace

int main(int argc, char** argv) try {
  std::string table;
  fmt::print("#include \"spec/evidence/measured_cells.hpp\"\n");
  fmt::print("#include \"spec/shipped_files.hpp\"\n");
  print_evidence(orrery::read_evidence_table(orrery::read_document("configs/evidence.yaml")));
  for (int index = 1; index < argc; ++index) {
    const orrery::Node document = orrery::read_document(argv[index]);
    const orrery::Frame frame = orrery::encode<orrery::wire::Node>(
        [&](orrery::wire::Node::Builder out) { to_wire(document, out); });
    fmt::print("alignas(8) static const char shipped_frame_{}[] = \"", index);
    for (const char byte : frame) {
      fmt::print("\\{:o}", static_cast<unsigned char>(byte));
    }
    fmt::print("\";\n");
    table +=
        fmt::format("{{\"{}\", {{shipped_frame_{}, {}}}}},\n", argv[index], index, frame.size());
  }
  fmt::print(
      "std::span<const orrery::ShippedFile> orrery::shipped_files() {{\n"
      "static constexpr ShippedFile files[]{{\n{}}};\nreturn files;\n}}\n",
      table);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
