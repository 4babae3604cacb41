#include "trace/shaft.h"

#include <algorithm>

#include "trace/bvh_data.h"
#include "trace/envelope.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trace/shaft.cpp"
#include <hwy/foreach_target.h>

#include "core/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// `shadows` are as `shadow_planes` gives them.
void rate_rays_lanes(std::span<const glm::mat4> shadows, const Vec3f& middle, const Floats3& origins, Floats& ratings) {
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Float3 origin = load(origins, i) - all(middle);
    const auto side = [&](const glm::vec4& plane) HWY_ATTR {
      return hn::MulAdd(all(plane.x), origin.x,
                        hn::MulAdd(all(plane.y), origin.y, hn::MulAdd(all(plane.z), origin.z, all(plane.w))));
    };
    Float rating = all(-2.0F);
    for (const glm::mat4& planes : shadows) {
      const Float3 edges{side(planes[0]), side(planes[1]), side(planes[2])};
      const Float inside = hn::Max(min_component(edges), hn::Neg(max_component(edges)));
      rating = hn::Max(rating, hn::Min(inside, side(planes[3])));
    }
    store(ratings, i, rating);
  }
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(rate_rays_lanes);

namespace {

/// On each axis, a bound on the rays' directions and on the numbers from which they are computed.
Vec3 direction_bound(const Shaft& shaft) {
  return glm::abs(shaft.light) + glm::max(glm::abs(shaft.light - shaft.origins.low * shaft.w),
                                          glm::abs(shaft.light - shaft.origins.high * shaft.w));
}

Envelope envelope_of(const Shaft& shaft) {
  return make_envelope(shaft.origins, shaft.light - shaft.origins.low * shaft.w,
                       shaft.light - shaft.origins.high * shaft.w, max_component(direction_bound(shaft)),
                       shaft.w > 0 ? 1 / shaft.w : infinity);
}

/// Whether `test(index)` holds for one of the leaves that the envelope meets.
template <typename Test>
bool any_leaf(const Envelope& envelope, const BoxTree& tree, std::size_t index, const Test& test) {
  if (tree.empty() || !meets(envelope, tree[index])) return false;
  const BoxNode& node = tree[index];
  if (node.is_leaf) return test(node.index);
  return any_leaf(envelope, tree, node.index, test) || any_leaf(envelope, tree, node.index + 1, test);
}

/// The planes around a triangle's shadow, for points that are counted from the middle of the shaft's origins. Three go
/// through an edge and the light, and are all of one sign inside. The fourth is the triangle's own, and is positive
/// behind it. Each is scaled so that the rounding of a traced ray is less than 1.
Mat4 shadow_planes(const std::array<Vec3f, 3>& triangle, const Shaft& shaft) {
  const Vec3 middle{Vec3f{center(shaft.origins)}};
  const Mat3 corners{Vec3{triangle[0]} - middle, Vec3{triangle[1]} - middle, Vec3{triangle[2]} - middle};
  const Vec3 light = shaft.light - middle * shaft.w;
  const Mat3 edges{corners[1] - corners[0], corners[2] - corners[1], corners[0] - corners[2]};
  const auto greatest = [](const Mat3& m) {
    return glm::max(glm::abs(m[0]), glm::max(glm::abs(m[1]), glm::abs(m[2])));
  };
  const Vec3 size = greatest(edges);
  const Vec3 reach = greatest(corners) + glm::max(shaft.origins.high - middle, middle - shaft.origins.low);
  const double distance = max_component(reach);
  const double edge_error =
      (max_component(size) + distance * 0x1p-21) * distance * max_component(direction_bound(shaft)) * 0x1p-20 + 1e-30;
  Mat4 planes{0};
  for (int k = 0; k < 3; ++k) {
    const Vec3 normal = glm::cross(edges[k], light - corners[k] * shaft.w) * (1 / edge_error);
    planes[k] = {normal, -glm::dot(normal, corners[k])};
  }

  // If the light lies nearly in the triangle's plane, the fourth stays 0, and no ray is sure to meet the triangle.
  const Vec3 normal = glm::cross(edges[0], edges[1]);
  const double light_height = glm::dot(normal, light - corners[0] * shaft.w);
  const double farthest = glm::dot(glm::abs(normal), reach + reach) * shaft.w;
  if (std::abs(light_height) <= 4 * (edge_error + farthest * (1 - shadow_ray_end))) return planes;
  // By axis, so that a level floor has next to none, however wide.
  const double height_error =
      glm::dot(Vec3{size.y * size.z, size.z * size.x, size.x * size.y}, reach + distance * 0x1p-40) * 0x1p-22;
  const Vec3 behind = normal * ((light_height > 0 ? -1 : 1) / height_error);
  planes[3] = {behind, -glm::dot(behind, corners[0])};
  return planes;
}

bool may_reach(const Mat4& planes, const Bounds& origins) {
  const Vec3 offset = center(origins) - Vec3{Vec3f{center(origins)}};
  Vec4 least;
  Vec4 most;
  for (int k = 0; k < 4; ++k) {
    const double at_center = glm::dot(planes[k], Vec4{offset, 1});
    const double swing = glm::dot(glm::abs(Vec3{planes[k]}), half_size(origins));
    least[k] = at_center - swing;
    most[k] = at_center + swing;
  }
  return most[3] >= -1 && (max_component(-Vec3{most}) <= 1 || max_component(Vec3{least}) <= 1);
}

}  // namespace

