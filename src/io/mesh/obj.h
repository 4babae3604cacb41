#pragma once

#include "io/mesh/model.h"

namespace lambent {

/// The model in `text`, the content of `file`, with the MTL files that it names. Throws InputError.
Model parse_obj(std::string_view text, const Path& file);

}  // namespace lambent
