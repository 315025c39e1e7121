#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/node.hpp"

// `known` is the document configs/hugging-face/ids.yaml.

namespace orrery {

/// Whether the text has the form OWNER/NAME, and not that of a file's name.
bool is_hugging_face_id(std::string_view text);

std::vector<std::string> known_ids(const Node& known);

/// The shape file for an id, in any case of letters; or else a null node.
Node shape_of_known_id(const Node& known, const std::string& id,
                       const std::function<Node(const std::string& name)>& shipped_shape);

}  // namespace orrery
