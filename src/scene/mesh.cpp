#include "scene/mesh.h"

#include <algorithm>
#include <cmath>

#include "core/memory.h"
#include "core/transform.h"

namespace lambent {
namespace {

/// Whether its corners lie further from one line than the six digits of a text file explain.
bool has_area(const Vec3& a, const Vec3& b, const Vec3& c) {
  const Vec3 across = glm::cross(b - a, c - a);
  return glm::dot(across, across) > 1e-12 * glm::dot(b - a, b - a) * glm::dot(c - a, c - a);
}

Bounds core_of(const Mesh& mesh) {
  Bounds core;
  std::vector<std::uint8_t> is_counted(mesh.positions.size());
  for (const Triangle& triangle : mesh.triangles) {
    if ((is_counted[triangle.x] & is_counted[triangle.y] & is_counted[triangle.z]) != 0) continue;
    const std::array<Vec3, 3> corners{mesh.positions[triangle.x], mesh.positions[triangle.y],
                                      mesh.positions[triangle.z]};
    if (!has_area(corners[0], corners[1], corners[2])) continue;
    for (const Vec3& corner : corners) extend(core, corner);
    is_counted[triangle.x] = is_counted[triangle.y] = is_counted[triangle.z] = 1;
  }
  return core;
}

}  // namespace

[[gnu::flatten]] void store_positions(Mesh& mesh, std::span<const Vec3> positions) {
  std::vector<std::uint8_t> used(positions.size());
  for (const Triangle& triangle : mesh.triangles) used[triangle.x] = used[triangle.y] = used[triangle.z] = 1;
  Bounds bounds;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (used[i] != 0 && is_sound(positions[i])) extend(bounds, positions[i]);
  }
  if (mesh.triangles.empty()) return;
  if (is_empty(bounds)) bounds = {Vec3{0}, Vec3{1}};

  // A mesh near the origin is not moved: two that share an edge must round its ends alike.
  constexpr double far_in_sizes = 32;
  const bool far = max_component(glm::abs(center(bounds))) > far_in_sizes * max_component(half_size(bounds));
  const Vec3 origin = far ? center(bounds) : Vec3{0};
  const double scale = normalizing_scale(max_component(glm::abs(center(bounds) - origin) + half_size(bounds)));
  const auto stored = [&](const Vec3& position) {
    return is_sound(position) ? Vec3f{(position - origin) * scale} : Vec3f{NAN};
  };
  mesh.bounds = {stored(bounds.low), stored(bounds.high)};
  reserve_large(mesh.positions, positions.size());
  mesh.positions.assign(positions.size(), stored(positions[mesh.triangles[0].x]));
  double farthest = 0;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    if (used[i] == 0) continue;
    mesh.positions[i] = stored(positions[i]);
    const Vec3 offset = Vec3{mesh.positions[i]} - center(mesh.bounds);
    farthest = std::max(farthest, glm::dot(offset, offset));
  }
  mesh.radius = std::sqrt(farthest);
  mesh.core = core_of(mesh);
  mesh.from_stored = translation(origin) * scaling(Vec3{1 / scale});
}

}  // namespace lambent
