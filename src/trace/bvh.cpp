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

using MeshTrees = std::map<std::weak_ptr<const Mesh>, embree::Scene, std::owner_less<>>;

void check(RTCDevice device) {
  const RTCError error = rtcGetDeviceError(device);
  if (error == RTC_ERROR_OUT_OF_MEMORY) throw std::bad_alloc{};
  if (error != RTC_ERROR_NONE) throw SystemError{fmt::format("Embree failed with error {}", static_cast<int>(error))};
}

/// Robust traversal lets no ray through a shared edge. The build quality stays at its default, medium, because a low
/// one gives another tree on each run.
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

embree::Geometry triangle_geometry(RTCDevice device, const Mesh& mesh, const glm::dmat4x3& transform) {
  embree::Geometry geometry{rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE)};
  auto* vertices = static_cast<Vec3f*>(rtcSetNewGeometryBuffer(
      geometry.get(), RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Vec3f), mesh.positions.size()));
  check(device);
  std::ranges::transform(mesh.positions, vertices, [&](const Vec3f& p) { return Vec3f{transform * Vec4{p, 1}}; });
  rtcSetSharedGeometryBuffer(geometry.get(), RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh.triangles.data(), 0,
                             sizeof(Triangle), mesh.triangles.size());
  return geometry;
}

embree::Scene mesh_tree(RTCDevice device, const Mesh& mesh) {
  embree::Scene tree = new_scene(device);
  attach(tree.get(), triangle_geometry(device, mesh, glm::dmat4x3{1}), 0);
  rtcCommitScene(tree.get());
  check(device);
  return tree;
}

embree::Geometry instance_geometry(RTCDevice device, RTCScene tree, const glm::dmat4x3& transform) {
  embree::Geometry geometry{rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE)};
  const glm::mat4x3 columns{transform};
  rtcSetGeometryInstancedScene(geometry.get(), tree);
  rtcSetGeometryTransform(geometry.get(), 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, &columns[0].x);
  return geometry;
}

/// Whether single precision can undo the transform well, as Embree must for an instance.
bool is_well_conditioned(const Mat3& m) {
  constexpr double worst = 1e4;
  const auto size = [](const Mat3& of) { return glm::length(of[0]) + glm::length(of[1]) + glm::length(of[2]); };
  return std::abs(glm::determinant(m)) > 1e-30 && size(m) * size(glm::inverse(m)) < worst;
}

/// For each shape, whether it is an instance of its mesh's own tree. The others have their triangles moved into
/// render space, where rays are cheaper and find no seam between shapes, at the cost of memory and of building
/// them again when something moves. So small meshes are moved, smallest first, as far as a budget goes.
std::vector<bool> choose_instances(const std::vector<Shape>& shapes) {
  constexpr std::size_t always_moved = 12;  // a box
  constexpr std::size_t budget = 65536;
  const auto cost = [](const Mesh& mesh) { return std::max(mesh.triangles.size(), mesh.positions.size() / 3); };
  std::map<std::size_t, std::size_t> total_by_cost;
  for (const Shape& shape : shapes) {
    if (shape.mesh) total_by_cost[cost(*shape.mesh)] += cost(*shape.mesh);
  }
  std::size_t dearest_moved = always_moved;
  std::size_t spent = 0;
  for (const auto& [each, total] : total_by_cost) {
    spent += total;
    if (spent <= budget) dearest_moved = std::max(dearest_moved, each);
  }
  std::vector<bool> instanced;
  instanced.reserve(shapes.size());
  for (const Shape& shape : shapes) {
    instanced.push_back(shape.mesh && cost(*shape.mesh) > dearest_moved && is_well_conditioned(Mat3{shape.to_render}));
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
  std::vector<embree::Scene> built(meshes.size());
  parallel_for(meshes.size(), [&](std::size_t i) { built[i] = mesh_tree(device, *meshes[i]); });
  for (std::size_t i = 0; i < meshes.size(); ++i) trees.emplace(meshes[i], std::move(built[i]));
  return meshes.size();
}

/// A scene of the shapes that have `flag` set.
embree::Scene top_scene(RTCDevice device, Bvh& bvh, const std::vector<bool>& instanced, const MeshTrees& trees,
                        bool Shape::*flag) {
  embree::Scene scene = new_scene(device);
  for (std::size_t i = 0; i < bvh.shapes.size(); ++i) {
    const Shape& shape = bvh.shapes[i];
    if (!(shape.*flag)) continue;
    if (instanced[i]) {
      attach(scene.get(), instance_geometry(device, trees.at(shape.mesh).get(), shape.to_render), i);
    } else if (shape.mesh) {
      attach(scene.get(), triangle_geometry(device, *shape.mesh, shape.to_render), i);
    } else if (glm::determinant(Mat3{shape.to_render}) != 0) {
      attach(scene.get(), ellipsoid_geometry(device, bvh.ellipsoids.emplace_back(make_ellipsoid(shape.to_render))), i);
    }
  }
  rtcCommitScene(scene.get());
  check(device);
  return scene;
}

}  // namespace

struct BvhCache::State {
  embree::Device device{rtcNewDevice(nullptr)};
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
  bvh->instance_count = static_cast<std::size_t>(std::count(instanced.begin(), instanced.end(), true));
  bvh->has_wide_packets = rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED) != 0;
  bvh->visible = top_scene(device, *bvh, instanced, state.mesh_trees, &Shape::visible);
  if (std::ranges::all_of(bvh->shapes, [](const Shape& shape) { return shape.visible == shape.casts_shadows; })) {
    rtcRetainScene(bvh->visible.get());
    bvh->casters.reset(bvh->visible.get());
  } else {
    bvh->casters = top_scene(device, *bvh, instanced, state.mesh_trees, &Shape::casts_shadows);
  }
  state.last = bvh;
  return bvh;
}

}  // namespace lambent
