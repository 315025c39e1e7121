#include "spec/shipped_files.hpp"

#include <doctest/doctest.h>

#include <filesystem>

#include "base/document.hpp"
#include "schema/wire.hpp"
#include "spec/document_wire.hpp"
#include "tests/support/files.hpp"

namespace orrery::test {
namespace {

TEST_CASE("the library holds every file of configs, parsed") {
  for (const ShippedFile& file : shipped_files()) {
    CHECK(to_yaml(read_document(source_path(std::string(file.path)))) ==
          to_yaml(from_wire(Decoded<wire::Node>(file.frame).root())));
  }
  std::size_t on_disk = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("configs"))) {
    on_disk += entry.path().extension() == ".yaml" ? 1 : 0;
  }
  CHECK(shipped_files().size() == on_disk);
}

}  // namespace
}  // namespace orrery::test
