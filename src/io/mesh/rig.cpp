#include "io/mesh/rig.h"

#include <fmt/core.h>

#include <glm/gtc/quaternion.hpp>

#include "core/transform.h"
#include "io/mesh/polygons.h"

namespace lambent {
namespace {

glm::dquat quaternion_of(const Vec4& q) { return glm::normalize(glm::dquat{q.w, q.x, q.y, q.z}); }

/// Value number `index` of a track at a moment, by the formulas in appendix C of the glTF specification.
Vec4 track_value(const Track& track, std::size_t index, double seconds) {
  const bool is_spline = track.interpolation == TrackInterpolation::cubic_spline;
  const std::size_t per_key = track.values.size() / track.times.size();
  const auto stored = [&](std::size_t key, std::size_t run) {
    return Vec4{track.values[key * per_key + (is_spline ? run * per_key / 3 : 0) + index]};
  };
  // Times are floats, so a frame that falls on a key must be compared as one.
  const auto after = std::ranges::upper_bound(track.times, static_cast<float>(seconds));
  const auto next = static_cast<std::size_t>(after - track.times.begin());
  if (next == 0) return stored(0, 1);
  const Vec4 from = stored(next - 1, 1);
  if (next == track.times.size() || track.interpolation == TrackInterpolation::step) return from;

  const Vec4 to = stored(next, 1);
  const double duration = double{track.times[next]} - track.times[next - 1];
  const double t = std::max(seconds - track.times[next - 1], 0.0) / duration;
  if (is_spline) {
    return glm::mix(from, to, t * t * (3 - 2 * t)) +
           (stored(next - 1, 2) * (1 - t) - stored(next, 0) * t) * (duration * t * (1 - t));
  }
  if (track.property != AnimatedProperty::rotation) return glm::mix(from, to, t);
  const glm::dquat turned = glm::slerp(quaternion_of(from), quaternion_of(to), t);
  return {turned.x, turned.y, turned.z, turned.w};
}

void apply_track(const Track& track, double seconds, NodeState& state) {
  switch (track.property) {
    case AnimatedProperty::translation: state.translation = track_value(track, 0, seconds); break;
    case AnimatedProperty::rotation: state.rotation = track_value(track, 0, seconds); break;
    case AnimatedProperty::scale: state.scale = track_value(track, 0, seconds); break;
    case AnimatedProperty::weights:
      state.weights.resize(track.values.size() / track.times.size() /
                           (track.interpolation == TrackInterpolation::cubic_spline ? 3 : 1));
      for (std::size_t i = 0; i < state.weights.size(); ++i) state.weights[i] = track_value(track, i, seconds).x;
  }
}

/// Empty if there is none of that name.
std::span<const Vec4f> attribute_named(const VertexAttributes& attributes, std::string_view name) {
  const auto found = attributes.find(std::string{name});
  return found == attributes.end() ? std::span<const Vec4f>{} : found->second;
}

void add_morph_target(VertexAttributes& attributes, const VertexAttributes& target, double weight) {
  for (const auto& [name, steps] : target) {
    std::vector<Vec4f>& values = attributes.at(name);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += steps[i] * static_cast<float>(weight);
  }
}

std::vector<Mat4> blend_joints(const VertexAttributes& attributes, std::span<const Mat4> joints, const Path& file) {
  std::vector<Mat4> blends(attributes.at("POSITION").size(), Mat4{0});
  for (std::size_t set = 0; attributes.contains(fmt::format("JOINTS_{}", set)); ++set) {
    const std::span indices = attribute_named(attributes, fmt::format("JOINTS_{}", set));
    const std::span weights = attribute_named(attributes, fmt::format("WEIGHTS_{}", set));
    if (weights.empty()) fail_in(file, fmt::format("a primitive has JOINTS_{0} but no WEIGHTS_{0}", set));
    for (std::size_t i = 0; i < 4 * blends.size(); ++i) {
      const double joint = indices[i / 4][static_cast<int>(i % 4)];
      const double weight = weights[i / 4][static_cast<int>(i % 4)];
      if (weight <= 0) continue;
      if (joint < 0 || joint >= static_cast<double>(joints.size()))
        fail_in(file, fmt::format("a vertex has joint {}, and its skin has {}", joint, joints.size()));
      blends[i / 4] += joints[static_cast<std::size_t>(joint)] * weight;
    }
  }
  return blends;
}

/// A rig at one moment.
struct RigState {
  const Rig& rig;
  std::vector<NodeState> nodes;
  std::vector<Mat4> to_model;  ///< from each node's space
};

std::vector<Mat4> placements_of(const RigState& state, std::size_t node) {
  std::vector<Mat4> placements;
  for (const Mat4& instance : state.rig.nodes[node].instances)
    placements.push_back(checked_transform(state.to_model[node] * instance, std::to_string(node), state.rig.file));
  return placements;
}

/// The primitive as a node's morph weights and skin shape it; empty if they leave it as it is.
std::optional<ModelPart> deformed_part(const RigState& state, std::size_t node, const RigPrimitive& primitive) {
  const std::optional<std::size_t> skin_index = state.rig.nodes[node].skin;
  const bool is_skinned = skin_index && primitive.attributes.contains("JOINTS_0");
  std::vector<double> weights = state.nodes[node].weights;
  weights.resize(primitive.morph_targets.size());
  if (!is_skinned && std::ranges::all_of(weights, [](double weight) { return weight == 0; })) return std::nullopt;

  VertexAttributes attributes = primitive.attributes;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] != 0) add_morph_target(attributes, primitive.morph_targets[i], weights[i]);
  }
  ModelPart part = primitive.rigid;
  part.placements = placements_of(state, node);
  part.is_deformed = true;
  std::vector<Triangle> triangles = part.mesh->triangles;
  if (skin_index && is_skinned) {
    const Skin& skin = state.rig.skins[*skin_index];
    const Vec3 origin{state.to_model[skin.joints[0]][3]};  // near it, floats keep their digits
    std::vector<Mat4> joints;
    for (std::size_t i = 0; i < skin.joints.size(); ++i) {
      const Mat4 move = translation(-origin) * state.to_model[skin.joints[i]] * skin.inverse_binds[i];
      joints.push_back(checked_transform(move, std::to_string(node), state.rig.file));
    }
    apply_skin(attributes, blend_joints(attributes, joints, state.rig.file), joints[0]);
    // The joints alone place a skinned mesh, but a mirror in its node still says which side is the front.
    part.placements = {translation(origin)};
    if (glm::determinant(state.to_model[node]) < 0) {
      for (Triangle& triangle : triangles) std::swap(triangle.y, triangle.z);
    }
  }
  Mesh mesh = mesh_of_attributes(attributes, std::move(triangles));
  mesh.is_cloud = part.mesh->is_cloud;
  part.mesh = std::make_shared<const Mesh>(std::move(mesh));
  return part;
}

