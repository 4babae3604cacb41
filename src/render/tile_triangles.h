#pragma once

#include "render/tile_lists.h"
#include "trace/rays.h"

namespace lambent {

/// Up to `block_size` triangles, ready for the samples of one tile.
struct TriangleBlock {
  // Each corner's weight, up to a common factor, as a linear function of a sample's place in the tile. The factor is
  // such that rounding moves a weight by less than 1.
  Floats3 at_corner;
  Floats3 per_x;
  Floats3 per_y;
  Floats3 depths;   ///< t at the first corner, and how much greater it is at the other two
  Floats least_t;   ///< on the whole triangle
  Floats t_error;   ///< of any point
  Floats t_spread;  ///< over the sum of the weights: what their rounding adds to that
  Ints pixel_box;   ///< what it may cover, as four bytes from the lowest: left, right, top, bottom. Empty if left >
                    ///< right.
};

/// The triangles that the camera rays of one tile may meet.
struct TileTriangles {
  std::optional<std::span<const ListedTriangle>> listed;  ///< empty if they are not known
  std::vector<TriangleBlock> blocks;

  // Indices into the list. The nearer triangles often hide the farther, whose least t is above `middle_t`.
  std::vector<std::uint32_t> nearer;
  std::vector<std::uint32_t> farther;
  float middle_t = 0;
};

inline bool shows_nothing(const TileTriangles& tile) { return tile.listed && tile.listed->empty(); }

void prepare_tile(const TileLists& lists, const Pixel& corner, TileTriangles& tile);

/// As `find_nearest` for the camera rays through a block of the tile's samples, but of a hit on a triangle only the
/// shape and the triangle need be set. A ray is answered from the list if it meets one triangle well inside its edges
/// and well before any other, or passes all by a margin. The other rays are traced, through `filter`.
void find_nearest_listed(const Bvh& bvh, const TileTriangles& tile, const SampleBlock& samples, const Rays& rays,
                         const HitFilter& filter, Hits& hits);

}  // namespace lambent
