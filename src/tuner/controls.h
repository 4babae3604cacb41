#pragma once

#include "saving/saving.h"

// What the tuner's page is told about a scene.
namespace lambent {

/// The values that the page may change: all but those of transforms.
std::vector<SceneValue> controls_of(const OpenScene& open, const Scene& scene);

/// The choices for a control that is no number.
Strings words_for(const SceneValue& control);

/// The page has a row for each value of a material, for each that needs no new ray, and for each other one that the
/// scene writes. It moves the camera by its position or its orbit.
Json rows_json(std::span<const SceneValue> controls);

/// Each material and light, with digests by which the page finds it again after its path has changed: of its `place`
/// in the scene, and of its `look`.
Json owners_json(const SceneDocument& document, std::span<const SceneValue> controls);

/// Whether anything in the scene depends on the time.
bool is_animated(const SceneFiles& files);

}  // namespace lambent
