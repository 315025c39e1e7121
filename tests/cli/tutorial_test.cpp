#include <boost/algorithm/string/replace.hpp>
#include <doctest/doctest.h>

#include <filesystem>
#include <sstream>

#include "tests/support/program.hpp"

namespace orrery::test {
namespace {

TEST_CASE("the tutorial's commands run as they stand, on a shorter day") {
  const ScratchFolder folder;
  const std::string programs = std::filesystem::path(orrery_command({})[0]).parent_path();
  std::string printed;
  std::istringstream page(read_file(source_path("docs/tutorial.md")));
  for (std::string fence; std::getline(page, fence);) {
    if (!fence.starts_with("```")) {
      continue;
    }
    std::string block;
    for (std::string line; std::getline(page, line) && line != "```";) {
      block += line + "\n";
    }
    if (fence == "```yaml") {  // Its first line is "# NAME".
      boost::replace_all(block, "8h", "8min");
      boost::replace_all(block, "4h", "4min");
      folder.write(block.substr(2, block.find('\n') - 2), block);
    } else if (fence == "```sh") {
      const Finished finished =
          Process({"sh", "-ec", "PATH=$0:$PATH\n" + block, programs}, folder.path()).wait();
      CHECK_MESSAGE(finished.status == 0, block, finished.err);
      printed += finished.out;
    }
  }
  CHECK_CONTAINS(printed, "output tokens/s for each GPU, on h200-sxm as ");
  CHECK_CONTAINS(printed, "scheduling_policy=priority) is a trade-off against A");
  CHECK_CONTAINS(printed, "qwen3-32b is cheapest ");
  CHECK_CONTAINS(printed, "% of class chat");
}

}  // namespace
}  // namespace orrery::test
