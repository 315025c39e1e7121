// embed FILE...: prints the definition of shipped_files(), which has these YAML files already
// parsed. To parse them each time that Orrery starts would take a tenth of a short run.

#include <fmt/core.h>

#include <span>

#include "base/document.hpp"
#include "schema/wire.hpp"
#include "spec/document_wire.hpp"

int main(int argc, char** argv) try {
  std::string table;
  fmt::print("#include \"spec/shipped_files.hpp\"\n");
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
