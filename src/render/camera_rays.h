#pragma once

#include "core/transform.h"
#include "render/samples.h"
#include "render/stage.h"
#include "trace/rays.h"

namespace lambent {

/// The rays through one block of samples of the tile at `corner`. A sample outside the image gets none.
void make_camera_rays(const Stage& stage, const Pixel& corner, const SampleBlock& samples, Rays& rays);

/// The camera, as a map from render space to (x w, y w, t), where x and y are in pixels.
struct ScreenMap {
  Mat4 matrix;
  double w_per_t;
  double w_at_start;
};

ScreenMap screen_map(const Stage& stage);

/// Where a point appears, in pixels. NaN if it lies behind the eye.
inline Vec2 pixel_of(const ScreenMap& screen, const Vec3& point) {
  const Vec3 mapped = transform_point(screen.matrix, point);
  const double w = mapped.z * screen.w_per_t + screen.w_at_start;
  return w > 0 ? Vec2{mapped} / w : Vec2{NAN};
}

/// The pixels of `region` that a box may cover. `to_screen` is the map's matrix, for the box's own space.
Region pixels_under(const ScreenMap& screen, const Mat4& to_screen, const Bounds& box, double xy_error,
                    const Region& region);

}  // namespace lambent
