#pragma once

#include <array>
#include <string>

#include "core/color.h"
#include "core/transform.h"
#include "image/environment.h"

namespace lambent {

enum class LightType : std::uint8_t { directional, point, spot, hemisphere, environment };

/// As files write them.
inline constexpr std::array<std::string_view, 5> light_type_words{"directional", "point", "spot", "hemisphere",
                                                                  "environment"};

/// Camera space has its origin at the eye, x to the right of the picture, y up, and z towards the viewer.
enum class LightSpace : std::uint8_t { world, camera };

struct Light {
  std::string name;
  std::string path;  ///< where --set reaches it; empty for one from a model
  LightType type = LightType::point;
  LightSpace space = LightSpace::world;  ///< of `position`, `direction` and `up`
  Color color{1};
  Color specular{1};
  Color ambient{0};
  double intensity = 1;
  bool shadows = true;
  double radius = 0;                     ///< of the ball that casts a point or spot light's shadows
  double angle = 0;                      ///< in degrees: the same for a directional light, from its axis
  int samples = 16;                      ///< shadow rays, if it has a radius or an angle
  Vec3 direction{0, 0, -1};              ///< the way the light travels, unit length; not for a point light
  std::optional<Vec3> shadow_direction;  ///< the way its shadows fall, if a shadow map has another than the light

  // Point and spot lights.
  Vec3 position{0};
  Vec3 attenuation{1, 0, 0};  ///< constant, linear and quadratic
  double decay = 0;           ///< the light is also divided by max(distance ^ decay, 0.01)
  double range = infinity;
  double range_fade = 0;  ///< the power of 1 - (distance / range) ^ 4

  // Spot lights. Angles are degrees from the axis.
  double outer_angle = 180;
  double inner_angle = 180;
  double exponent = 0;
  double falloff = 1;
  bool smooth_cone = false;      ///< the penumbra is a smoothstep
  bool ambient_outside = false;  ///< the cone does not confine its ambient light

  // Hemisphere lights, whose `color` is the sky's.
  Color ground{0};
  Vec3 up{0, 1, 0};  ///< unit length

  // Environments. The map's y is `up`, and its -z `direction`.
  std::shared_ptr<const Environment> map;
  double rotation = 0;  ///< in degrees about y
  bool prefiltered = false;

  bool operator==(const Light&) const = default;
};

/// Whether it reaches each point from one direction.
inline bool has_one_direction(const Light& light) {
  return light.type != LightType::hemisphere && light.type != LightType::environment;
}

inline bool has_position(const Light& light) { return light.type == LightType::point || light.type == LightType::spot; }

inline bool has_soft_shadows(const Light& light) { return light.radius > 0 || light.angle > 0; }

/// How messages and channels call a light.
inline std::string label_of(const Light& light, std::size_t index) {
  return light.name.empty() ? std::to_string(index) : light.name;
}

/// The light moved along with a model. If that is scaled it keeps its look: the light reaches as much farther.
inline Light transformed(Light light, const Mat4& transform) {
  const double scale = mean_scale(transform);
  light.position = transform_point(transform, light.position);
  light.direction = unit_or_zero(Mat3{transform} * light.direction);
  if (light.shadow_direction) light.shadow_direction = unit_or_zero(Mat3{transform} * *light.shadow_direction);
  light.up = unit_or_zero(Mat3{transform} * light.up);
  light.attenuation /= Vec3{1, scale, scale * scale};
  light.range *= scale;
  light.radius *= scale;
  return light;
}

}  // namespace lambent
