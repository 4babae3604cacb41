#pragma once

#include "io/scene/kinds.h"
#include "io/scene/read_objects.h"
#include "scene/scene.h"

namespace lambent {

/// The kinds of LightType, then "model".
const Kinds& light_kinds();

/// A scene's `lights`. An entry of type "model" stands for the lights of `models`. Of `scene`, only the settings are
/// read.
std::vector<Light> read_lights(const Value& list, const Light& defaults, const Scene& scene,
                               std::span<const PlacedModel> models, Reading& reading);

}  // namespace lambent
