#pragma once

#include "diagnose/patterns.h"

// What is known of an image that no known mistake explains.
namespace lambent {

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
  PipelineStage stage{};  ///< the first that goes wrong
  Causes closest;         ///< empty unless they put right most of the pixels
  std::size_t closest_over = 0;
  std::size_t wrong_pixels = 0;
  std::string reason;       ///< what shows the stage, as a sentence, if `closest` does not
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