std::optional<Casters> gather_casters(const Bvh& bvh, std::size_t rays) {
  constexpr std::size_t least_rays_for_each = 32;
  constexpr std::size_t most = 32768;
  std::vector<std::size_t> shapes;
  std::size_t count = 0;
  for (std::size_t i = 0; i < bvh.shapes.size(); ++i) {
    if (bvh.own_trees[i] || !bvh.shapes[i].casts_shadows) continue;
    shapes.push_back(i);
    count += bvh.shapes[i].mesh ? bvh.shapes[i].mesh->triangles.size() : 1;
  }
  if (count > std::min(most, rays / least_rays_for_each)) return std::nullopt;
  Casters casters;
  std::vector<BoxNode> leaves;
  for (const std::size_t i : shapes) {
    if (!bvh.shapes[i].mesh) {
      leaves.push_back(leaf_for(bvh.shapes[i], count));
      continue;
    }
    const std::vector<Vec3f>& positions = bvh.moved_positions[i];
    for (const Triangle& triangle : bvh.shapes[i].mesh->triangles) {
      Bounds bounds;
      for (int k = 0; k < 3; ++k) extend(bounds, Vec3{positions[triangle[k]]});
      leaves.push_back(leaf_for(bounds, casters.triangles.size()));
      casters.triangles.push_back({positions[triangle.x], positions[triangle.y], positions[triangle.z]});
    }
  }
  casters.tree = build_box_tree(std::move(leaves));
  return casters;
}

bool reaches_leaf(const Shaft& shaft, const BoxTree& tree) {
  return any_leaf(envelope_of(shaft), tree, 0, [](std::size_t) { return true; });
}

[[gnu::flatten]] bool rate_rays(const Casters& casters, const Shaft& shaft, const Floats3& origins, Floats& ratings) {
  constexpr std::size_t most_tried = 64;
  std::array<std::size_t, most_tried> tried;
  std::size_t count = 0;
  const bool is_too_much = any_leaf(envelope_of(shaft), casters.tree, 0, [&](std::size_t index) {
    if (index >= casters.triangles.size() || count == most_tried) return true;
    tried[count++] = index;
    return false;
  });
  if (is_too_much) return false;
  std::array<glm::mat4, most_tried> shadows;
  std::size_t size = 0;
  for (const std::size_t index : std::span{tried}.first(count)) {
    const Mat4 planes = shadow_planes(casters.triangles[index], shaft);
    if (may_reach(planes, shaft.origins)) shadows[size++] = planes;
  }
  HWY_DYNAMIC_DISPATCH(rate_rays_lanes)(std::span{shadows}.first(size), center(shaft.origins), origins, ratings);
  return true;
}

}  // namespace lambent
#endif
