#include "render/camera_rays.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/camera_rays.cpp"
#include <hwy/foreach_target.h>

#include "core/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

/// The field at each sample. Only the step from the tile's corner is taken in single precision.
void fill_from(const ScreenField& field, const Vec2& corner, const Vec2& image_size, const SampleBlock& samples,
               Floats3& column) {
  const Vec2 per_pixel = Vec2{2, -2} / image_size;
  const Float3 at_corner = all(value_at(field, (corner - image_size / 2.0) * per_pixel));
  const Float3 per_x = all(field.per_x * per_pixel.x);
  const Float3 per_y = all(field.per_y * per_pixel.y);
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    store(column, i, at_corner + (per_x * load(samples.x, i) + per_y * load(samples.y, i)));
  }
}

}  // namespace

void make_camera_rays_lanes(const Stage& stage, const Pixel& corner, const SampleBlock& samples, Rays& rays) {
  const Vec2 image_size{stage.scene->image.width, stage.scene->image.height};
  const Vec2 shifted = Vec2{corner} + (stage.scene->image.pixel_center - 0.5);
  fill_from(stage.view.origin, shifted, image_size, samples, rays.origin);
  fill_from(stage.view.direction, shifted, image_size, samples, rays.direction);
  const Vec2f room{image_size - Vec2{corner}};
  const Float far = all(static_cast<float>(stage.view.far));
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Mask inside = hn::And(load(samples.x, i) < all(room.x), load(samples.y, i) < all(room.y));
    store(rays.near, i, all(static_cast<float>(stage.view.near)));
    store(rays.far, i, select(inside, far, all(-1.0F)));
  }
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(make_camera_rays_lanes);

void make_camera_rays(const Stage& stage, const Pixel& corner, const SampleBlock& samples, Rays& rays) {
  HWY_DYNAMIC_DISPATCH(make_camera_rays_lanes)(stage, corner, samples, rays);
}

ScreenMap screen_map(const Stage& stage) {
  const View& view = stage.view;
  const ImageSettings& image = stage.scene->image;
  const ScreenField& varying = view.parallel ? view.origin : view.direction;
  const double w_per_t = view.parallel ? 0 : 1;
  const double w_at_start = view.parallel ? 1 : stage.start * stage.space.scale;
  const Vec2 half = Vec2{image.width, image.height} / 2.0;
  const Vec2 middle = half - (image.pixel_center - 0.5);
  const Mat4 to_pixels{Vec4{half.x, 0, 0, 0}, Vec4{0, -half.y, 0, 0}, Vec4{middle * w_per_t, 1, 0},
                       Vec4{middle * w_at_start, 0, 1}};
  return {to_pixels * Mat4{glm::inverse(Mat3{varying.per_x, varying.per_y, view.direction.middle})}, w_per_t,
          w_at_start};
}

Region pixels_under(const ScreenMap& screen, const Mat4& to_screen, const Bounds& box, double xy_error,
                    const Region& region) {
  Vec2 low{infinity};
  Vec2 high{-infinity};
  int behind = 0;
  for (unsigned k = 0; k < 8; ++k) {
    const Vec4 corner = to_screen * Vec4{glm::mix(box.low, box.high, glm::bvec3{k & 1U, k & 2U, k & 4U}), 1};
    const double w = corner.z * screen.w_per_t + screen.w_at_start;
    behind += w > 0 ? 0 : 1;
    low = glm::min(low, (Vec2{corner} - xy_error) / w);
    high = glm::max(high, (Vec2{corner} + xy_error) / w);
  }
  if (behind > 0) return behind == 8 ? Region{} : region;
  const Vec2 start{region.corner};
  const Vec2 end{region.corner + region.size};
  const Pixel first{glm::clamp(glm::floor(low - 1.0), start, end)};
  return {first, Pixel{glm::clamp(glm::ceil(high + 1.0), start, end)} - first};
}

}  // namespace lambent
#endif
