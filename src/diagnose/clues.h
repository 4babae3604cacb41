#pragma once

#include "diagnose/mistakes.h"

// What is known of an image that no mistake draws: where its wrong pixels lie, and what they show in place of the right
// colour.
namespace lambent {

/// Of the wrong pixels, the shares that show what lies behind the right surface.
struct LostFragments {
  double lost = 0;
  double behind_is_surface = 0;   ///< and not the background
  double or_unlit = 0;            ///< in a colour that the right surface would also have if its lighting failed
  double in_cracks = 0;           ///< in thin lines where triangles meet
  double inside = 0;              ///< away from their object's outline
  double in_whole_triangles = 0;  ///< of which nearly all is lost
};

/// Of the wrong pixels, the shares that a shadow test with another outcome would give.
struct ShadowErrors {
  double possible = 0;  ///< between lit and shadowed
  double reversed = 0;  ///< fully lit in place of shadowed, or the other way round
  double darker = 0;
  double unshadowed = 0;  ///< too bright, away from shadows' edges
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

/// The term of the lighting equation that best accounts for a difference inside surfaces.
struct TermBlame {
  Coefficient term;
  double share;                 ///< of the squared difference, from 0 to 1
  std::optional<Color> factor;  ///< if one factor on that term accounts for nearly all of it
};

/// What an error in lighting goes with. Each is empty if nothing accounts for half of the difference.
struct LightingClues {
  std::optional<TermBlame> term;
  std::optional<std::string> light;
  std::optional<std::string> varies_with;  ///< such as "N.L"
};

LightingClues find_lighting_clues(const Evidence& evidence);

struct Clues {
  PipelineStage stage{};  ///< a guess at the first that goes wrong
  Causes closest;         ///< empty unless they put right most of the pixels
  std::size_t closest_over = 0;
  std::size_t wrong_pixels = 0;
  std::string reason;       ///< what suggests the stage, as a sentence, if `closest` does not
  std::size_t missing = 0;  ///< wrong pixels of objects, that show the background
  std::size_t extra = 0;    ///< wrong pixels of the background, that show something else
  Breakdown breakdown;
  LightingClues lighting;  ///< only for that stage
  Pixel probe{0};          ///< a wrong pixel that is worth a look, in a picture of `size`
  Pixel size{0};
};

/// The stage is that of `closest`, or else the first that cannot be ruled out.
Clues find_clues(const Evidence& evidence, const ErrorPatterns& patterns, Causes closest);

/// Whether the image has one colour all over, and the scene has not. Many mistakes give that, so none can be named.
bool is_blank(const Evidence& evidence);

}  // namespace lambent
