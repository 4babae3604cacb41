#pragma once

#include "io/mesh/model.h"

namespace lambent {

/// The model in `bytes`, the content of `file`. Throws InputError.
Model parse_ply(std::string_view bytes, const Path& file);

}  // namespace lambent
