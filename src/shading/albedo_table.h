#pragma once

#include "image/lookups.h"

namespace lambent {

// Tables of what lobes reflect of a white sky, at a u of the roughness and a v of N.V. Each is integrated at its
// texels' centres when it is first needed.

/// GGX reflects F0 red + green, which is the split sum of Karis, "Real Shading in Unreal Engine 4", 2013. Blue is the
/// mean of Schlick's (1 - V.H) ^ 5 over the light that reaches Lambert's term.
const Texture& ggx_table();

/// Red is what the sheen reflects.
const Texture& sheen_table();

}  // namespace lambent
