#pragma once

#include "render/tiles.h"

namespace lambent {

std::uint64_t shadow_ray_count(const Tally& tally);

struct Frame {
  Image image;
  Tally tally;
};

struct RenderSettings {
  PixelFormat format;
  std::optional<Region> region;  ///< inside the image; its pixels are those that the whole would have
  Progress progress;
  Shortcuts shortcuts;
  std::vector<std::function<void(Lighting&)>> lighting_changes;  ///< that no scene can express
  /// If set, it gives the shading points that were kept of a tile, an empty KeptTile to fill, or null.
  std::function<KeptTile*(const Pixel& corner)> kept;
  std::vector<PointReader> readers;  ///< for further pictures of the same rays, which go into no image
  /// If set, it is called for each tile with the means of those pictures, and with what its last rays left.
  std::function<void(const Pixel& corner, std::span<const SampleColors> means, Workspace& work)> read_tile;
};

/// The trace loop's plan for these settings.
Plan plan_for(const Stage& stage, const RenderSettings& settings);

/// Renders on all threads. The pixels depend on the scene, the format and the CPU's instruction set alone.
Frame render(const Stage& stage, const RenderSettings& settings);

/// One of several pictures that share their rays. Its scene `has_same_points` as the stage's.
struct Variant {
  const Scene* scene;
  PixelFormat format;
};

struct Frames {
  std::vector<Image> images;
  Tally tally;
};

/// What `render` gives for each variant, if any, for the rays of one. The format in `settings` is not read.
Frames render_variants(const Stage& stage, std::span<const Variant> variants, const RenderSettings& settings);

/// The `stored_values` of some pixels, rendered on this thread. It reads only the format and the changes.
std::vector<Vec4f> render_pixels(const Stage& stage, const RenderSettings& settings, std::span<const Pixel> pixels);

}  // namespace lambent
