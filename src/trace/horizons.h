#pragma once

#include <vector>

#include "scene/mesh.h"

namespace lambent {

/// For each triangle, its normal over the sine of an angle above which no point of its front sees the mesh. So a ray
/// that leaves the front along a unit vector d misses the mesh if dot(d, horizon) > 1. The time is quadratic.
std::vector<Vec3f> find_horizons(const Mesh& mesh);

}  // namespace lambent
