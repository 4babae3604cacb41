#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/mesh/model.h"

namespace lambent {

/// A polygon of more than three corners that was added to a mesh as a fan of triangles around its first corner.
struct Fan {
  std::uint32_t first_triangle;
  std::uint32_t corner_count;
};

/// Adds the fan of a polygon with three or more corners.
inline void add_fan(std::vector<Triangle>& triangles, std::span<const std::uint32_t> corners) {
  for (std::size_t i = 2; i < corners.size(); ++i) triangles.emplace_back(corners[0], corners[i - 1], corners[i]);
}

/// Adds the fan of a polygon to the mesh, and to `fans` if `mend_concave` must look at it. If it is too large or one
/// too many, it returns the complaint instead.
std::optional<std::string> add_polygon(Mesh& mesh, std::span<const std::uint32_t> corners, std::vector<Fan>& fans);

/// Cuts anew each polygon that its fan does not cover rightly, or that would cross its own other side, in the mesh's
/// triangles and in the indices of its attributes. The mesh has its positions.
void mend_concave(Mesh& mesh, std::span<const Fan> fans);

inline constexpr std::size_t prism_bytes = 1024;  ///< about the memory that one takes

/// Adds a rod with pointed ends, first the half of its `positions` that lie at `from`. `radii` are those at its ends.
void add_prism(Mesh& mesh, std::vector<Vec3>& positions, const Vec3& from, const Vec3& to, const Vec2& radii,
               std::uint32_t sides);

/// Makes a thin prism of each segment in the parts that are lines. Their width is a share of the whole model's size.
void thicken_lines(Model& model, const Path& file);

}  // namespace lambent
