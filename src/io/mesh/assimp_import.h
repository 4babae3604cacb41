#pragma once

#include <assimp/scene.h>

#include <memory>

#include "io/mesh/model.h"

namespace lambent {

/// Runs Assimp on `bytes`, the content of `file`. The other files that it reads and its complaints go to `model`.
/// Throws InputError, also where Assimp would go on with a part of the model.
std::unique_ptr<const aiScene> run_assimp(std::string_view bytes, const Path& file, Model& model);

/// A URI's %20 and the like as the characters that they stand for.
std::string percent_decoded(std::string_view uri);

inline Vec3 to_vector(const aiVector3D& v) { return {v.x, v.y, v.z}; }

}  // namespace lambent
