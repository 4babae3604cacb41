#pragma once

#include "compare/leeway.h"
#include "diagnose/guess.h"

namespace lambent {

/// What the scene shows at the centre of a pixel. The indices are -1 for the background.
struct PixelFacts {
  std::int32_t object;
  std::int32_t material;
  std::int32_t triangle;
  float depth;
};

/// An image that differs from its scene, and what is known before any guess is made.
struct Evidence {
  const Predictor& predictor;
  const Guess& faithful;
  const ComparedImage& reference;
  const ComparedImage& image;
  const Criteria& criteria;
  const Comparison& comparison;

  ZoneMap map;
  std::vector<PixelFacts> facts;
  Vec4f clear_color;         ///< as stored: what the image shows most where the scene has its background
  double typical_depth;      ///< the median over all surfaces in view
  double pixel_length;       ///< how far a surface at that depth moves to cross one pixel
  PixelMask fringes;         ///< the `shadow_fringes` of the scene itself
  std::vector<float> noise;  ///< for each pixel, how far right drivers' mipmaps may take it from the reference

  // Those with the most wrong pixels, at most a few, the worst first.
  std::vector<std::size_t> suspect_objects;
  std::vector<std::size_t> suspect_materials;
};

Evidence gather_evidence(const Predictor& predictor, const Guess& faithful, const Pairing& pictures,
                         const Criteria& criteria, const Comparison& comparison, ZoneMap map);

/// Whether two stored colours are the same within the tolerance.
inline bool looks_alike(const Evidence& evidence, const Vec4f& a, const Vec4f& b) {
  return !is_over(error_between(a, b), evidence.criteria.tolerance);
}

/// What an error at a pixel counts for in a search: less where right drivers differ among themselves.
inline float weight_at(const Evidence& evidence, std::size_t pixel) { return 1 / (1 + 128 * evidence.noise[pixel]); }

/// Holds the image against a guess, with the excuses that it would get against a scene. A guess matches only if it also
/// mends most of the wrong pixels, and does not just nudge them in among the strays or the excused.
Comparison compare_guess(const Evidence& evidence, const Guess& guess, const Criteria& criteria);

/// The picture of the scene with one change.
inline ComparedImage picture_with(const Evidence& evidence, const std::function<void(Guess&)>& change) {
  Guess guess = evidence.faithful;
  change(guess);
  return predict_picture(evidence.predictor, guess);
}

/// The pixels with these indices, in an order in which their rays are traced well.
std::vector<Pixel> in_tile_order(std::span<const std::size_t> indices, int width);

/// The pixels at which a shadow map cannot be expected to agree with the guess's exact shadows: near their edges, and
/// where the light grazes a surface. `reach` widens the band along the edges. Empty if the guess has no shadows.
PixelMask shadow_fringes(const Predictor& predictor, const Guess& guess, int reach = 1);

}  // namespace lambent
