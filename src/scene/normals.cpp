#include "scene/normals.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/lists.h"

namespace lambent {
namespace {

/// A triangle's corner. Corners with equal `vertex` and `group` form a fan.
struct FanCorner {
  std::uint32_t vertex;
  std::uint32_t group;
  std::uint32_t triangle;
  int corner;
};

struct Facet {
  Vec3 normal;   ///< unit length, or zero for a triangle without area
  double angle;  ///< at the corner, in radians
};

Facet facet_at(const Mesh& mesh, const FanCorner& at) {
  const auto position = [&](int step) {
    return Vec3{mesh.positions[mesh.triangles[at.triangle][(at.corner + step) % 3]]};
  };
  const Vec3 next = position(1) - position(0);
  const Vec3 previous = position(2) - position(0);
  const Vec3 across = glm::cross(next, previous);
  return {unit_or_zero(across), std::atan2(glm::length(across), glm::dot(next, previous))};
}

Vec3f mean_normal(std::span<const Facet> fan, const Vec3& near, double least_cosine, std::size_t stride) {
  Vec3 sum{0};
  for (std::size_t i = 0; i < fan.size(); i += stride) {
    if (glm::dot(fan[i].normal, near) >= least_cosine) sum += fan[i].normal * fan[i].angle;
  }
  return unit_or_zero(sum);
}

/// Triangles of group 0 stay flat. `welded` is empty, or gives the vertex that stands for each.
Attribute<Vec3f> normals_of_fans(const Mesh& mesh, std::span<const std::uint32_t> groups,
                                 std::span<const std::uint32_t> welded, double crease_degrees) {
  constexpr std::size_t most_compared = 1024;  // keeps the apex of a very fine cone from taking quadratic time
  constexpr double rounding = 1e-6;            // a crease angle of 90 includes a box's edges however it is turned
  std::vector<FanCorner> corners;
  for (std::uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    for (int corner = 0; corner < 3 && groups[t] != 0; ++corner) {
      const std::uint32_t vertex = mesh.triangles[t][corner];
      corners.push_back({welded.empty() ? vertex : welded[vertex], groups[t], t, corner});
    }
  }
  const auto fan_of = [](const FanCorner& corner) { return std::pair{corner.vertex, corner.group}; };
  std::ranges::stable_sort(corners, {}, fan_of);
  const bool creased = crease_degrees < 180;
  const double least_cosine = creased ? std::cos(glm::radians(crease_degrees)) - rounding : -infinity;

  Attribute<Vec3f> normals{{Vec3f{0}}, std::vector<Triangle>(mesh.triangles.size(), Triangle{0})};
  std::vector<Facet> fan;
  for (std::size_t first = 0; first < corners.size(); first += fan.size()) {
    fan.clear();
    for (std::size_t i = first; i < corners.size() && fan_of(corners[i]) == fan_of(corners[first]); ++i) {
      fan.push_back(facet_at(mesh, corners[i]));
    }
    const std::size_t stride = creased ? 1 + fan.size() / most_compared : 1;
    for (std::size_t i = 0; i < fan.size(); ++i) {
      if (creased || i == 0) {
        const Vec3f normal = mean_normal(fan, fan[i].normal, least_cosine, stride);
        if (normal != normals.values.back()) normals.values.push_back(normal);
      }
      const FanCorner& corner = corners[first + i];
      normals.indices[corner.triangle][corner.corner] = static_cast<std::uint32_t>(normals.values.size() - 1);
    }
  }
  return normals;
}

/// For each vertex, one chosen vertex among those at its position.
std::vector<std::uint32_t> weld(std::span<const Vec3f> positions) {
  std::vector<std::uint32_t> order(positions.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t i) {
    return std::tuple{positions[i].x, positions[i].y, positions[i].z};
  });
  std::vector<std::uint32_t> chosen(positions.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    const bool repeats = i > 0 && positions[order[i]] == positions[order[i - 1]];
    chosen[order[i]] = repeats ? chosen[order[i - 1]] : order[i];
  }
  return chosen;
}

/// For each triangle, whether another has the same corners in the opposite order.
std::vector<bool> find_doubled(const Mesh& mesh) {
  const std::vector<std::uint32_t> welded = weld(mesh.positions);
  const auto key = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    std::array corners{welded[a], welded[b], welded[c]};
    std::rotate(corners.begin(), std::ranges::min_element(corners), corners.end());
    return corners;
  };
  auto keys = list_of(mesh.triangles, [&](const Triangle& own) { return key(own.x, own.y, own.z); });
  std::ranges::sort(keys);
  return list_of(mesh.triangles,
                 [&](const Triangle& own) { return std::ranges::binary_search(keys, key(own.z, own.y, own.x)); });
}

void reverse_normals(Mesh& mesh, std::size_t triangle) {
  Attribute<Vec3f>& normals = mesh.normals;
  if (normals.indices.empty()) normals.indices = mesh.triangles;
  for (int corner = 0; corner < 3; ++corner) {
    normals.values.push_back(-normals.values[normals.indices[triangle][corner]]);
    normals.indices[triangle][corner] = static_cast<std::uint32_t>(normals.values.size() - 1);
  }
}

}  // namespace

Attribute<Vec3f> smooth_normals(const Mesh& mesh, double crease_degrees) {
  return normals_of_fans(mesh, std::vector<std::uint32_t>(mesh.triangles.size(), 1), weld(mesh.positions),
                         crease_degrees);
}

Attribute<Vec3f> smoothing_group_normals(const Mesh& mesh, std::span<const std::uint32_t> group_of_triangle) {
  return normals_of_fans(mesh, group_of_triangle, {}, 180);
}

bool is_wound_against_normals(const Mesh& mesh, std::size_t triangle) {
  if (mesh.normals.values.empty()) return false;
  const auto position = [&](int corner) { return Vec3{mesh.positions[mesh.triangles[triangle][corner]]}; };
  const Vec3 front = glm::cross(position(1) - position(0), position(2) - position(0));
  const auto points_back = [&](int corner) {
    return glm::dot(Vec3{mesh.normals.values[indices_of(mesh.normals, mesh)[triangle][corner]]}, front) < 0;
  };
  return points_back(0) && points_back(1) && points_back(2);
}

void wind_with_normals(Mesh& mesh) {
  const std::vector<bool> doubled =
      sides_may_differ(mesh) ? find_doubled(mesh) : std::vector<bool>(mesh.triangles.size());
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    if (!is_wound_against_normals(mesh, i)) continue;
    if (doubled[i]) {
      reverse_normals(mesh, i);
      continue;
    }
    for (auto* triangles : corner_lists(mesh)) {
      if (!triangles->empty()) std::swap((*triangles)[i].y, (*triangles)[i].z);
    }
  }
}

}  // namespace lambent
