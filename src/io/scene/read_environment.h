#pragma once

#include "io/scene/reading.h"
#include "scene/scene.h"

namespace lambent {

// An `image` is written as a path, or as an object with the path as its `file`.

inline Value path_of_image(const Value& image) { return image.get_if<Members>() != nullptr ? image["file"] : image; }

/// The image in a path that is a data URI. Null for any other path.
std::shared_ptr<const Image> read_embedded_image(const Value& path, Reading& reading);

/// With a `pick`, the path is a folder or a pattern, and this is one of its pictures. It is added to the findings.
Path read_image_file(const Value& image, Reading& reading);

inline Key pick_key() {
  return {"pick",
          ParameterKind::number,
          {},
          "Takes one image of a folder or pattern: a share below 1, or an index.",
          not_negative};
}

/// Those of a backdrop that is written as an object.
Keys backdrop_keys();

/// Those of an environment map that is written as an object.
Keys environment_map_keys();

/// An image's path, library:NAME, or an object with those keys and `more`.
std::shared_ptr<const Environment> read_environment(const Value& value, const Keys& more, Reading& reading);

/// A scene's `image.background_map`, which may be left out.
Skybox read_skybox(const Value& value, Reading& reading);

/// A scene's `image.backdrop`, which may be left out.
Backdrop read_backdrop(const Value& value, const ImageSettings& image, Reading& reading);

}  // namespace lambent
