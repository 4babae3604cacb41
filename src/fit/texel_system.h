#pragma once

#include "image/texture.h"

// Sparse linear least squares for the texels of a map.
namespace lambent {

/// Linear colours, row by row from the top. The unknowns are those of the image; its mipmaps follow from them.
using Texels = std::vector<Vec3f>;

/// Where each level of a map lies in one list of texels.
struct Pyramid {
  std::vector<Pixel> sizes;
  std::vector<std::size_t> starts;  ///< with one more, for the end
  glm::bvec2 repeats;
};

Pyramid pyramid_of(const Texture& map);

/// By how much a pixel changes with a texel.
struct TexelSlope {
  std::uint32_t texel;
  Vec3f slope;
};

/// One pixel of one picture.
struct TexelEquation {
  std::size_t end;  ///< of its slopes
  Vec3f residual;   ///< what is wanted less what is predicted, in linear values
  Vec3f weight;     ///< which turns that into levels; 0 for a channel that tells nothing
};

struct TexelEquations {
  std::vector<TexelEquation> pixels;
  std::vector<TexelSlope> slopes;
};

/// Moves the texels towards those that best meet the equations, by conjugate gradients. A difference of 1 between
/// neighbours costs as much as an error of `smoothing` levels. Returns how much the equations weigh on each texel.
Texels solve_texels(std::span<const TexelEquations> equations, const Pyramid& pyramid, float smoothing, Texels& texels);

}  // namespace lambent
