#pragma once

#include "compare/compared_image.h"
#include "render/render.h"

namespace lambent {

/// A picture that a scene should look like. The scene is rendered at its size.
struct FitTarget {
  /// Pixels that are not opaque do not count, unless the scene's background is transparent too.
  std::shared_ptr<const Image> image;
  PixelMask mask;
  std::optional<Camera> camera;  ///< in place of the scene's
  std::optional<int> view;       ///< its number, if it has values of its own
  std::vector<Pixel> pixels;     ///< if there are any, only these count; they are clear of edges, and never blurred
};

/// What a fit renders with.
struct FitRendering {
  BvhCache& bvhs;
  std::stop_token stop;       ///< makes the fit throw Cancelled
  bool keeps_points = false;  ///< scenes differ only in materials, and `has_same_points`, which is slow to ask
};

/// The scene as the target shows it: with its size and camera, and clamped if it holds integers.
Scene as_seen_in(Scene scene, const FitTarget& target);

/// For each of the materials, the pixels that tell about it: those that show it, away from edges if enough are, and
/// no more than a fit needs.
std::vector<std::vector<Pixel>> choose_material_pixels(const Stage& stage, std::span<const std::size_t> materials,
                                                       const FitTarget& target);

/// The red, green and blue of one pixel after another, in levels of 255 of the target's stored values.
using Levels = std::vector<float>;

/// A pixel of the target in levels, laid over the scene's background. Empty if it does not count.
std::optional<Vec3f> wanted_at(const FitTarget& target, const ImageSettings& image, const Pixel& pixel);

/// One pixel of a target from each `stride` x `stride` of them. They come tile by tile, `block_size` at a time.
struct PixelGrid {
  Pixel size;  ///< in squares
  std::vector<Pixel> squares;
  std::vector<Pixel> pixels;
  std::vector<std::uint8_t> counts;  ///< 0 for a pixel that is masked, or that only fills up its tile
  Levels wanted;                     ///< 0 where a pixel does not count
};

PixelGrid make_pixel_grid(const FitTarget& target, const ImageSettings& image, int stride);

/// For each of the grid's levels, the largest second difference of the target around it: 0 on a smooth slope, and the
/// height of the step beside an edge.
Levels edge_heights(const PixelGrid& grid, const FitTarget& target, const ImageSettings& image);

struct Prediction {
  Levels levels;                ///< not rounded; 0 where a pixel does not count
  std::vector<float> coverage;  ///< for each pixel
};

/// All of a scene's materials as the lighting equation reads them, which is far less to copy than a Scene.
using Palette = std::vector<MaterialConstants>;

/// Renders the grid's pixels of each scene, and then of the first with each palette. Those that have the same points as
/// the first share its rays.
std::vector<Prediction> predict(const PixelGrid& grid, const FitTarget& target, std::vector<Scene> scenes,
                                const FitRendering& rendering, std::span<const Palette> palettes = {});

Levels gaussian(float deviation);

/// Convolves the rows of a picture, and then its columns. Past the border it is 0.
Levels blurred(Levels levels, int width, std::span<const float> kernel);

/// With a border of empty blocks, which takes what a blur spreads past the picture.
inline Pixel blocks_size(const PixelGrid& grid, int side) { return (grid.size + (side - 1)) / side + 2; }

/// The means over blocks of `side` x `side` squares, each mixed with its neighbours, so that an edge that moves changes
/// them smoothly.
Levels blurred_blocks(const PixelGrid& grid, const Levels& levels, int side);

}  // namespace lambent
