#pragma once

#include <memory>

#include "render/stage.h"

namespace lambent {

/// How dark the ground is around the objects, in render space.
struct GroundShadow {
  Mat3 axes;    ///< two along the ground, and its up
  Vec3 corner;  ///< of the map, in those axes
  Vec2 texel_size;
  Pixel size;
  std::vector<float> darkness;  ///< 0 along the rim
};

/// The share of the ground's light that the objects block, blurred, and fading with the distance from them. Lights that
/// cast no shadows take no part. Null if there is no shadow.
std::shared_ptr<const GroundShadow> cast_ground_shadow(const Stage& stage);

/// The share of ray `i` that the shadow takes, which is seen only from above.
float darkness_along(const GroundShadow& shadow, const Rays& rays, std::size_t i);

}  // namespace lambent
