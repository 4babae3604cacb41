#pragma once

#include "scene/scene.h"

namespace lambent {

/// Angles are degrees.
struct Orbit {
  double azimuth = 30;    ///< counter-clockwise about the camera's up, from +z (from -y when up is z)
  double elevation = 20;  ///< towards up
  double margin = 0.1;    ///< the view is this share larger than the objects need
  double distance = 0;    ///< from the middle of the objects; 0 for the one that frames them
  bool tight = false;     ///< it frames what is seen from its own azimuth, and centres that
};

/// `camera`, moved to look at `objects` from the orbit's direction and, if orthographic, given the height that frames
/// them. Unless the orbit gives the distance, it is one that holds them in view from every azimuth. A tight orbit heeds
/// only its own azimuth, and also holds the part of the ground that lies under them.
LookAtCamera frame_objects(LookAtCamera camera, const Orbit& orbit, std::span<const Object> objects,
                           const std::optional<Ground>& ground, double aspect);

}  // namespace lambent
