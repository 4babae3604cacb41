#pragma once

#include <functional>

#include "io/scene/kinds.h"
#include "io/scene/read_objects.h"
#include "io/scene/read_settings.h"

namespace lambent {

const Kinds& camera_kinds();

/// A scene's `camera`. One from a model is taken from `now`; an orbit frames what `at_time_zero` returns.
Camera read_camera(const Value& value, const Convention& convention, const ImageSettings& image, const Contents& now,
                   const std::function<const Contents&()>& at_time_zero, const std::optional<Ground>& ground);

}  // namespace lambent
