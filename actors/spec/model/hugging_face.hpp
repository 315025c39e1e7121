#pragma once

#include "base/node.hpp"

namespace orrery {

/// Whether the document is a Hugging Face config.json, not a shape file.
bool is_hugging_face_config(const Node& document);

/// The shape file for a config.json. `quant_config` is the hf_quant_config.json beside it, or a
/// null node. Throws InputError, naming each feature that is not modelled.
Node shape_from_hugging_face(const Node& config, const Node& quant_config);

}  // namespace orrery
