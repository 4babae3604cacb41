#pragma once

#include <span>

#include "io/document/override.h"
#include "io/mesh/model.h"
#include "scene/table.h"

namespace lambent {

struct Animation {
  double fps = 30;
  int frames = 1;
};

Keys keys_of(Animation& animation);

/// A scene as written, with its overrides: the same for every moment.
struct SceneDocument {
  Path file;
  Node root;
  Animation animation;
  std::vector<ModelAnimation> model_animations;  ///< of a model that was opened directly
};

/// Opens a scene file, or puts a model or a material file into the built-in scene. Throws InputError.
SceneDocument open_scene(const Path& file, std::span<const Override> overrides = {});

/// The document with further overrides.
SceneDocument with_overrides(SceneDocument document, std::span<const Override> overrides);

/// Whether it stands around a model or a material, and so is in no file.
bool is_built_in(const SceneDocument& document);

/// As `open_scene`, for the text of a scene file.
SceneDocument parse_scene(const Path& file, std::string text, std::span<const Override> overrides = {});

}  // namespace lambent
