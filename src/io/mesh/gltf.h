#pragma once

#include "io/mesh/model.h"

namespace lambent {

/// The part of a glTF or GLB file that Assimp lacks or gets wrong. It refuses what Assimp would misread or choke on,
/// and returns a model with no parts: the file's cameras, its lights, and what will not be drawn.
Model survey_gltf(std::string_view bytes, const Path& file);

}  // namespace lambent
