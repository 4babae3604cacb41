#pragma once

#include <vector>

#include "core/block.h"

namespace lambent {

/// In `ShadingPoints::material`, a sample that has no point.
inline constexpr std::int32_t no_material = -1;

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
  bool is_background = false;  ///< and met nothing, so a point has a weight and a fog depth, and any material

  // Factors on the material's coefficients, from vertex colours and maps. They are filled only if `tinted`.
  bool tinted = false;
  Floats3 diffuse_tint;
  Floats3 ambient_tint;
  Floats3 specular_tint;
  Floats3 emissive_tint;
  Floats shininess_tint;
  Floats3 ceiling;  ///< to which the point's own colour is clamped, if clamping is on; 1 unless `tinted`

  /// For each light, the share of it in sight, from 0 to 1. It is 0 wherever the light could add nothing.
  std::vector<Floats> visibility;
};

}  // namespace lambent
