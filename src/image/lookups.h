#pragma once

#include "core/block.h"
#include "image/texture.h"

namespace lambent {

/// Where each point of a block reads a texture.
struct UvBlock {
  Floats u, v;
  Floats u_per_x, v_per_x, u_per_y, v_per_y;  ///< as in `UvSlopes`
};

/// `look_up` for each point whose `wanted` is above 0, in single precision. The other colours stay.
void look_up_block(const Texture& texture, const UvBlock& uvs, Encoding encoding, const Floats& wanted,
                   Floats3& colors);

/// Where unit directions lie in an equirectangular image, as `Environment` lays that out.
void find_uvs_towards(const Floats3& directions, UvBlock& uvs);

}  // namespace lambent
