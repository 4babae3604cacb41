#pragma once

#include "compare/metrics.h"
#include "diagnose/fragments.h"
#include "diagnose/shader_steps.h"
#include "diagnose/varyings.h"
#include "render/render.h"

namespace lambent {

/// Changes to a projection that hold for any kind of camera.
struct LensChange {
  Vec2 zoom{1};
  std::optional<double> near;
  std::optional<double> far;
};

/// The part of the image that the picture is fitted into, in pixels from the top left.
struct Viewport {
  Vec2 corner;
  Vec2 size;
  bool black_outside = false;  ///< or else the clear colour
};

/// What a rasterizer may have drawn. The members follow its pipeline, from the scene to the file.
struct Guess {
  Scene scene;  ///< without placements, which stay the true scene's but for `shape_changes`
  std::vector<std::function<void(Object&, std::size_t index)>> shape_changes;  ///< applied to each object
  LensChange lens;
  std::optional<Viewport> viewport;
  FragmentTests fragment_tests;
  Varyings varyings;
  std::vector<std::function<void(Lighting&)>> lighting_changes;
  std::optional<ShaderSteps> steps;      ///< if empty, the lighting equation itself
  bool rounded_before_encoding = false;  ///< to 8 bits, as when a gamma is applied to the finished framebuffer
  std::vector<Encoding> encodings;       ///< applied to the output in turn
  bool bytes_wrap = false;
  glm::bvec2 flipped{false};
  glm::ivec3 channels{0, 1, 2};
};

/// The guess that nothing is wrong with an image in `format`.
Guess faithful_guess(Scene scene, const PixelFormat& format);

/// The guess's shader steps, which are the right ones if it had none.
ShaderSteps& steps_of(Guess& guess);

/// Draws guesses about one scene. Those with shape changes build a BVH, so they must be drawn one at a time and outside
/// any parallel loop.
struct Predictor {
  Stage stage;  ///< of the true scene
  BvhCache& bvhs;
  ChannelType type;  ///< of the image
};

/// The guessed image at some of its pixels, as a Picture would hold them but not rounded. It uses this thread alone.
std::vector<Vec4f> predict_pixels(const Predictor& predictor, const Guess& guess, std::span<const Pixel> pixels);

/// The whole guessed image, rounded as in its file.
Picture predict_picture(const Predictor& predictor, const Guess& guess);

/// Holds an image against the guess, with the excuse for small shifts that it would get against a scene.
Comparison compare_guess(const Predictor& predictor, const Guess& guess, const Picture& image,
                         const Criteria& criteria);

}  // namespace lambent
