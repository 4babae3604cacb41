#include <algorithm>
#include <cmath>
#include <map>

#include "core/lists.h"
#include "core/parallel.h"
#include "core/transform.h"
#include "scene/mesh.h"

namespace lambent {
namespace {

/// The distance to the fourth nearest point that lies elsewhere. On a square grid, that is its spacing.
double spacing_at(const Vec3& point, std::span<const Vec3> positions) {
  std::array<double, 4> nearest{infinity, infinity, infinity, infinity};  // squared, in order
  for (const Vec3& other : positions) {
    const double square = glm::dot(other - point, other - point);
    if (square >= nearest.back() || square == 0) continue;
    nearest.back() = square;
    std::ranges::sort(nearest);
  }
  return std::sqrt(nearest.back());
}

/// For each point, whether it lies well outside the bulk of the cloud, with few others near it.
std::vector<bool> find_strays(std::span<const Vec3> positions) {
  const std::size_t count = positions.size();
  Bounds bulk;  // without the outermost twentieth on each side
  for (int axis = 0; axis < 3 && count > 0; ++axis) {
    std::vector<double> values = list_of(positions, [&](const Vec3& position) { return position[axis]; });
    const auto ranked = [&](std::size_t rank) {
      std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
      return values[rank];
    };
    bulk.low[axis] = ranked(count / 20);
    bulk.high[axis] = ranked(count - 1 - count / 20);
  }
  const double near = max_component(bulk.high - bulk.low) / 4;
  const auto is_outside = [&](const Vec3& at) {
    return near > 0 && !contains({bulk.low - near, bulk.high + near}, at);
  };
  std::map<std::array<double, 3>, std::size_t> cells;
  const auto count_near = [&](const Vec3& at) -> std::size_t& {
    const Vec3 cell = glm::floor(at / near);
    return cells[{cell.x, cell.y, cell.z}];
  };
  for (const Vec3& position : positions) {
    if (is_outside(position)) ++count_near(position);
  }
  return list_of(positions, [&](const Vec3& at) { return is_outside(at) && count_near(at) <= 2 + count / 500; });
}

double natural_point_size(std::span<const Vec3> positions) {
  constexpr std::size_t most_samples = 101;
  constexpr double spacings = 2;          // octahedra on a square grid close up at this width
  constexpr double largest_share = 0.05;  // of the cloud's diagonal, so that a few points stay points
  std::vector<double> samples(std::min(positions.size(), most_samples));
  parallel_for(samples.size(), [&](std::size_t i) {
    samples[i] = spacing_at(positions[i * positions.size() / samples.size()], positions);
  });
  std::ranges::sort(samples);
  Bounds bounds;
  for (const Vec3& position : positions) extend(bounds, position);
  const double diagonal = glm::distance(bounds.low, bounds.high);
  return diagonal > 0 ? std::min(spacings * samples[samples.size() / 2], largest_share * diagonal) : 1;
}

}  // namespace

void make_cloud(Mesh& mesh, std::size_t count) {
  mesh.is_cloud = true;
  for (std::uint32_t i = 0; i < count; ++i) mesh.triangles.emplace_back(i);
}

Mesh point_mesh(const Mesh& cloud, double size) {
  const std::array<Vec3, 6> tips{{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};
  const std::array<Triangle, 8> faces{
      {{0, 2, 4}, {2, 1, 4}, {1, 3, 4}, {3, 0, 4}, {2, 0, 5}, {1, 2, 5}, {3, 1, 5}, {0, 3, 5}}};
  std::vector<Vec3> points;
  for (const Triangle& point : cloud.triangles)
    points.push_back(transform_point(cloud.from_stored, cloud.positions[point.x]));
  if (size == 0) size = natural_point_size(points);
  Mesh mesh;
  std::vector<Vec3> positions;
  positions.reserve(points.size() * tips.size());
  mesh.triangles.reserve(points.size() * faces.size());
  for (std::size_t k = 0; k < points.size(); ++k) {
    const std::size_t i = cloud.triangles[k].x;
    for (const Triangle& face : faces) mesh.triangles.push_back(face + static_cast<std::uint32_t>(positions.size()));
    const bool has_normal = !cloud.normals.values.empty() && cloud.normals.values[i] != Vec3f{0};
    for (const Vec3& tip : tips) {
      positions.push_back(glm::clamp(points[k] + tip * (size / 2), -limits::magnitude, limits::magnitude));
      mesh.normals.values.push_back(has_normal ? cloud.normals.values[i] : Vec3f{tip});
      if (!cloud.colors.values.empty()) mesh.colors.values.push_back(cloud.colors.values[i]);
      if (!cloud.uvs.values.empty()) mesh.uvs.values.push_back(cloud.uvs.values[i]);
    }
  }
  store_positions(mesh, positions);
  const std::vector<bool> strays = find_strays(points);
  mesh.has_strays = std::ranges::count(strays, true) > 0;
  mesh.core = {};
  for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
    if (!strays[i / tips.size()]) extend(mesh.core, mesh.positions[i]);
  }
  return mesh;
}

}  // namespace lambent
