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

/// The texels that the points of a block read, in two levels of a texture.
struct TexelBlock {
  struct Quads {
    Ints level;
    std::array<Ints, 4> corners;  ///< where the bottom two and the top two begin, in channels
    Floats across, up;            ///< the shares of the right and of the top ones
  };
  const Texture* texture = nullptr;  ///< for which they were found
  Quads finer, coarser;
  Floats coarser_share;
};

/// The same, with `texels` as the last call for these `uvs` and this `wanted` has left them. A material's maps mostly
/// share those.
void look_up_block(const Texture& texture, const UvBlock& uvs, Encoding encoding, const Floats& wanted, Floats3& colors,
                   TexelBlock& texels);

/// Where unit directions lie in an equirectangular image, as `Environment` lays that out.
void find_uvs_towards(const Floats3& directions, UvBlock& uvs);

}  // namespace lambent
