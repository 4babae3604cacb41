#include "io/mesh/polygons.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>
#include <utility>

#include "core/transform.h"

namespace lambent {
namespace {

std::uint32_t fan_corner(const std::vector<Triangle>& triangles, const Fan& fan, std::uint32_t corner) {
  return corner < 2 ? triangles[fan.first_triangle][static_cast<int>(corner)]
                    : triangles[fan.first_triangle + corner - 2].z;
}

/// Twice the area, positive if counter-clockwise.
double turn(const Vec2& a, const Vec2& b, const Vec2& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// The polygon's corners as seen from its front, along the axis that shows most of it.
void flatten(const Mesh& mesh, const Fan& fan, std::vector<Vec2>& outline) {
  const auto position = [&](std::uint32_t corner) {
    return Vec3{mesh.positions[fan_corner(mesh.triangles, fan, corner)]};
  };
  Vec3 area{0};
  for (std::uint32_t i = 2; i < fan.corner_count; ++i)
    area += glm::cross(position(i - 1) - position(0), position(i) - position(0));
  const int axis = largest_axis(glm::abs(area));
  outline.clear();
  for (std::uint32_t i = 0; i < fan.corner_count; ++i) {
    outline.emplace_back(position(i)[(axis + 1) % 3], position(i)[(axis + 2) % 3] * (area[axis] < 0 ? -1 : 1));
  }
}

bool fan_covers(std::span<const Vec2> outline) {
  for (std::size_t i = 2; i < outline.size(); ++i) {
    if (turn(outline[0], outline[i - 1], outline[i]) < 0) return false;
  }
  return true;
}

/// Triangles of corner numbers, by clipping ears. What is left of an outline that crosses itself becomes a fan.
std::vector<Triangle> clip_ears(std::span<const Vec2> outline) {
  std::vector<std::uint32_t> left(outline.size());
  std::iota(left.begin(), left.end(), 0);
  const auto around = [&](std::size_t i) {
    return Triangle{left[(i + left.size() - 1) % left.size()], left[i], left[(i + 1) % left.size()]};
  };
  const auto is_ear = [&](const Triangle& ear) {
    const Vec2& a = outline[ear.x];
    const Vec2& b = outline[ear.y];
    const Vec2& c = outline[ear.z];
    if (turn(a, b, c) <= 0) return turn(a, b, c) == 0;
    return std::ranges::none_of(left, [&](std::uint32_t corner) {
      const Vec2& p = outline[corner];  // the two ends of a cut that leads to a hole occur twice
      return turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && p != a && p != b && p != c;
    });
  };
  std::vector<Triangle> triangles;
  for (std::size_t i = 0, tried = 0; left.size() > 3 && tried < left.size(); i = (i + 1) % left.size()) {
    ++tried;
    if (!is_ear(around(i))) continue;
    triangles.push_back(around(i));
    left.erase(left.begin() + static_cast<std::ptrdiff_t>(i));
    i = (i + 2 * left.size() - 2) % left.size();  // the corner before has changed, so it is tried next
    tried = 0;
  }
  add_fan(triangles, left);
  return triangles;
}

void recut(std::vector<Triangle>& triangles, const Fan& fan, std::vector<Triangle> cuts) {
  if (triangles.empty()) return;
  for (Triangle& cut : cuts) {
    for (int i = 0; i < 3; ++i) cut[i] = fan_corner(triangles, fan, cut[i]);
  }
  std::ranges::copy(cuts, triangles.begin() + fan.first_triangle);
}

/// The same for any order of the same corners.
std::uint64_t corners_hash(const Mesh& mesh, const Fan& fan) {
  constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
  std::uint64_t sum = 0;
  for (std::uint32_t corner = 0; corner < fan.corner_count; ++corner) {
    const Vec3f& position = mesh.positions[fan_corner(mesh.triangles, fan, corner)];
    std::uint64_t hash = 0;
    for (int axis = 0; axis < 3; ++axis)
      hash = std::rotl((hash + std::bit_cast<std::uint32_t>(position[axis])) * golden, 29);
    sum += hash;
  }
  return sum;
}

/// If `back` runs through the corners of `front` in reverse, the cuts that make it the same triangles.
std::optional<std::vector<Triangle>> cuts_like(const Mesh& mesh, const Fan& front, const Fan& back) {
  const std::uint32_t count = front.corner_count;
  const auto position = [&](const Fan& fan, std::uint32_t corner) {
    return mesh.positions[fan_corner(mesh.triangles, fan, corner % count)];
  };
  if (back.corner_count != count) return std::nullopt;
  std::uint32_t apex = 0;
  while (apex < count && position(back, apex) != position(front, 0)) ++apex;
  for (std::uint32_t i = 0; i < count; ++i) {
    if (position(back, apex + count - i) != position(front, i)) return std::nullopt;
  }
  return tabulated(count - 2, [&](std::size_t i) { return Triangle{apex, apex + i + 1, apex + i + 2} % count; });
}

/// Where two polygons have the same corners, makes the later one a fan around the same corner as the earlier.
/// Else the two sides of a face that is not quite flat would cross each other.
void align_doubled(Mesh& mesh, std::span<const Fan> fans) {
  auto by_hash = tabulated(fans.size(), [&](std::size_t i) { return std::pair{corners_hash(mesh, fans[i]), i}; });
  std::ranges::sort(by_hash);
  for (std::size_t i = 1; i < by_hash.size(); ++i) {
    if (by_hash[i].first != by_hash[i - 1].first) continue;
    const Fan& back = fans[by_hash[i].second];
    if (const auto cuts = cuts_like(mesh, fans[by_hash[i - 1].second], back)) {
      for (auto* triangles : corner_lists(mesh)) recut(*triangles, back, *cuts);
    }
  }
}

}  // namespace

std::optional<std::string> add_polygon(Mesh& mesh, std::span<const std::uint32_t> corners, std::vector<Fan>& fans) {
  const std::size_t count = corners.size();
  if (count > limits::polygon_corners)
    return fmt::format("a face of {} corners is past the limit of {}", count, limits::polygon_corners);
  if (mesh.triangles.size() + count > limits::triangles + 2)
    return fmt::format("more than the limit of {} triangles", limits::triangles);
  if (count > 3) fans.push_back({static_cast<std::uint32_t>(mesh.triangles.size()), static_cast<std::uint32_t>(count)});
  add_fan(mesh.triangles, corners);
  return std::nullopt;
}

void mend_concave(Mesh& mesh, std::span<const Fan> fans) {
  if (sides_may_differ(mesh)) align_doubled(mesh, fans);
  std::vector<Vec2> outline;
  for (const Fan& fan : fans) {
    flatten(mesh, fan, outline);
    if (fan_covers(outline)) continue;
    const std::vector<Triangle> cuts = clip_ears(outline);
    for (auto* triangles : corner_lists(mesh)) recut(*triangles, fan, cuts);
  }
}

void add_prism(Mesh& mesh, std::vector<Vec3>& positions, const Vec3& from, const Vec3& to, const Vec2& radii,
               std::uint32_t sides) {
  const Mat3 axes = axes_around(unit_or_zero(to - from));
  const auto first = static_cast<std::uint32_t>(positions.size());
  for (const auto& [end, radius, outwards] : {std::tuple{from, radii.x, -1.0}, {to, radii.y, 1.0}}) {
    for (std::uint32_t i = 0; i < sides; ++i)
      positions.push_back(end + radius * axes * Vec3{std::cos(2 * pi * i / sides), std::sin(2 * pi * i / sides), 0});
    positions.push_back(end + radius * outwards * axes[2]);
  }
  for (std::uint32_t i = 0; i < sides; ++i) {
    const Triangle low = Triangle{(i + 1) % sides, i, sides} + first;  // two corners of a ring, and its tip
    const Triangle high = low + sides + 1U;
    mesh.triangles.insert(mesh.triangles.end(),
                          {low, {low.y, low.x, high.x}, {low.y, high.x, high.y}, {high.y, high.x, high.z}});
  }
}

void thicken_lines(Model& model, const Path& file) {
  constexpr std::uint32_t sides = 4;
  constexpr double radius_per_diagonal = 0.0015;  // about a pixel's width in a picture of the whole model
  if (std::ranges::none_of(model.parts, &ModelPart::is_lines)) return;
  Bounds bounds;
  std::size_t segments = 0;
  for (const ModelPart& part : model.parts) {
    if (part.is_lines) check_count(segments += part.mesh->triangles.size(), limits::points, "line segments", file);
    for (const Mat4& placement : part.placements)
      extend(bounds, transform_bounds(placement * part.mesh->from_stored, part.mesh->bounds));
  }
  for (ModelPart& part : model.parts) {
    if (!std::exchange(part.is_lines, false)) continue;
    const Mesh& lines = *part.mesh;
    const auto at = [&](std::uint32_t i) { return transform_point(lines.from_stored, lines.positions[i]); };
    const Vec2 radii{radius_per_diagonal * glm::distance(bounds.low, bounds.high) / mean_scale(part.placements[0])};
    Mesh mesh;
    std::vector<Vec3> positions;
    for (std::size_t i = 0; const Triangle& ends : lines.triangles) {
      add_prism(mesh, positions, at(ends.x), at(ends.y), radii, sides);
      for (const std::uint32_t end : {ends.x, ends.y}) {
        const auto copy = [&](const auto& from, auto& to) {
          if (!from.empty()) to.insert(to.end(), sides + 1, from[end]);
        };
        copy(lines.colors.values, mesh.colors.values);
        copy(lines.alphas, mesh.alphas);
        copy(lines.uvs.values, mesh.uvs.values);
      }
      if (!lines.material_slots.empty()) mesh.material_slots.resize(mesh.triangles.size(), lines.material_slots[i++]);
    }
    store_positions(mesh, positions);
    part.mesh = std::make_shared<const Mesh>(std::move(mesh));
    part.is_deformed = true;
  }
}

}  // namespace lambent
