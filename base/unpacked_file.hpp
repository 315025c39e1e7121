#pragma once

#include <string>

namespace orrery {

/// A file's bytes, unpacked if it is gzipped. Throws InputError, also beyond 256 MiB.
std::string read_unpacked(const std::string& path);

}  // namespace orrery
