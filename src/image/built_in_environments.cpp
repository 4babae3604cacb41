#include "image/built_in_environments.h"

#include "image/environment.h"

namespace lambent {
namespace {

/// A rectangular lamp with a soft rim. Its half sides are tangents of angles.
struct Softbox {
  Vec3f color;
  Vec3f towards;
  Vec2f half_sides;
  Vec3f axis = glm::normalize(towards);
  Vec3f right = glm::normalize(glm::cross(Vec3f{0, 1, 0}, axis));
};

/// A grey room with a key light, a fill, a strip behind and a panel overhead.
Vec3f studio_radiance(const Vec3f& direction) {
  static const std::array lamps{Softbox{{6.2, 6.0, 5.7}, {-0.55, 0.65, 0.8}, {0.34, 0.26}},
                                Softbox{{2.3, 2.4, 2.6}, {1, 0.25, 0.35}, {0.26, 0.42}},
                                Softbox{{5, 5, 5}, {-0.5, 0.35, -1}, {0.1, 0.5}},
                                Softbox{{2.5, 2.5, 2.5}, {0.25, 1, -0.2}, {0.4, 0.16}}};
  Vec3f light{glm::mix(0.22F, 0.42F, glm::smoothstep(-0.15F, 0.25F, direction.y))};
  for (const auto& [color, towards, half_sides, axis, right] : lamps) {
    const float ahead = glm::dot(direction, axis);
    if (ahead <= 0 || ahead * ahead * (1 + glm::dot(half_sides, half_sides)) < 1) continue;  // past its corners
    const Vec2f place =
        glm::abs(Vec2f{glm::dot(direction, right), glm::dot(direction, glm::cross(axis, right))}) / ahead;
    const Vec2f inside = 1.0F - glm::smoothstep(half_sides * 0.85F, half_sides, place);
    light += color * (inside.x * inside.y);
  }
  return light;
}

/// A blue sky that pales towards the horizon, brown ground, and a sun of two degrees' radius.
Vec3f daylight_radiance(const Vec3f& direction) {
  const Vec3f sky = glm::mix(Vec3f{0.6, 0.66, 0.72}, Vec3f{0.16, 0.29, 0.6}, std::sqrt(std::max(direction.y, 0.0F)));
  const float from_sun = glm::degrees(glm::distance(direction, glm::normalize(Vec3f{-0.4, 0.8, 0.6})));
  return glm::mix(Vec3f{0.24, 0.2, 0.15}, sky, glm::smoothstep(-0.02F, 0.02F, direction.y)) +
         Vec3f{560, 510, 420} * (1 - glm::smoothstep(1.5F, 2.5F, from_sun));
}

}  // namespace

Image built_in_environment(std::size_t index) {
  return equirectangular(512, index == 0 ? studio_radiance : daylight_radiance);
}

}  // namespace lambent
