#pragma once

#include <span>
#include <string>

#include "io/files.h"

namespace lambent {

// The text of the scenes that Lambent writes itself. Paths are as the scene is to name them.

/// A few shapes to start from.
std::string starter_scene();

/// A studio around a model: a framing camera, lights and a ground. A comment lists `material_names`.
std::string model_scene(const Path& model, std::span<const std::string> material_names, int frames = 1);

/// The same studio around a ball of the material, which is named after the file's stem.
std::string material_scene(const Path& material);

}  // namespace lambent
