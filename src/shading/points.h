#pragma once

#include <vector>

#include "core/block.h"

namespace lambent {

/// In `ShadingPoints::material`, a sample that has no point.
inline constexpr std::int32_t no_material = -1;

/// The light that each of a material's colours is to be multiplied by, at each point of a block.
struct LightSums {
  Floats3 ambient;
  Floats3 diffuse;
  Floats3 specular;
  Floats3 grazing;  ///< the part of `specular` that Fresnel's factor turns white

  // These are filled only if some point is GGX.
  Floats3 diffuse_grazing;  ///< the part of `diffuse` that Fresnel's factor takes away
  Floats3 clearcoat;
  Floats3 sheen;
  Floats3 mirrored;  ///< the ambient light as three.js reflects it
};

/// Factors on the values of GGX materials, from their maps.
struct PbrTints {
  Floats metallic, roughness, specular_strength, transmission, clearcoat, clearcoat_roughness, sheen_roughness;
  Floats added_roughness;  ///< three.js's, against aliasing
  Floats3 specular_color, sheen;
  Floats3 clearcoat_normal;
};

/// A block of weighted shading points: all that the lighting equation needs to know of the geometry. Point i adds
/// its colour, times its weight, to sample i of the block; a sample with several points has one in each of several
/// blocks. Positions are in render space, and directions have unit length. (A normal that has not is
/// used as it is, as in a shader that does not normalize it.)
struct ShadingPoints {
  Ints material;
  Floats3 weight;
  Floats3 position;
  Floats3 normal;
  Floats3 to_eye;
  Floats fog_depth;            ///< the view depth of the surface in scene units, if the scene has fog
  bool in_mirror = false;      ///< the rays that found them were reflected on their way
  bool behind_glass = false;   ///< they have come through GGX glass
  bool is_background = false;  ///< they met nothing, so a point has a weight, a fog depth, any material, and the skybox
                               ///< as its emissive tint

  // Factors on the material's coefficients, from vertex colours and maps. They are filled only if `tinted`.
  bool tinted = false;
  Floats3 diffuse_tint;
  Floats3 ambient_tint;
  Floats3 specular_tint;
  Floats3 emissive_tint;
  Floats shininess_tint;
  Floats3 ceiling;  ///< to which the point's own colour is clamped, if clamping is on; 1 unless `tinted`

  std::vector<PbrTints> pbr_tints;  ///< one, if the points are tinted and the scene has GGX

  /// For each environment among the lights, its sums for an intensity of 1.
  std::vector<LightSums> gathered;

  /// For each light, the share of it in sight, from 0 to 1. It is 0 wherever the light could add nothing.
  std::vector<Floats> visibility;
};

}  // namespace lambent
