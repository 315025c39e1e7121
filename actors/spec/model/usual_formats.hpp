#pragma once

#include "spec/model/model_shape.hpp"

namespace orrery {

/// Whether published checkpoints of such a model in this format leave a matrix wider. It decides
/// where a pool asks for a format, and so no checkpoint says. `matrix` is a part and a name, as in
/// `attention.o_proj`, or else `mtp`.
bool usually_stays_wide(const ModelShape& model, std::string_view quantization,
                        std::string_view matrix);

/// The format that such checkpoints give the other matrices.
MatrixFormat usual_format(const ModelShape& model, const std::string& quantization);

}  // namespace orrery
