#pragma once

#include "base/fields.hpp"

namespace orrery {

/// The first key of every spec, shape and preset file.
constexpr Key schema_version_key{
    .name = "schema_version", .help = "the version of the format, 1", .required = true};

/// Throws InputError if the document states another version, whose keys would all be misread.
inline void check_schema_version(const Node& document) {
  for (const Node& entry : document.children()) {
    if (normal_key(entry.key()) == schema_version_key.name && as_integer(entry) != 1) {
      throw InputError(entry.where(), "schema_version " + in_quotes(entry.text()) + " is unknown",
                       "This release of Orrery reads schema_version 1.");
    }
  }
}

}  // namespace orrery
