#include "spec/shipped_files.hpp"

#include <doctest/doctest.h>

#include <filesystem>

#include "tests/support/files.hpp"

namespace orrery::test {
namespace {

TEST_CASE("the library holds every file of configs, byte for byte") {
  for (const ShippedFile& file : shipped_files()) {
    CHECK(read_file(source_path(std::string(file.path))) == std::string(file.text));
  }
  std::size_t on_disk = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("configs"))) {
    on_disk += entry.path().extension() == ".yaml" ? 1 : 0;
  }
  CHECK(shipped_files().size() == on_disk);
}

}  // namespace
}  // namespace orrery::test
