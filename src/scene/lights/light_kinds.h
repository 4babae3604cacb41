#pragma once

#include "scene/light.h"
#include "scene/table.h"

namespace lambent {

/// Where single precision is at its best for a scene: render = (world - origin) * scale.
struct RenderSpace {
  Vec3 origin{0};
  double scale = 1;  ///< a power of two
};

/// A light as the equation reads it, in render space. Its colours include its intensity.
struct LightConstants {
  /// The light is at `position / w`, so `position - w P` points to it from P. A directional light has w = 0.
  Vec3f position;
  float w;
  float radius;  ///< in the units of `position`
  Vec3f diffuse;
  Vec3f specular;
  Vec3f ambient;
  bool ambient_outside;    ///< of the cone
  Vec3f shadow_direction;  ///< zero if it is the light's own

  bool hemisphere;      ///< then `position` is its up
  Vec3f ambient_slope;  ///< what the ambient light gains for each unit of N.up

  bool fades;            ///< whether the rest of this group matters
  float to_scene_units;  ///< turns |position - w P| into the distance
  Vec3f attenuation;
  float decay;
  float range;
  float range_fade;

  bool spot;  ///< whether the rest matters; an angle a is held as its gap, 1 - cos a
  Vec3f axis;
  float outer_gap;
  float penumbra_gap;  ///< the outer gap less the inner one
  float exponent;
  float falloff;
  bool smooth_cone;

  const Environment* environment;  ///< if set, the light comes from all directions
  glm::mat3 to_map;
  int samples;  ///< 0 if it is prefiltered
};

/// The light as its shadow rays find it.
inline LightConstants as_caster(const LightConstants& light) {
  if (light.shadow_direction == Vec3f{0}) return light;
  return {.position = -light.shadow_direction, .radius = light.w == 0 ? light.radius : 0};
}

/// All that sets one `LightType` apart. Each has a file in this folder.
struct LightKind {
  Keys (*keys)(Light&);  ///< besides those of every light
  LightConstants (*constants)(const Light&, const RenderSpace&);
};

extern const LightKind directional_light, point_light, spot_light, hemisphere_light, environment_light;

const LightKind& kind_of(const Light& light);

// What the kinds share that shine from one direction at each point.

Keys direct_light_keys(Light& light);
LightConstants direct_light_constants(const Light& light);

}  // namespace lambent