/// The nodes that leave a primitive as it is share one part.
void add_posed_parts(const RigState& state, const RigPrimitive& primitive, std::span<const std::size_t> nodes,
                     Model& model) {
  ModelPart shared = primitive.rigid;
  for (const std::size_t node : nodes) {
    if (std::optional<ModelPart> part = deformed_part(state, node, primitive)) {
      model.parts.push_back(std::move(*part));
    } else {
      std::ranges::copy(placements_of(state, node), std::back_inserter(shared.placements));
    }
  }
  if (!shared.placements.empty()) model.parts.push_back(std::move(shared));
}

/// Cameras and lights take no scale from their nodes.
Mat4 without_scale(Mat4 transform) {
  for (int axis = 0; axis < 3; ++axis) transform[axis] = Vec4{unit_or_zero(Vec3{transform[axis]}), 0};
  return transform;
}

}  // namespace

Mat4 local_transform(const NodeState& state) {
  if (state.matrix) return *state.matrix;
  return translation(state.translation) * glm::mat4_cast(quaternion_of(state.rotation)) * scaling(state.scale);
}

Mesh mesh_of_attributes(const VertexAttributes& attributes, std::vector<Triangle> triangles) {
  Mesh mesh{.triangles = std::move(triangles)};
  const std::span positions = attribute_named(attributes, "POSITION");
  store_positions(mesh, std::vector<Vec3>{positions.begin(), positions.end()});
  for (const Vec4f& normal : attribute_named(attributes, "NORMAL"))
    mesh.normals.values.push_back(unit_normal(Vec3{normal}));
  if (!mesh.normals.values.empty())
    std::ranges::copy(attribute_named(attributes, "TANGENT"), std::back_inserter(mesh.tangents.values));
  const std::span colors = attribute_named(attributes, "COLOR_0");
  for (const Vec4f& color : colors) mesh.colors.values.emplace_back(glm::max(color, 0.0F));
  if (std::ranges::any_of(colors, [](const Vec4f& color) { return color.w < 1; })) {
    for (const Vec4f& color : colors) mesh.alphas.push_back(color.w < 1 ? std::max(color.w, 0.0F) : 1);
  }
  for (std::size_t set = 0; set < limits::uv_sets; ++set) {
    const std::span uvs = attribute_named(attributes, fmt::format("TEXCOORD_{}", set));
    if (uvs.empty()) continue;
    mesh.further_uvs.resize(set);
    std::vector<Vec2f>& values = set == 0 ? mesh.uvs.values : mesh.further_uvs.back().values;
    for (const Vec4f& uv : uvs) values.emplace_back(uv.x, 1 - uv.y);
  }
  return mesh;
}

