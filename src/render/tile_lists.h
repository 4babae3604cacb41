#pragma once

#include <optional>
#include <span>

#include "image/image.h"
#include "render/samples.h"
#include "render/stage.h"

namespace lambent {

/// Takes a mesh's stored positions to (x w, y w, t). The camera ray through x and y, in pixels from the image's
/// corner, reaches the position at t; w is `TileLists::w_per_t` * t + `TileLists::w_at_start`.
struct Projection {
  const Mesh* mesh;
  glm::mat3 linear;
  Vec3f offset;
  float t_error;   ///< bounds on what rounding may change, here or in tracing the ray
  float xy_error;  ///< in x w and y w
};

struct ListedTriangle {
  std::int32_t shape;
  std::int32_t triangle;
};

/// The lists of one row of tiles.
struct TileRow {
  std::vector<ListedTriangle> triangles;
  std::vector<std::uint32_t> starts;  ///< of each tile's triangles, and the end of the last
  std::vector<bool> is_partial;       ///< for each tile: it may also show a shape that is not listed
};

/// For each tile of a region, all the triangles that its camera rays may meet.
struct TileLists {
  Region tiles;  ///< counted in tiles
  float w_per_t;
  float w_at_start;
  float xy_per_length;  ///< the most that x w or y w changes over a unit of render space
  float near;
  float far;
  Vec2f first_sample;  ///< the corners of the box around a pixel's samples and its centre
  Vec2f last_sample;
  std::vector<Projection> projections;  ///< by shape
  std::vector<TileRow> rows;
};

/// Lists for the samples of `blocks`, which are those of a tile. Empty if tracing the rays is quicker.
std::optional<TileLists> list_triangles(const Stage& stage, const Region& region, std::span<const SampleBlock> blocks);

}  // namespace lambent
