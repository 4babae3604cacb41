#pragma once

#include "io/scene/reading.h"
#include "scene/scene.h"

namespace lambent {

/// The image in a path that is a data URI. Null for any other path.
std::shared_ptr<const Image> read_embedded_image(const Value& path, Reading& reading);

/// Those of an environment map that is written as an object.
Keys environment_map_keys();

/// An image's path, library:NAME, or an object with those keys and `more`.
std::shared_ptr<const Environment> read_environment(const Value& value, const Keys& more, Reading& reading);

/// A scene's `image.background_map`, which may be left out.
Skybox read_skybox(const Value& value, Reading& reading);

/// A scene's `image.backdrop`, which may be left out.
Backdrop read_backdrop(const Value& value, const ImageSettings& image, Reading& reading);

}  // namespace lambent
