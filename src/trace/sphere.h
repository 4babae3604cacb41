#pragma once

#include "trace/embree.h"
#include "trace/hulls.h"

namespace lambent {

/// The unit sphere under a transform. It is intersected in double precision, so that a planet underfoot or a speck
/// far away is as exact as the ray itself.
struct Ellipsoid {
  glm::dmat4x3 to_unit;
  BoxNode box;
};

/// A geometry whose hits carry the point on the unit sphere as their normal. `ellipsoid` must outlive it. A query
/// that has a filter, which is one that culls back faces, does not see it from inside.
embree::Geometry ellipsoid_geometry(RTCDevice device, Ellipsoid& ellipsoid);

}  // namespace lambent
