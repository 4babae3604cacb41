#pragma once

#include "scene/mesh.h"

namespace lambent {

/// Side 1, centred in the xy plane, facing +z.
Mesh unit_quad();

/// Side 1, centred, with flat faces that each show the whole texture.
Mesh unit_box();

/// Radius 1, smooth, with `segments` steps of longitude and half as many of latitude.
Mesh unit_sphere(int segments);

// These have `segments` steps around their axis, which is y but for the disk's. u is longitude, as on a sphere.

/// Radius 1, from y = -1 to 1. Each cap shows the texture as a disk does.
Mesh unit_cylinder(int segments, bool caps);

/// Radius 1 at y = -1, and the tip at y = 1.
Mesh unit_cone(int segments, bool caps);

/// Radius 1 in the xy plane, facing +z, with the texture of a quad around it.
Mesh unit_disk(int segments);

/// A tube around the circle of radius 1. v goes round the tube, from the inside by way of the bottom.
Mesh unit_torus(int segments, double tube_radius);

/// Longitude about y and latitude of a point on the unit sphere. The middle of the texture faces +z.
Vec2f sphere_uv(const Vec3f& point);

}  // namespace lambent
