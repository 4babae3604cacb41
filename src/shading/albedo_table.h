#pragma once

#include "core/math.h"

namespace lambent {

/// What lobes reflect of a white sky.
struct Albedos {
  float scale;  ///< GGX reflects F0 scale + bias: the split sum of Karis, "Real Shading in Unreal Engine 4", 2013
  float bias;
  float sheen;
};

/// Read bilinearly from a table of 16 x 16, which is integrated at its cells' centres when it is first needed.
Albedos albedos_at(float roughness, float n_dot_v);

}  // namespace lambent
