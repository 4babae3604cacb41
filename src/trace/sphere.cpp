#include "trace/sphere.h"

#include <cmath>
#include <optional>

#include "trace/packets.h"

namespace lambent {
namespace {

struct SphereHit {
  float t;
  Vec3 point;  ///< on the unit sphere
};

std::optional<SphereHit> first_hit(const Ellipsoid& ellipsoid, RTCRayN* rays, unsigned width, unsigned i,
                                   bool outside_only) {
  const auto [render_origin, render_direction] = embree::ray_in<Vec3>(rays, width, i);
  const Vec3 origin = ellipsoid.to_unit * Vec4{render_origin, 1};
  const Vec3 direction = Mat3{ellipsoid.to_unit} * render_direction;
  // Working from the closest approach to the centre keeps the digits that the quadratic formula would cancel.
  const double inverse_square = 1 / glm::dot(direction, direction);
  const double closest_t = -glm::dot(origin, direction) * inverse_square;
  const Vec3 closest = origin + direction * closest_t;
  const double inside = 1 - glm::dot(closest, closest);
  if (!(inside >= 0)) return std::nullopt;
  double step = -std::sqrt(inside * inverse_square);
  const double near = RTCRayN_tnear(rays, width, i);
  if (closest_t + step < near && !outside_only) step = -step;
  const double t = closest_t + step;
  if (t < near || t > RTCRayN_tfar(rays, width, i)) return std::nullopt;
  return SphereHit{static_cast<float>(t), closest + direction * step};
}

void bound(const RTCBoundsFunctionArguments* arguments) {
  const BoxNode& box = static_cast<const Ellipsoid*>(arguments->geometryUserPtr)->box;
  *arguments->bounds_o = {box.low.x, box.low.y, box.low.z, 0, box.high.x, box.high.y, box.high.z, 0};
}

[[gnu::flatten]] void intersect(const RTCIntersectFunctionNArguments* arguments) {
  const auto& ellipsoid = *static_cast<const Ellipsoid*>(arguments->geometryUserPtr);
  const unsigned width = arguments->N;
  RTCRayN* rays = RTCRayHitN_RayN(arguments->rayhit, width);
  RTCHitN* hits = RTCRayHitN_HitN(arguments->rayhit, width);
  const auto& batch = *static_cast<const Batch*>(embree::query_of(arguments->context).owner);
  const bool culling = batch.filter->is_culled && batch.filter->is_culled(arguments->geomID, 0);
  for (unsigned i = 0; i < width; ++i) {
    if (arguments->valid[i] == 0) continue;
    const std::optional<SphereHit> hit = first_hit(ellipsoid, rays, width, i, culling);
    if (!hit) continue;
    RTCRayN_tfar(rays, width, i) = hit->t;
    RTCHitN_Ng_x(hits, width, i) = static_cast<float>(hit->point.x);
    RTCHitN_Ng_y(hits, width, i) = static_cast<float>(hit->point.y);
    RTCHitN_Ng_z(hits, width, i) = static_cast<float>(hit->point.z);
    RTCHitN_primID(hits, width, i) = 0;
    RTCHitN_geomID(hits, width, i) = arguments->geomID;
  }
}

[[gnu::flatten]] void occlude(const RTCOccludedFunctionNArguments* arguments) {
  const auto& ellipsoid = *static_cast<const Ellipsoid*>(arguments->geometryUserPtr);
  for (unsigned i = 0; i < arguments->N; ++i) {
    if (arguments->valid[i] != 0 && first_hit(ellipsoid, arguments->ray, arguments->N, i, false)) {
      RTCRayN_tfar(arguments->ray, arguments->N, i) = -std::numeric_limits<float>::infinity();
    }
  }
}

}  // namespace

embree::Geometry ellipsoid_geometry(RTCDevice device, Ellipsoid& ellipsoid) {
  embree::Geometry geometry{rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER)};
  rtcSetGeometryUserPrimitiveCount(geometry.get(), 1);
  rtcSetGeometryUserData(geometry.get(), &ellipsoid);
  rtcSetGeometryBoundsFunction(geometry.get(), bound, nullptr);
  rtcSetGeometryIntersectFunction(geometry.get(), intersect);
  rtcSetGeometryOccludedFunction(geometry.get(), occlude);
  return geometry;
}

}  // namespace lambent
