#pragma once

#include "render/film.h"
#include "render/trace_loop.h"

namespace lambent {

/// Told the share of the work that is done, from any thread but from one at a time. It may throw to stop the work.
using Progress = std::function<void(double)>;

/// One thread's working space for tiles: the trace loop's, and a film for each picture that is being made.
struct TileRenderer {
  TileRenderer(const Scene& scene, std::size_t picture_count)
      : work{scene}, pictures(picture_count), sums(picture_count) {}

  Workspace work;
  std::vector<SampleColors> pictures;
  std::vector<TileSums> sums;
  std::size_t block = 0;             ///< of its tile, that is being shaded
  std::function<void()> block_done;  ///< may be empty
};

inline Region whole_image(const ImageSettings& image) { return {.size = {image.width, image.height}}; }

/// Calls `draw` on all threads, with the corner of each tile that meets the region.
Tally for_each_tile(const Scene& scene, const Region& region, std::size_t picture_count, const Progress& progress,
                    const std::function<void(const Pixel& corner, TileRenderer&)>& draw);

/// What the trace loop found for one block.
struct KeptBlock {
  Floats coverage;
  std::vector<ShadingPoints> layers;
};

using KeptTile = std::vector<KeptBlock>;

/// Adds what a layer of points gives to the colours of one picture.
using PointReader = std::function<void(const ShadingPoints&, Floats3& colors)>;

/// How points become pictures.
struct Shader {
  std::vector<PointReader> readers;     ///< one for each picture
  std::span<const Lighting> lightings;  ///< for the first few, which are results of the lighting equation
};

/// One picture for each lighting. They must outlive it.
Shader shading_by(std::span<const Lighting> lightings);

/// Renders some pixels, and leaves the means of their samples in the renderer's pictures. If `kept` holds their points,
/// no ray is cast; if it is empty, it is given them.
void render_samples(const Plan& plan, const Pixel& corner, std::span<const SampleBlock> blocks, TileRenderer& renderer,
                    const Shader& shader, KeptTile* kept = nullptr);

/// Treats denormal numbers as zero on this thread while it lives; they would slow Embree and the shading many times.
class FlushDenormals {
 public:
  FlushDenormals();
  ~FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  unsigned saved_;
};

}  // namespace lambent
