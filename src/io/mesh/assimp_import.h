#pragma once

#include <assimp/scene.h>

#include <memory>

#include "io/mesh/model.h"

namespace lambent {

/// Runs Assimp on `bytes`, the content of `file`. The other files that it reads go to `model`.
/// Throws InputError.
std::unique_ptr<const aiScene> run_assimp(std::string_view bytes, const Path& file, Model& model);

/// An imported scene, and the model that is being made of it.
struct Import {
  const aiScene& scene;
  std::string_view bytes;
  const Path& file;
  Model& model;
};

/// One of the scene's materials as Phong values. Notes on it, and what it has that is not drawn, go to the model.
MaterialDraft convert_material(const Import& import, unsigned index);

/// The set of uvs that the material's maps use.
unsigned uv_set_of(const aiMaterial& material);

}  // namespace lambent
