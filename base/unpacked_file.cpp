#include "base/unpacked_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <memory>

#include "base/problem.hpp"

namespace orrery {

std::string read_unpacked(const std::string& path) {
  constexpr std::size_t most_bytes = std::size_t{256} << 20;
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) {
    throw InputError({path}, fmt::format("cannot be read: {}", std::strerror(errno)),
                     "Check the path.");
  }
  std::string text;
  std::string block(std::size_t{1} << 16, '\0');
  for (int count = 0;
       (count = gzread(file.get(), block.data(), static_cast<unsigned>(block.size()))) > 0;) {
    if (text.append(block, 0, count).size() > most_bytes) {
      throw InputError({path}, "is larger than 256 MiB", "Use a part of it.");
    }
  }
  int error = Z_OK;
  if (const std::string message = gzerror(file.get(), &error); error != Z_OK) {
    throw InputError({path}, "cannot be read to its end" + message.substr(path.size()),
                     "Check that the file is whole.");
  }
  return text;
}

}  // namespace orrery
