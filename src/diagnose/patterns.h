#pragma once

#include "diagnose/mistakes.h"

// Faults that cannot be drawn again pixel for pixel. They are known by where the wrong pixels lie, and by what those
// show in place of the right colour.
namespace lambent {

/// Of the wrong pixels, the shares that show what lies behind the right surface.
struct LostFragments {
  double lost = 0;
  double behind_is_surface = 0;   ///< and not the background
  double in_cracks = 0;           ///< in thin lines where triangles meet
  double inside = 0;              ///< away from their object's outline
  double in_whole_triangles = 0;  ///< of which nearly all is lost
};

/// Of the wrong pixels, the shares that a shadow test with another outcome would give.
struct ShadowErrors {
  double possible = 0;  ///< between lit and shadowed
  double reversed = 0;  ///< fully lit in place of shadowed, or the other way round
  double darker = 0;
  double speckled = 0;    ///< away from shadows' edges, and unlike a neighbour
  double on_fringes = 0;  ///< where no shadow map is exact
};

struct ErrorPatterns {
  LostFragments fragments;
  ShadowErrors shadows;
};

ErrorPatterns measure_patterns(const Evidence& evidence);

/// The cause, if `image` is `original` after JPEG's compression. `comparison` is of the two.
std::optional<Cause> jpeg_pattern(const ComparedImage& original, const ComparedImage& image,
                                  const Comparison& comparison);

/// JPEG, cracks, acne, or the edges of a shadow map. No mistake that can be drawn looks like these.
std::optional<Cause> fine_pattern(const Evidence& evidence, const ErrorPatterns& patterns);

/// Lost triangles, or whole regions with the wrong shadow. A mistake that can be drawn would say more.
std::optional<Cause> broad_pattern(const ErrorPatterns& patterns);

}  // namespace lambent
