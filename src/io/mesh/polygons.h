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

/// Adds the fan of a polygon to the mesh, and to `fans` if `mend_concave` must look at it.
inline void add_polygon(Mesh& mesh, std::span<const std::uint32_t> corners, std::vector<Fan>& fans) {
  if (corners.size() > 3) {
    fans.push_back({static_cast<std::uint32_t>(mesh.triangles.size()), static_cast<std::uint32_t>(corners.size())});
  }
  add_fan(mesh.triangles, corners);
}

/// The complaint, if a face with this many corners is too large or one too many for the mesh.
std::optional<std::string> face_past_limits(std::size_t corner_count, const Mesh& mesh);

/// As `add_polygon`, but it notes a line or a point as not drawn, and fails past the limits.
void add_imported_face(Mesh& mesh, std::span<const std::uint32_t> corners, std::vector<Fan>& fans, const Path& file,
                       Model& model);

/// Cuts anew each polygon that its fan does not cover rightly, or that would cross its own other side, in the mesh's
/// triangles and in the indices of its attributes. The mesh has its positions.
void mend_concave(Mesh& mesh, std::span<const Fan> fans);

}  // namespace lambent
