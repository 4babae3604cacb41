#include "trace/bvh.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <new>
#include <set>

#include "core/error.h"
#include "core/parallel.h"
#include "trace/bvh_data.h"

namespace lambent {
namespace {

using MeshTrees = std::map<std::weak_ptr<const Mesh>, std::shared_ptr<const embree::Scene>, std::owner_less<>>;

void check(RTCDevice device) {
  const RTCError error = rtcGetDeviceError(device);
  if (error == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc{};
  if (error != RTC_ERROR_NONE) throw SystemError{fmt::format("Embree failed with error {}", static_cast<int>(error))};
}

/// Robust traversal lets no ray through a shared edge.
embree::Scene new_scene(RTCDevice device) {
  embree::Scene scene{rtcNewScene(device)};
  check(device);
  rtcSetSceneFlags(scene.get(), RTC_SCENE_FLAG_ROBUST | embree::allow_query_filter);
  return scene;
}

void attach(RTCScene scene, const embree::Geometry& geometry, std::size_t id) {
  rtcCommitGeometry(geometry.get());
  rtcAttachGeometryByID(scene, geometry.get(), static_cast<unsigned>(id));
}

/// The geometry lacks its vertices.
embree::Geometry triangle_geometry(RTCDevice device, const Mesh& mesh) {
  embree::Geometry geometry{rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE)};
  rtcSetSharedGeometryBuffer(geometry.get(), RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh.triangles.data(), 0,
                             sizeof(Triangle), mesh.triangles.size());
  return geometry;
}

/// In render space, with one more at the end, since Embree reads past the last.
std::vector<Vec3f> moved_positions(const Shape& shape) {
  std::vector<Vec3f> moved(shape.mesh->positions.size() + 1);
  std::ranges::transform(shape.mesh->positions, moved.begin(), [&](const Vec3f& p) {
    return Vec3f{shape.to_render * Vec4{p, 1}};
  });
  return moved;
}

embree::Geometry moved_geometry(RTCDevice device, const Mesh& mesh, const std::vector<Vec3f>& positions) {
  embree::Geometry geometry = triangle_geometry(device, mesh);
  rtcSetSharedGeometryBuffer(geometry.get(), RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, positions.data(), 0,
                             sizeof(Vec3f), mesh.positions.size());
  return geometry;
}

/// Estimated cost of copying the mesh, in triangles. Unused vertices count too, because they are copied as well.
std::size_t copy_cost(const Mesh& mesh) { return std::max(mesh.triangles.size(), mesh.positions.size() / 3); }

/// Whether the mesh has many triangles and none is long, as in a scan. Embree's low quality, which sorts them along a
/// curve, then gives almost as good a tree as the medium one in a quarter of the time.
bool is_fine_throughout(const Mesh& mesh) {
  constexpr std::size_t many = 50000;
  constexpr float longest_in_means = 16;
  if (mesh.triangles.size() < many) return false;
  const auto steps = [](const Vec3f& edge) { return std::abs(edge.x) + std::abs(edge.y) + std::abs(edge.z); };
  double sum = 0;
  float longest = 0;
  for (const Triangle& triangle : mesh.triangles) {
    const Vec3f corner = mesh.positions[triangle.x];
    const float length = steps(mesh.positions[triangle.y] - corner) + steps(mesh.positions[triangle.z] - corner);
    sum += length;
    longest = std::max(longest, length);
  }
  const double mean = sum / static_cast<double>(mesh.triangles.size());
  return longest < longest_in_means * mean && longest < mesh.radius / 2;
}

std::shared_ptr<const embree::Scene> mesh_tree(RTCDevice device, const Mesh& mesh) {
  embree::Scene tree = new_scene(device);
  const embree::Geometry geometry = triangle_geometry(device, mesh);
  auto* vertices = static_cast<Vec3f*>(rtcSetNewGeometryBuffer(
      geometry.get(), RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Vec3f), mesh.positions.size()));
  check(device);
  std::ranges::copy(mesh.positions, vertices);
  if (is_fine_throughout(mesh)) {
    rtcSetSceneBuildQuality(tree.get(), RTC_BUILD_QUALITY_LOW);
    rtcSetGeometryBuildQuality(geometry.get(), RTC_BUILD_QUALITY_LOW);
  }
  attach(tree.get(), geometry, 0);
  rtcCommitScene(tree.get());
  check(device);
  return std::make_shared<const embree::Scene>(std::move(tree));
}

/// For each shape, whether it is an instance of its mesh's own tree. The others have their triangles moved into
/// render space, where rays are cheaper and find no seam between shapes, at the cost of memory and of building
/// them again when something moves. So small meshes are moved, smallest first, as far as a budget goes.
std::vector<bool> choose_instances(const std::vector<Shape>& shapes) {
  constexpr std::size_t always_moved = 12;  // a box
  constexpr std::size_t budget = 16384;
  std::map<std::size_t, std::size_t> total_by_cost;
  for (const Shape& shape : shapes) {
    if (shape.mesh) total_by_cost[copy_cost(*shape.mesh)] += copy_cost(*shape.mesh);
  }
  std::size_t costliest_moved = always_moved;
  std::size_t spent = 0;
  for (const auto& [each, total] : total_by_cost) {
    spent += total;
    if (spent <= budget) costliest_moved = std::max(costliest_moved, each);
  }
  std::vector<bool> instanced;
  instanced.reserve(shapes.size());
  for (const Shape& shape : shapes) {
    instanced.push_back(shape.mesh && copy_cost(*shape.mesh) > costliest_moved &&
                        is_well_conditioned(Mat3{shape.to_render}));
  }
  return instanced;
}

/// Builds the trees that instances need and `trees` lacks, side by side. Returns how many.
std::size_t add_mesh_trees(RTCDevice device, const std::vector<Shape>& shapes, const std::vector<bool>& instanced,
                           MeshTrees& trees) {
  std::set<std::shared_ptr<const Mesh>> lacking;
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (instanced[i] && !trees.contains(shapes[i].mesh)) lacking.insert(shapes[i].mesh);
  }
  const std::vector<std::shared_ptr<const Mesh>> meshes{lacking.begin(), lacking.end()};
  std::vector<std::shared_ptr<const embree::Scene>> built(meshes.size());
  parallel_for(meshes.size(), [&](std::size_t i) { built[i] = mesh_tree(device, *meshes[i]); });
  for (std::size_t i = 0; i < meshes.size(); ++i) trees.emplace(meshes[i], std::move(built[i]));
  return meshes.size();
}

