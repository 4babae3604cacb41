#include "scene/orbit.h"

#include <algorithm>
#include <cmath>

#include "core/transform.h"

namespace lambent {
namespace {

/// Calls `visit(center, radius)` for balls whose hull holds the object.
template <typename Visit>
void for_each_ball(const Object& object, const Visit& visit) {
  if (object.mesh) return for_each_hull_point(object, false, [&](const Vec3& point) { visit(point, 0.0); });
  for (const Mat4& placement : object.placements) {
    if (is_collapsed(placement)) continue;
    // The largest row sum of M^T M bounds the square of the longest half axis, and equals it if there is no shear.
    const Mat3 gram = glm::transpose(Mat3{placement}) * Mat3{placement};
    visit(Vec3{placement[3]}, std::sqrt(max_component(glm::abs(gram[0]) + glm::abs(gram[1]) + glm::abs(gram[2]))));
  }
}

Vec3 middle_of(std::span<const Object> objects) {
  Bounds bounds;
  for (const Object& object : objects) {
    for_each_ball(object, [&](const Vec3& at, double radius) { extend(bounds, Bounds{at - radius, at + radius}); });
  }
  return is_empty(bounds) ? Vec3{0} : center(bounds);
}

/// How far the objects reach along the normals of a view's right, left, top and bottom, and towards its eye.
using Reach = std::array<double, 5>;

/// From `middle`, and at their farthest while they spin about the axis, if there is one. With a ground, it also counts
/// the places under their low parts, where the shadow is dark.
Reach reach_along(std::array<Vec3, 5> normals, std::span<const Object> objects, const Vec3& middle,
                  const std::optional<Vec3>& axis, const std::optional<Ground>& ground) {
  const auto spun = [&](const Vec3& v) {
    return axis ? Vec3{glm::dot(v, *axis), glm::length(glm::cross(v, *axis)), 0} : v;
  };
  std::ranges::transform(normals, normals.begin(), spun);
  Reach reach;
  reach.fill(-infinity);
  // A ball, or a disk if `up` is not zero.
  const auto hold = [&](const Vec3& at, double radius, const Vec3& up) {
    const Vec3 place = spun(at - middle);
    for (std::size_t k = 0; k < reach.size(); ++k) {
      const double rise = radius > 0 ? glm::dot(normals[k], spun(up)) : 1;
      reach[k] = std::max(reach[k], glm::dot(normals[k], place) + radius * std::sqrt(std::max(1 - rise * rise, 0.0)));
    }
  };
  for (const Object& object : objects) {
    for_each_ball(object, [&](const Vec3& at, double radius) {
      hold(at, radius, Vec3{0});
      const double height = ground ? glm::dot(at, ground->up) - ground->height : 0;
      if (ground && height - radius < ground->distance / 4) hold(at - ground->up * height, radius, ground->up);
    });
  }
  if (std::ranges::max(reach) <= 0) reach.fill(1);
  return reach;
}

}  // namespace

LookAtCamera frame_objects(LookAtCamera camera, const Orbit& orbit, std::span<const Object> objects,
                           const std::optional<Ground>& ground, double aspect) {
  const Vec3 axis = unit_or_zero(camera.up);
  const Vec3 front = std::abs(axis.z) > 0.999 ? Vec3{0, -1, 0} : Vec3{0, 0, 1};
  const Vec3 level = unit_or_zero(front - axis * glm::dot(front, axis));
  const Mat3 turn{rotation(axis, orbit.azimuth) * rotation(glm::cross(level, axis), orbit.elevation)};
  const Vec3 backward = turn * level;
  const Vec3 up = camera.up = turn * axis;
  const Vec3 right = glm::cross(up, backward);

  // The sides, top and bottom of the view must each pass outside the objects.
  auto* parallel = std::get_if<Orthographic>(&camera.lens);
  const Vec2 angle = parallel != nullptr ? Vec2{0} : glm::atan(half_extent(camera, aspect) / (1 + orbit.margin));
  const auto leaning = [&](const Vec3& side, double by) { return side * std::cos(by) + backward * std::sin(by); };
  const bool is_tight = orbit.tight && orbit.distance == 0;
  const Vec3 middle = middle_of(objects);
  const Reach reach = reach_along(
      {leaning(right, angle.x), leaning(-right, angle.x), leaning(up, angle.y), leaning(-up, angle.y), backward},
      objects, middle, is_tight ? std::nullopt : std::optional{axis},
      is_tight && orbit.elevation > 0 ? ground : std::nullopt);
  const Vec2 right_and_top{reach[0], reach[2]};
  const Vec2 left_and_bottom{reach[1], reach[3]};
  const Vec2 half = is_tight ? (right_and_top + left_and_bottom) / 2.0 : glm::max(right_and_top, left_and_bottom);
  const Vec2 shift = is_tight ? (right_and_top - half) / glm::cos(angle) : Vec2{0};

  if (parallel != nullptr) parallel->height = 2 * (1 + orbit.margin) * std::max(half.x / aspect, half.y);
  const double distance = parallel != nullptr ? reach[4] + parallel->height
                                              : std::max(half.x / std::sin(angle.x), half.y / std::sin(angle.y));
  camera.look_at = middle + right * shift.x + up * shift.y;
  camera.position = camera.look_at + backward * (orbit.distance > 0 ? orbit.distance : distance);
  return camera;
}

}  // namespace lambent
