#include "trace/horizons.h"

#include <algorithm>

#include "core/parallel.h"

namespace lambent {
namespace {

constexpr double negligible = 0x1p-40;  // in stored space: the rounding of a corner that two triangles share

/// A line in a triangle's plane that touches the triangle.
struct Border {
  Vec3 point;
  Vec3 outward;
};

/// One along each edge, and one across each corner.
std::array<Border, 6> borders_of(const std::array<Vec3, 3>& corners, const Vec3& normal) {
  std::array<Border, 6> borders{};
  for (std::size_t i = 0; i < 3; ++i) {
    const Vec3 onward = unit_or_zero(corners.at((i + 1) % 3) - corners.at(i));
    const Vec3 back = unit_or_zero(corners.at((i + 2) % 3) - corners.at(i));
    borders.at(i) = {corners.at(i), glm::cross(onward, normal)};
    borders.at(i + 3) = {corners.at(i), -unit_or_zero(onward + back)};
  }
  return borders;
}

/// How far a wall that stands on `border` can lean outward, as run over rise, and keep `other` behind it.
double lean_before(const Mesh& mesh, const Triangle& other, const Border& border, std::span<const double> heights) {
  double lean = infinity;
  for (const unsigned vertex : {other.x, other.y, other.z}) {
    const double run = glm::dot(Vec3{mesh.positions[vertex]} - border.point, border.outward);
    if (run < -negligible) return 0;
    if (heights[vertex] > negligible) lean = std::min(lean, run / heights[vertex]);
  }
  return lean;
}

/// Leaning walls on the borders make a funnel. It opens as far as each triangle above the plane stays behind one wall,
/// and a ray that is steeper than the walls never leaves it.
Vec3f horizon_of(const Mesh& mesh, const Triangle& triangle) {
  const std::array<Vec3, 3> corners{mesh.positions[triangle.x], mesh.positions[triangle.y], mesh.positions[triangle.z]};
  const Vec3 normal = unit_or_zero(glm::cross(corners[1] - corners[0], corners[2] - corners[0]));
  const std::array<Border, 6> borders = borders_of(corners, normal);
  std::vector<double> heights(mesh.positions.size());
  std::ranges::transform(mesh.positions, heights.begin(),
                         [&](const Vec3f& position) { return glm::dot(Vec3{position} - corners[0], normal); });
  double lean = 16;  // flatter rays are always traced
  for (const Triangle& other : mesh.triangles) {
    if (std::max({heights[other.x], heights[other.y], heights[other.z]}) <= negligible) continue;
    double most = 0;
    for (const Border& border : borders) {
      if (most < lean) most = std::max(most, lean_before(mesh, other, border, heights));
    }
    lean = std::min(lean, most);
    if (lean == 0) break;
  }
  return normal * std::hypot(1, lean) * 0.99;  // the factor leaves room for rounding
}

}  // namespace

std::vector<Vec3f> find_horizons(const Mesh& mesh) {
  std::vector<Vec3f> horizons(mesh.triangles.size());
  parallel_for(horizons.size(), [&](std::size_t i) { horizons[i] = horizon_of(mesh, mesh.triangles[i]); });
  return horizons;
}

}  // namespace lambent
