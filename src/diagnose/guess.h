#pragma once

#include "compare/picture.h"
#include "diagnose/varyings.h"
#include "render/render.h"

namespace lambent {

/// What a rasterizer may have drawn: another scene, other points going into the equation, and what it did to the image.
struct Guess {
  Scene scene;  ///< without placements; it is drawn on the true scene's stage
  std::vector<std::function<void(Lighting&)>> lighting_changes;
  Varyings varyings;
  bool rounded_before_encoding = false;  ///< to 8 bits, as when a gamma is applied to the finished framebuffer
  std::vector<Encoding> encodings;       ///< applied to the output in turn
  glm::bvec2 flipped{false};
  glm::ivec3 channels{0, 1, 2};
};

/// The guess that nothing is wrong with an image in `format`.
Guess faithful_guess(Scene scene, const PixelFormat& format);

/// The guessed image at some of its pixels, as a Picture would hold them but not rounded. It uses this thread alone.
std::vector<Vec4f> predict_pixels(const Stage& stage, const Guess& guess, std::span<const Pixel> pixels);

/// The whole guessed image, rounded as in a file of `type`.
Picture predict_picture(const Stage& stage, const Guess& guess, ChannelType type);

}  // namespace lambent
