#pragma once

#include "io/mesh/model.h"

namespace lambent {

/// The model in `bytes`, the content of an STL, glTF, GLB, Collada or FBX `file`. Throws InputError.
Model import_model(std::string bytes, const Path& file);

}  // namespace lambent
