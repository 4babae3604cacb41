#pragma once

#include "scene/mesh.h"

namespace lambent {

/// Side 1, centred in the xy plane, facing +z.
Mesh unit_quad();

/// Side 1, centred, with flat faces that each show the whole texture.
Mesh unit_box();

/// Radius 1, smooth, with `segments` steps of longitude and half as many of latitude.
Mesh unit_sphere(int segments);

/// Longitude about y and latitude of a point on the unit sphere. The middle of the texture faces +z.
Vec2f sphere_uv(const Vec3f& point);

}  // namespace lambent
