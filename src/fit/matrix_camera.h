#pragma once

#include "io/scene/scene_values.h"

// A camera that is given by matrices is fitted as the look-at camera that stands where it does. What that one's values
// do to it, such as a turn or a zoom, is then done to the matrices.
namespace lambent {

/// Those of the look-at camera. There are none unless the document gives its camera by matrices.
std::vector<SceneValue> stand_in_camera_values(const Node& root, const Scene& scene);

/// The changes, with those of the look-at camera replaced by changes of the document's own keys.
Changes with_camera_matrices(const Node& root, const Scene& start, Changes changes);

}  // namespace lambent
