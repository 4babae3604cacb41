#include "batch/rigid_body.h"

#include <fmt/core.h>

#include <utility>

#include "core/text.h"
#include "scene/shapes.h"

namespace lambent {
namespace {

/// Calls `visit(object, mesh, placement)` for each copy of each object of that name, or of each of the others.
template <typename Visit>
void for_each_copy(const Scene& scene, const std::string& name, const Visit& visit, bool takes_others = false) {
  static const Mesh sphere = unit_sphere(128);
  for (const Object& object : scene.objects) {
    if ((object.name == name) == takes_others) continue;
    for (const Mat4& placement : object.placements)
      visit(object, object.mesh ? *object.mesh : sphere, object.mesh ? placement : placement * sphere.from_stored);
  }
}

/// The rotation of a QR decomposition. A turn that follows `matrix` changes only this factor.
Mat3 rotation_in(const Mat3& matrix) {
  const Vec3 x = unit_or_zero(matrix[0]);
  const Vec3 z = unit_or_zero(glm::cross(x, matrix[1]));
  return z == Vec3{0} ? Mat3{1} : Mat3{x, glm::cross(z, x), z};
}

/// The base colour at one corner of a triangle, in sRGB.
glm::u8vec3 corner_color(const Scene& scene, const Object& object, const Mesh& mesh, std::size_t triangle, int corner) {
  const auto slot = static_cast<std::size_t>(mesh.material_slots.empty() ? 0 : mesh.material_slots[triangle]);
  const Material& material = scene.materials[static_cast<std::size_t>(object.materials[slot])];
  const auto at_corner = [&](const auto& of) { return of.values[indices_of(of, mesh)[triangle][corner]]; };
  Color color = material.colors[kd];
  if (!mesh.colors.values.empty()) color *= at_corner(mesh.colors);
  const Texture& map = material.maps[kd];
  if (const auto* uvs = find_uvs(mesh, map.sampler.uv_set); uvs != nullptr && map.image)
    color *= look_up(map, at_corner(*uvs), map_encoding(map.sampler, kd, scene.image.texture_encoding));
  for (int c = 0; c < 3; ++c) color[c] = encode(std::clamp(color[c], 0.0, 1.0), scene.image.encoding);
  return glm::round(color * 255.0);
}

Bounds bounds_of_points(std::span<const Vec3> points) {
  Bounds bounds;
  for (const Vec3& point : points) extend(bounds, point);
  return bounds;
}

/// The greater of `known` and the longest way from `a` to `b`, which are the same points or have none in common. Pairs
/// of boxes that cannot beat it are passed over.
double longest_between(std::span<Vec3> a, std::span<Vec3> b, double known) {
  if (a.size() < b.size()) std::swap(a, b);
  const Bounds of_a = bounds_of_points(a);
  const Bounds of_b = bounds_of_points(b);
  if (b.empty() || glm::length(glm::max(of_a.high - of_b.low, of_b.high - of_a.low)) <= known) return known;
  if (a.size() <= 16) {
    for (const Vec3& from : a) {
      for (const Vec3& to : b) known = std::max(known, glm::distance(from, to));
    }
    return known;
  }
  const int axis = largest_axis(half_size(of_a));
  std::ranges::nth_element(a, a.begin() + std::ssize(a) / 2, {}, [&](const Vec3& point) { return point[axis]; });
  const std::span low = a.first(a.size() / 2);
  const std::span high = a.subspan(low.size());
  if (a.data() != b.data()) return longest_between(low, b, longest_between(high, b, known));
  return longest_between(low, low, longest_between(high, high, longest_between(low, high, known)));
}

}  // namespace

RigidBody rigid_body(const LoadedScene& loaded, const std::string& name) {
  std::optional<Mat3> turn;
  if (const auto& models = loaded.findings.placements; models.contains(name)) turn = rotation_in(models.at(name));
  Bounds bounds;
  for_each_copy(loaded.scene, name, [&](const Object&, const Mesh& mesh, const Mat4& placement) {
    if (!turn) turn = rotation_in(placement);
    const Mat4 to_body = Mat4{glm::transpose(*turn)} * placement;
    for (const Vec3f& position : mesh.positions) extend(bounds, transform_point(to_body, position));
  });
  if (is_empty(bounds)) {
    Words names;
    for (const Object& object : loaded.scene.objects) names.emplace_back(object.name);
    throw InputError{fmt::format("no shape or mesh of the scene is named {}", name), suggest(name, names)};
  }
  return {Mat4{*turn} * translation(center(bounds)), 2.0 * half_size(bounds)};
}

BodyMesh body_mesh(const LoadedScene& loaded, const std::string& name) {
  const Mat4 to_body = glm::inverse(rigid_body(loaded, name).to_world);
  std::vector<Vec3> points;
  std::string vertices;
  std::string faces;
  std::size_t face_count = 0;
  const auto append = [](std::string& bytes, const auto&... values) {
    (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  };
  for_each_copy(loaded.scene, name, [&](const Object& object, const Mesh& mesh, const Mat4& placement) {
    const Mat4 matrix = to_body * placement;
    const bool mirrors = glm::determinant(matrix) < 0;
    const auto first = static_cast<std::uint32_t>(points.size());
    for (const Vec3f& position : mesh.positions) points.push_back(transform_point(matrix, position));
    const std::span own = std::span{points}.subspan(first);
    std::vector<Vec3> normals(own.size(), Vec3{0});
    std::vector<glm::u8vec3> colors(own.size(), glm::u8vec3{0});
    for (std::size_t i = 0; i < mesh.triangles.size(); ++i, ++face_count) {
      const Triangle& written = mesh.triangles[i];
      const Triangle face = mirrors ? Triangle{written.x, written.z, written.y} : written;
      append(faces, std::uint8_t{3}, face + first);
      for (int k = 0; k < 3; ++k) {
        normals[face[k]] += glm::cross(own[face.y] - own[face.x], own[face.z] - own[face.x]);
        colors[written[k]] = corner_color(loaded.scene, object, mesh, i, k);
      }
    }
    for (std::size_t i = 0; i < own.size(); ++i)
      append(vertices, Vec3f{own[i] * millimetres_per_unit}, Vec3f{unit_or_zero(normals[i])}, colors[i]);
  });
  std::string header = fmt::format(
      "ply\nformat binary_little_endian 1.0\ncomment the object of {}s\nelement vertex {}\n", own_mark, points.size());
  for (const char* key : {"x", "y", "z", "nx", "ny", "nz"}) header += fmt::format("property float {}\n", key);
  for (const char* key : {"red", "green", "blue"}) header += fmt::format("property uchar {}\n", key);
  header += fmt::format("element face {}\nproperty list uchar int vertex_indices\nend_header\n", face_count);
  return {header + vertices + faces, diameter_of(points)};
}

std::vector<Vec3> scatter_points(const Scene& scene, int count) {
  const Vec2 stride{0.7548776662, 0.5698402910};  // of Roberts's sequence, which fills a square evenly
  std::vector<Vec3> points;
  for (const bool takes_others : {false, true}) {
    double area = 0;
    double spacing = infinity;  // the first pass only measures
    const auto add = [&](const Object& object, const Mesh& mesh, const Mat4& placement) {
      for (std::size_t i = 0; i < mesh.triangles.size() && object.visible; ++i) {
        const auto corner = [&](int k) { return transform_point(placement, mesh.positions[mesh.triangles[i][k]]); };
        const glm::dmat2x3 edges{corner(1) - corner(0), corner(2) - corner(0)};
        area += glm::length(glm::cross(edges[0], edges[1]));
        while (area > spacing) {
          area -= spacing;
          const Vec2 place = glm::fract(stride * static_cast<double>(points.size()));
          points.push_back(corner(0) + edges * (place.x + place.y > 1 ? 1.0 - place : place));
        }
      }
    };
    for_each_copy(scene, "model", add, takes_others);
    spacing = std::exchange(area, 0) / count;
    for_each_copy(scene, "model", add, takes_others);
  }
  return points;
}

double diameter_of(std::span<Vec3> points) { return longest_between(points, points, 0); }

}  // namespace lambent
