#pragma once

#include "render/surface_points.h"

namespace lambent {

/// What a camera ray met, in the scene's own space and units.
struct HitFacts {
  std::size_t object;
  std::size_t material;
  std::int32_t triangle;  ///< -1 on an exact sphere
  Vec3 barycentric;       ///< zero on an exact sphere
  Vec3 position;
  Vec3 normal;            ///< as a point there is lit
  Vec3 geometric_normal;  ///< towards the front
  Vec2 uv;
  double depth;  ///< along the view
  double distance;
};

/// A block of camera rays, with a point `at_the_hit` of each.
struct HitPoints {
  const Stage& stage;
  const TracedRays& traced;
  const SurfacePoints& points;  ///< for uvs and mapped normals it must be tinted
};

/// For a ray that met something.
HitFacts facts_at(const HitPoints& hits, std::size_t i);

// Single facts, which cost far less than all.

inline std::size_t object_at(const HitPoints& hits, std::size_t i) {
  return surface_at(hits.stage, hits.traced.hits.shape[i]).object;
}

inline Vec3 position_at(const HitPoints& hits, std::size_t i) {
  return to_world(hits.stage, get(hits.points.shading.position, i));
}

inline double depth_at(const HitPoints& hits, std::size_t i) {
  const Stage& stage = hits.stage;
  return glm::dot(Vec3{get(hits.points.shading.position, i)} - stage.eye, stage.view.forward) / stage.space.scale;
}

inline double distance_at(const HitPoints& hits, std::size_t i) {
  return depth_at(hits, i) * glm::length(Vec3{get(hits.traced.rays.direction, i)});
}

}  // namespace lambent
