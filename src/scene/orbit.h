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

/// What an orbit is to hold in view.
struct Subject {
  std::vector<Object> objects;
  bool moves = false;            ///< or the camera does
  std::optional<Ground> ground;  ///< a tight orbit also holds the part of it that lies under the objects
};

/// `camera`, moved to look at the subject from the orbit's direction and, if orthographic, given the height that
/// frames it. Unless the orbit gives the distance, it is one that holds the subject in view from every azimuth, or only
/// from its own if it is tight and nothing moves.
LookAtCamera frame_subject(LookAtCamera camera, const Orbit& orbit, const Subject& subject, double aspect);

}  // namespace lambent
