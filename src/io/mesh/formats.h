#pragma once

#include <functional>

#include "io/mesh/model.h"

namespace lambent {

// Each reader gives the model in `bytes`, the content of `file`, with the files that it names. It throws InputError.

Model parse_obj(std::string_view text, const Path& file);
Model parse_ply(std::string_view bytes, const Path& file);
Model parse_stl(std::string_view bytes, const Path& file);
Model parse_gltf(std::string bytes, const Path& file);
Model parse_fbx(std::string_view bytes, const Path& file);
Model parse_3mf(std::string_view bytes, const Path& file);
/// Through Assimp: Collada, 3DS, OFF and glTF 1.
Model import_model(std::string bytes, const Path& file);

/// Of a GLB file it reads the JSON alone.
bool gltf_may_have_animations(const Path& file);

struct ModelFormat {
  std::string_view extension;  ///< in lower case, with its dot
  std::function<Model(std::string bytes, const Path& file)> parse;
  /// False if the file surely has no animation. It is null for a format that never has any.
  bool (*may_have_animations)(const Path& file) = nullptr;
};

inline std::span<const ModelFormat> model_formats() {
  static const std::vector<ModelFormat> formats{
      {".obj", parse_obj},
      {".ply", parse_ply},
      {".stl", parse_stl},
      {".gltf", parse_gltf, gltf_may_have_animations},
      {".glb", parse_gltf, gltf_may_have_animations},
      {".vrm", parse_gltf, gltf_may_have_animations},
      {".dae", import_model},
      {".fbx", parse_fbx},
      {".3ds", import_model},
      {".3mf", parse_3mf},
      {".off", import_model},
  };
  return formats;
}

}  // namespace lambent
