// Where a ray may safely leave a surface. Only render/surface_points.cpp includes it, once for each instruction set.

#include "core/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// Points on a surface from which rays are to leave, with bounds on how far rounding may have moved that surface.
struct RayOrigins {
  Float3 position;
  Float3 normal;      ///< the geometric one, unit length, on the side from which rays leave
  Float3 magnitude;   ///< on each axis, a bound on the numbers from which the surface was computed
  Float3 axis_share;  ///< how much an error along each axis moves the surface; at least |normal|
};

/// Four units in the last place of `magnitude`.
HWY_INLINE Float rounding_error(Float magnitude) { return magnitude * all(0x1p-21F); }

/// The distance off the surface at which a ray no longer meets it. Weighting by axis keeps this tiny over a level
/// floor, however wide; the last term serves one at height 0.
HWY_INLINE Float clearance(const RayOrigins& at) {
  return rounding_error(dot(at.axis_share, at.magnitude) + max_component(at.magnitude) * all(0x1p-24F));
}

/// The origin for rays that leave a point which a ray of direction `arrival` found. It also steps back along that
/// ray, through space known to be empty, since a hit in a corner may have been rounded to behind the other wall.
HWY_INLINE Float3 origin_at_hit(const RayOrigins& at, const Float3& arrival, Float t) {
  const Float travelled = t + max_component(abs(at.position)) / max_component(abs(arrival));
  const Float step = select(dot(arrival, at.normal) < zero(), rounding_error(travelled + travelled), zero());
  return at.position + at.normal * clearance(at) - arrival * step;
}

/// The origin for rays that leave a triangle's corner, where other surfaces meet it. A corner with its triangle's
/// own normal moves mostly `inward` along the triangle. A smooth one moves mostly along its `normal`, so that all
/// the triangles around it see the same lights.
HWY_INLINE Float3 origin_at_corner(const RayOrigins& at, const Float3& normal, const Float3& inward) {
  const Float small = rounding_error(max_component(at.magnitude)) * all(4.0F);
  const Float large = small * all(4.0F);
  const Float agreement = dot(normal, at.normal);
  const Mask smooth = hn::And(agreement > all(0.25F), agreement < all(0.999999F));
  return at.position + select(smooth, normal * large + inward * small, at.normal * small + inward * large);
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
