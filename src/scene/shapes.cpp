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

/// A square that faces each of these axes, at `distance` from the origin.
Mesh squares_mesh(std::initializer_list<Vec3> outwards, double distance) {
  Mesh mesh;
  std::vector<Vec3> positions;
  for (const Vec3& outward : outwards) {
    const Vec3 up = outward.y == 0 ? Vec3{0, 1, 0} : Vec3{0, 0, -outward.y};
    add_face(mesh, positions, outward * distance, glm::cross(up, outward), up);
  }
  store_positions(mesh, positions);
  return mesh;
}

/// A point of an outline that is turned about y: x is the distance from that axis.
struct OutlinePoint {
  Vec2 position;
  Vec2 normal;
  double v;
};

/// An outline that rises on the outside gives outward faces. Where it touches the axis, one triangle of two is left
/// out.
void add_turned(Mesh& mesh, std::vector<Vec3>& positions, std::span<const OutlinePoint> outline, int segments) {
  const auto columns = static_cast<std::uint32_t>(segments);
  auto below = static_cast<std::uint32_t>(positions.size());
  for (const OutlinePoint& point : outline) {
    for (std::uint32_t column = 0; column <= columns; ++column) {
      const Mat3 turn{rotation({0, 1, 0}, 360.0 * column / columns - 180)};
      positions.push_back(turn * Vec3{0, point.position.y, point.position.x});
      mesh.normals.values.emplace_back(turn * Vec3{0, point.normal.y, point.normal.x});
      mesh.uvs.values.emplace_back((column + (point.position.x == 0 ? 0.5 : 0.0)) / columns, point.v);
    }
  }
  for (std::size_t row = 0; row + 1 < outline.size(); ++row, ++below) {
    const bool top = outline[row + 1].position.x == 0;
    for (std::uint32_t column = 0; column < columns; ++column, ++below) {
      const std::uint32_t above = below + columns + 1;
      if (outline[row].position.x != 0) mesh.triangles.emplace_back(below, below + 1, top ? above : above + 1);
      if (!top) mesh.triangles.emplace_back(below, above + 1, above);
    }
  }
}

/// Adds a flat disk at y = `side`, 1 or -1, that faces away from the origin.
void add_cap(Mesh& mesh, std::vector<Vec3>& positions, double side, int segments) {
  const std::size_t first = positions.size();
  const std::array<OutlinePoint, 2> outline{
      {{{side > 0 ? 1 : 0, side}, {0, side}}, {{side > 0 ? 0 : 1, side}, {0, side}}}};
  add_turned(mesh, positions, outline, segments);
  for (std::size_t i = first; i < positions.size(); ++i)
    mesh.uvs.values[i] = Vec2{positions[i].x, -side * positions[i].z} / 2.0 + 0.5;
}

/// The outline, with a cap at each of `cap_sides`.
Mesh turned_mesh(const std::vector<OutlinePoint>& outline, int segments, const std::vector<double>& cap_sides = {}) {
  Mesh mesh;
  std::vector<Vec3> positions;
  add_turned(mesh, positions, outline, segments);
  for (const double side : cap_sides) add_cap(mesh, positions, side, segments);
  store_positions(mesh, positions);
  return mesh;
}

/// The unit vector so many degrees above the outward direction.
Vec2 raised(double degrees) {
  const Vec3 vector = transform_point(rotation({-1, 0, 0}, degrees), {0, 0, 1});
  return {vector.z, vector.y};
}

}  // namespace

Mesh unit_quad() { return squares_mesh({{0, 0, 1}}, 0); }

Mesh unit_box() { return squares_mesh({{0, 0, 1}, {1, 0, 0}, {0, 0, -1}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}}, 0.5); }

Mesh unit_sphere(int segments) {
  const int rows = std::max(2, segments / 2);
  std::vector<OutlinePoint> outline;
  for (int row = 0; row <= rows; ++row) {
    const Vec2 point = raised(180.0 * row / rows - 90);
    outline.push_back({point, point, 1.0 * row / rows});
  }
  return turned_mesh(outline, segments);
}

Mesh unit_cylinder(int segments, bool caps) {
  return turned_mesh({{{1, -1}, {1, 0}, 0}, {{1, 1}, {1, 0}, 1}}, segments,
                     caps ? std::vector{-1.0, 1.0} : std::vector<double>{});
}

// With no normal at the tip, those of the rim blend to the true ones all the way up. The rings keep the uvs straight.
Mesh unit_cone(int segments, bool caps) {
  constexpr int rows = 16;
  std::vector<OutlinePoint> outline;
  for (int row = 0; row <= rows; ++row) {
    const double v = 1.0 * row / rows;
    outline.push_back({{1 - v, 2 * v - 1}, row < rows ? glm::normalize(Vec2{2, 1}) : Vec2{0}, v});
  }
  return turned_mesh(outline, segments, caps ? std::vector{-1.0} : std::vector<double>{});
}

Mesh unit_disk(int segments) {
  Mesh mesh;
  std::vector<Vec3> positions;
  add_cap(mesh, positions, 1, segments);
  for (Vec3& position : positions) position = {position.x, -position.z, 0};
  mesh.normals = {};
  store_positions(mesh, positions);
  return mesh;
}

Mesh unit_torus(int segments, double tube_radius) {
  const int rows = std::max(3, segments / 2);
  std::vector<OutlinePoint> outline;
  for (int row = 0; row <= rows; ++row) {
    const Vec2 normal = raised(360.0 * row / rows - 180);
    outline.push_back({Vec2{1, 0} + normal * tube_radius, normal, 1.0 * row / rows});
  }
  return turned_mesh(outline, segments);
}

Vec2f sphere_uv(const Vec3f& point) {
  const Vec3 p{point};
  return {0.5 + std::atan2(p.x, p.z) / (2 * pi), 0.5 + std::atan2(p.y, std::hypot(p.x, p.z)) / pi};
}

}  // namespace lambent