void apply_skin(VertexAttributes& attributes, std::span<const Mat4> blends, const Mat4& unweighted) {
  std::vector<Vec4f>& positions = attributes["POSITION"];
  std::vector<Vec4f>& normals = attributes["NORMAL"];
  std::vector<Vec4f>& tangents = attributes["TANGENT"];
  for (std::size_t i = 0; i < std::min(blends.size(), positions.size()); ++i) {
    const Mat4 move = blends[i][3].w > 0 ? blends[i] / blends[i][3].w : unweighted;  // weights need not add up to 1
    positions[i] = Vec4{transform_point(move, Vec3{positions[i]}), 0};
    if (!normals.empty()) normals[i] = Vec4{unit_or_zero(normal_matrix(move) * Vec3{normals[i]}), 0};
    if (!tangents.empty()) tangents[i] = Vec4{unit_or_zero(Mat3{move} * Vec3{tangents[i]}), tangents[i].w};
  }
}

Model posed(const Rig& rig, std::span<const Track> tracks, double seconds, Model model) {
  RigState state{rig, list_of(rig.nodes, &RigNode::rest), std::vector<Mat4>(rig.nodes.size())};
  for (const Track& track : tracks) apply_track(track, seconds, state.nodes[track.node]);

  std::vector<std::vector<std::size_t>> nodes_by_mesh(rig.meshes.size());
  for (const std::size_t i : rig.order) {
    const RigNode& node = rig.nodes[i];
    const Mat4 parent = node.parent ? state.to_model[*node.parent] : Mat4{1};
    state.to_model[i] = checked_transform(parent * local_transform(state.nodes[i]), std::to_string(i), rig.file);
    const Mat4 aim = without_scale(state.to_model[i]);
    if (node.camera) model.cameras.push_back({node.camera->name, transformed(node.camera->camera, aim)});
    if (node.light) model.lights.push_back(transformed(*node.light, aim));
    if (node.mesh) nodes_by_mesh[*node.mesh].push_back(i);
  }
  for (std::size_t i = 0; i < rig.meshes.size(); ++i) {
    for (const RigPrimitive& primitive : rig.meshes[i]) add_posed_parts(state, primitive, nodes_by_mesh[i], model);
  }
  thicken_lines(model, rig.file);
  return model;
}

}  // namespace lambent
