#include "scene/shapes.h"

#include <algorithm>
#include <cmath>

#include "core/transform.h"

namespace lambent {
namespace {

/// Adds a square of side 1 whose texture runs along `right` and `up`, split from its lowest corner to its highest.
void add_face(Mesh& mesh, std::vector<Vec3>& positions, const Vec3& middle, const Vec3& right, const Vec3& up) {
  const auto first = static_cast<std::uint32_t>(positions.size());
  for (const Vec2& uv : {Vec2{0, 0}, Vec2{1, 0}, Vec2{1, 1}, Vec2{0, 1}}) {
    positions.push_back(middle + right * (uv.x - 0.5) + up * (uv.y - 0.5));
    mesh.uvs.values.emplace_back(uv);
  }
  const bool runs_with_the_axes = glm::dot(right + up, Vec3{1}) != 0;
  const std::uint32_t start = runs_with_the_axes ? 0 : 1;
  const auto corner = [&](std::uint32_t step) { return first + (start + step) % 4; };
  mesh.triangles.emplace_back(corner(0), corner(1), corner(2));
  mesh.triangles.emplace_back(corner(0), corner(2), corner(3));
}

}  // namespace

Mesh unit_quad() {
  Mesh mesh;
  std::vector<Vec3> positions;
  add_face(mesh, positions, Vec3{0}, {1, 0, 0}, {0, 1, 0});
  store_positions(mesh, positions);
  return mesh;
}

Mesh unit_box() {
  Mesh mesh;
  std::vector<Vec3> positions;
  for (const Vec3& outward :
       {Vec3{0, 0, 1}, Vec3{1, 0, 0}, Vec3{0, 0, -1}, Vec3{-1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, -1, 0}}) {
    const Vec3 up = outward.y == 0 ? Vec3{0, 1, 0} : Vec3{0, 0, -outward.y};
    add_face(mesh, positions, outward / 2.0, glm::cross(up, outward), up);
  }
  store_positions(mesh, positions);
  return mesh;
}

Mesh unit_sphere(int segments) {
  const auto columns = static_cast<std::uint32_t>(segments);
  const std::uint32_t rows = std::max(2U, columns / 2);
  Mesh mesh;
  std::vector<Vec3> positions;
  for (std::uint32_t row = 0; row <= rows; ++row) {
    const Vec3 on_meridian = transform_point(rotation({-1, 0, 0}, 180.0 * row / rows - 90), {0, 0, 1});
    for (std::uint32_t column = 0; column <= columns; ++column) {
      positions.push_back(transform_point(rotation({0, 1, 0}, 360.0 * column / columns - 180), on_meridian));
      mesh.normals.values.emplace_back(positions.back());
      const bool pole = row == 0 || row == rows;
      mesh.uvs.values.emplace_back((column + (pole ? 0.5 : 0.0)) / columns, static_cast<double>(row) / rows);
    }
  }
  for (std::uint32_t row = 0; row < rows; ++row) {
    for (std::uint32_t column = 0; column < columns; ++column) {
      const std::uint32_t below = row * (columns + 1) + column;
      const std::uint32_t above = below + columns + 1;
      const bool top = row + 1 == rows;
      if (row > 0) mesh.triangles.emplace_back(below, below + 1, top ? above : above + 1);
      if (!top) mesh.triangles.emplace_back(below, above + 1, above);
    }
  }
  store_positions(mesh, positions);
  return mesh;
}

Vec2f sphere_uv(const Vec3f& point) {
  const Vec3 p{point};
  return {0.5 + std::atan2(p.x, p.z) / (2 * pi), 0.5 + std::atan2(p.y, std::hypot(p.x, p.z)) / pi};
}

}  // namespace lambent
