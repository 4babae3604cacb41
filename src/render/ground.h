#pragma once

#include <memory>

#include "render/camera_rays.h"

namespace lambent {

/// The shadow on the ground, as a map over a part of the picture, so that it is finest where it is seen largest.
struct GroundShadow {
  ScreenMap screen;
  Vec3 up;
  double height;  ///< in render space
  Region region;  ///< the map has a rim around it
  Vec2 texel_size;
  Pixel size;
  std::vector<float> occlusion;
};

/// The share of the ground's light that the objects block, blurred, and fading with the distance from them. Lights that
/// cast no shadows take no part. Null if there is no shadow in view.
std::shared_ptr<const GroundShadow> cast_ground_shadow(const Stage& stage);

/// The share of ray `i` that the stage's shadow takes, which is seen only from above. A ray from the camera has its
/// `sample`'s place in the picture.
float occlusion_along(const Stage& stage, const Rays& rays, std::size_t i, const std::optional<Vec2>& sample);

}  // namespace lambent
