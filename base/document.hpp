#pragma once

#include <string>

#include "base/node.hpp"

namespace orrery {

/// Limits on a topology, spec or model file. They also hold after aliases are expanded.
constexpr std::size_t max_document_bytes = std::size_t{16} << 20;
constexpr int max_document_depth = 64;

/// Parses YAML, and so JSON too. `file` names the text in locations. Throws InputError.
Node parse_document(const std::string& text, const std::string& file);

/// Reads and parses a file. `named_at` is where the user asked for it. Throws InputError.
Node read_document(const std::string& path, const Location& named_at = {});

/// YAML that `parse_document` reads back as the same values.
std::string to_yaml(const Node& node);

}  // namespace orrery