/// The shapes that have `flag` set.
std::shared_ptr<const ShapeSet> make_set(RTCDevice device, Bvh& bvh, bool Shape::*flag) {
  constexpr std::size_t most_hulls_of_moved = 512;  // past this, asking Embree at once is quicker
  ShapeSet set{new_scene(device)};
  std::vector<std::size_t> moved;
  std::vector<std::size_t> instances;
  for (std::size_t i = 0; i < bvh.shapes.size(); ++i) {
    if (bvh.shapes[i].*flag) (bvh.own_trees[i] ? instances : moved).push_back(i);
  }
  for (const std::size_t i : moved) {
    const Shape& shape = bvh.shapes[i];
    if (shape.mesh) {
      attach(set.moved.get(), moved_geometry(device, *shape.mesh, bvh.moved_positions[i]), i);
    } else if (glm::determinant(Mat3{shape.to_render}) != 0) {
      bvh.ellipsoids.push_back({glm::dmat4x3{glm::inverse(Mat4{shape.to_render})}, leaf_for(shape, i)});
      attach(set.moved.get(), ellipsoid_geometry(device, bvh.ellipsoids.back()), i);
    }
  }
  rtcCommitScene(set.moved.get());
  check(device);
  const auto tree_over = [&](const std::vector<std::size_t>& shapes) {
    std::vector<BoxNode> leaves;
    leaves.reserve(shapes.size());
    for (const std::size_t i : shapes) leaves.push_back(leaf_for(bvh.shapes[i], i));
    return build_box_tree(std::move(leaves));
  };
  if (moved.size() <= most_hulls_of_moved) set.moved_hulls = tree_over(moved);
  set.instances = tree_over(instances);
  return std::make_shared<const ShapeSet>(std::move(set));
}

}  // namespace

const std::vector<Shape>& shapes_of(const Bvh& bvh) { return bvh.shapes; }

double rounding_distance(const Bvh& bvh, std::size_t shape) {
  const Mat3 linear{bvh.shapes[shape].to_render};
  const auto longest = [](const Mat3& m) {
    return std::max({glm::length(m[0]), glm::length(m[1]), glm::length(m[2])});
  };
  const double distortion = bvh.own_trees[shape] ? longest(linear) * longest(glm::transpose(glm::inverse(linear))) : 1;
  const Hull& hull = bvh.hulls[shape];
  const double reach = glm::length(bvh.shapes[shape].to_render[3]) +
                       longest(linear) * glm::length(glm::max(glm::abs(hull.low), glm::abs(hull.high)));
  return reach * distortion * 0x1p-21;
}

struct BvhCache::State {
  embree::Device device{rtcNewDevice("frequency_level=simd512")};  // where there is AVX-512, the shading uses it anyway
  MeshTrees mesh_trees;
  std::shared_ptr<const Bvh> last;
  std::size_t trees_built = 0;
};

BvhCache::BvhCache() : state_{std::make_unique<State>()} { check(state_->device.get()); }

BvhCache::~BvhCache() = default;

std::size_t BvhCache::trees_built() const { return state_->trees_built; }

std::shared_ptr<const Bvh> BvhCache::build(std::vector<Shape> shapes) {
  State& state = *state_;
  if (state.last && state.last->shapes == shapes) return state.last;
  state.last.reset();
  std::erase_if(state.mesh_trees, [](const auto& entry) { return entry.first.expired(); });

  RTCDevice device = state.device.get();
  const std::vector<bool> instanced = choose_instances(shapes);
  state.trees_built += add_mesh_trees(device, shapes, instanced, state.mesh_trees) + 1;
  auto bvh = std::make_shared<Bvh>();
  bvh->shapes = std::move(shapes);
  bvh->has_mirrored = std::ranges::any_of(bvh->shapes, is_mirrored);
  bvh->has_wide_packets = rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED) != 0;
  for (std::size_t i = 0; i < instanced.size(); ++i) {
    const Shape& shape = bvh->shapes[i];
    bvh->own_trees.push_back(instanced[i] ? state.mesh_trees.at(shape.mesh) : nullptr);
    bvh->moved_positions.push_back(shape.mesh && !instanced[i] ? moved_positions(shape) : std::vector<Vec3f>{});
    bvh->hulls.push_back(hull_of(shape));
  }
  bvh->visible = make_set(device, *bvh, &Shape::visible);
  const auto set_of = [&](bool Shape::*flag) {
    const bool alike =
        std::ranges::all_of(bvh->shapes, [&](const Shape& shape) { return shape.visible == shape.*flag; });
    return alike ? bvh->visible : make_set(device, *bvh, flag);
  };
  bvh->casters = set_of(&Shape::casts_shadows);
  bvh->in_mirrors = set_of(&Shape::in_mirrors);
  state.last = bvh;
  return bvh;
}

}  // namespace lambent
