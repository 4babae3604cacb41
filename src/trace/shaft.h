#pragma once

#include "trace/bvh.h"

namespace lambent {

/// All the rays from anywhere in a box to one light, which is at `light / w`. A directional light has w = 0.
struct Shaft {
  Bounds origins;
  Vec3 light;
  double w;
};

/// True only if no ray of the shaft can meet a surface that casts shadows.
bool is_clear(const Bvh& bvh, const Shaft& shaft);

}  // namespace lambent
