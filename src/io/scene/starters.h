#pragma once

#include <span>
#include <string>

#include "io/files.h"

namespace lambent {

// The text of the scenes that Lambent writes itself. Paths are as the scene is to name them.

/// A few shapes to start from.
std::string starter_scene();

/// A framing camera and studio lights around a model. A comment lists `material_names`.
std::string model_scene(const Path& model, std::span<const std::string> material_names);

/// The same camera and lights around a ball of the material, which is named after the file's stem.
/// It has an environment if the material `is_ggx`, which need not be said of one from the library.
std::string material_scene(const Path& material, bool is_ggx = false);

}  // namespace lambent
