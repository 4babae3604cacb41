#include <glm/gtc/type_ptr.hpp>

#include "core/limits.h"
#include "io/mesh/gltf/accessors.h"

namespace lambent {
namespace {

LookAtCamera gltf_camera(const Value& source) {
  static const Words types{"perspective", "orthographic"};
  const std::string_view type = types[read_word_index(source["type"], types)];
  const Value lens = source[type];
  LookAtCamera camera{.position = Vec3{0}, .look_at = {0, 0, -1}};
  camera.near = number_of(lens["znear"]);
  if (type == "orthographic") {
    camera.lens = Orthographic{2 * std::abs(number_of(lens["ymag"]))};
    camera.far = number_of(lens["zfar"]);
  } else {
    camera.lens = Perspective{glm::degrees(number_of(lens["yfov"]))};
    if (const double far = number_of(lens["zfar"], 0); far > 0) camera.far = far;
  }
  return camera;
}

Light gltf_light(const Value& source) {
  constexpr std::array types{LightType::directional, LightType::point, LightType::spot};
  const std::vector<Value> channels = source["color"].elements();  // an alpha after the three is passed over
  const auto channel = [&](std::size_t i) { return i < channels.size() ? read_number(channels[i], not_negative) : 1; };
  const Color color{channel(0), channel(1), channel(2)};
  const double range = read_number(source["range"], not_negative, 0);
  const double inner_angle = glm::degrees(read_number(source["spot"]["innerConeAngle"], not_negative, 0));
  const double outer_angle = glm::degrees(read_number(source["spot"]["outerConeAngle"], not_negative, pi / 4));
  return {.name = name_or(source, ""),
          .type = types[read_word_index(source["type"], {"directional", "point", "spot"})],
          .color = color,
          .specular = color,
          .intensity = read_number(source["intensity"], not_negative, 1) / pi,  // glTF's diffuse term has that factor
          .attenuation = {0, 0, 1},
          .range = range > 0 ? range : Light{}.range,
          .range_fade = 1,
          .outer_angle = outer_angle,
          .inner_angle = std::min(outer_angle, inner_angle),
          .falloff = 2};
}

NodeState rest_state(const Value& node) {
  NodeState state{vector_of(node["translation"], Vec3{0}), vector_of(node["rotation"], Vec4{0, 0, 0, 1}),
                  vector_of(node["scale"], Vec3{1})};
  if (node["matrix"]) state.matrix = Mat4{glm::dmat4x3{glm::make_mat4(numbers_in(node["matrix"], 16).data())}};
  return state;
}

/// The copies that EXT_mesh_gpu_instancing gives a node, or else the one that any node has.
std::vector<Mat4> gpu_instances(GltfFile& file, const Value& node) {
  const Value attributes = node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
  const std::vector<Entry> entries = attributes.entries();
  const std::size_t count = entries.empty() ? 1 : find_accessor(file, entries[0].value).count;
  check_count(count, limits::placements, "copies of meshes", file.path);
  const auto values = [&](const AccessorUse& use) {
    if (!attributes[use.name]) return std::vector(count, use.defaults);
    const Accessor accessor = find_accessor(file, attributes[use.name]);
    if (accessor.count != count) attributes.fail("the attributes of a node's instances differ in their counts");
    return read_vectors(file, accessor, use);
  };
  const std::vector<Vec4f> translations = values({"TRANSLATION", 3, 3});
  const std::vector<Vec4f> rotations = values({"ROTATION", 4, 4, {0, 0, 0, 1}});
  const std::vector<Vec4f> scales = values({"SCALE", 3, 3, Vec4f{1}});
  spend(file, count, sizeof(Mat4));
  return tabulated(count, [&](std::size_t i) { return local_transform({translations[i], rotations[i], scales[i]}); });
}

/// The nodes whose indices are in `list`.
std::vector<std::size_t> nodes_in(const GltfFile& file, const Value& list) {
  return list_of(list.elements(), [&](const Value& index) { return index_into(file.root["nodes"], index, "node"); });
}

Skin gltf_skin(GltfFile& file, const Value& source) {
  Skin skin{nodes_in(file, source["joints"])};
  const Value matrices = source["inverseBindMatrices"];
  skin.inverse_binds =
      matrices ? read_matrices(file, find_accessor(file, matrices)) : std::vector(skin.joints.size(), Mat4{1});
  if (skin.joints.empty() || skin.inverse_binds.size() < skin.joints.size())
    source.fail(fmt::format("a skin has {} joints and {} inverse bind matrices", skin.joints.size(),
                            skin.inverse_binds.size()));
  for (Mat4& matrix : skin.inverse_binds) matrix = Mat4{glm::dmat4x3{matrix}};
  return skin;
}

struct NodeWalk {
  GltfFile& file;
  Rig& rig;
  std::vector<Value> nodes;
  std::vector<bool> seen = std::vector<bool>(nodes.size());
  std::vector<std::size_t> meshes;
  std::size_t camera_count = 0;
};

/// Gives a node of the default scene what it shows. One that is hidden keeps its camera.
void add_node_contents(NodeWalk& walk, const Value& source, bool is_visible, RigNode& node) {
  const Value& root = walk.file.root;
  if (source["mesh"] && is_visible) {
    const Value mesh = element_of(root["meshes"], source["mesh"], "mesh");
    node.mesh = whole_number_of(source["mesh"]);
    node.rest.weights = numbers_in((length_of(source["weights"]) > 0 ? source : mesh)["weights"]);
    spend(walk.file, node.rest.weights.size(), sizeof(double));
    node.instances = gpu_instances(walk.file, source);
    if (source["skin"]) node.skin = index_into(root["skins"], source["skin"], "skin");
  }
  if (source["camera"]) {
    const Value camera = element_of(root["cameras"], source["camera"], "camera");
    node.camera = {name_or(source, name_or(camera, fmt::format("camera_{}", walk.camera_count))), gltf_camera(camera)};
    ++walk.camera_count;
  }
  if (const Value light = source["extensions"]["KHR_lights_punctual"]["light"]; light && is_visible) {
    node.light = gltf_light(element_of(root["extensions"]["KHR_lights_punctual"]["lights"], light, "light"));
    node.light->name = name_or(source, node.light->name);
  }
}

[[noreturn]] void fail_for_parents(const NodeWalk& walk, std::size_t node) {
  walk.nodes[node].fail(fmt::format("node {} has two parents, or is its own ancestor", node));
}

void visit_node(NodeWalk& walk, std::size_t index, bool is_shown, std::size_t depth, bool is_visible = true) {
  const Value& source = walk.nodes[index];
  if (walk.seen[index]) fail_for_parents(walk, index);
  if (depth > limits::model_nesting)
    source.fail(fmt::format("nodes are nested deeper than the limit of {}", limits::model_nesting));
  walk.seen[index] = true;
  walk.rig.order.push_back(index);
  RigNode& node = walk.rig.nodes[index];
  node.rest = rest_state(source);
  is_visible = is_visible && read_flag(source["extensions"]["KHR_node_visibility"]["visible"], true);
  if (is_shown) add_node_contents(walk, source, is_visible, node);
  for (const std::size_t child : nodes_in(walk.file, source["children"])) {
    if (!is_shown && walk.seen[child]) continue;  // a root of the default scene may be a child in another
    walk.rig.nodes[child].parent = index;
    visit_node(walk, child, is_shown, depth + 1, is_visible);
  }
  if (node.mesh) walk.meshes.push_back(*node.mesh);
}

/// Nodes outside the scene show nothing, but may be joints.
void visit_other_nodes(NodeWalk& walk) {
  const std::vector<Value>& nodes = walk.nodes;
  std::vector<bool> is_child(nodes.size());
  for (const Value& node : nodes) {
    for (const std::size_t child : nodes_in(walk.file, node["children"])) is_child[child] = true;
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!walk.seen[i] && !is_child[i]) visit_node(walk, i, false, 0);
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!walk.seen[i]) fail_for_parents(walk, i);
  }
}

}  // namespace

std::vector<std::size_t> add_gltf_nodes(GltfFile& file, Rig& rig) {
  const Value& root = file.root;
  const std::vector<Value> scenes = root["scenes"].elements();
  if (scenes.empty()) fail_in(file.path, "it has no scene, so nothing in it is to be drawn");
  if (scenes.size() > 1) file.model.not_drawn.insert("scenes other than the default one");
  const Value& scene = scenes[root["scene"] ? index_into(root["scenes"], root["scene"], "scene") : 0];
  NodeWalk walk{file, rig, root["nodes"].elements()};
  rig.nodes.resize(walk.nodes.size());
  for (const std::size_t node : nodes_in(file, scene["nodes"])) visit_node(walk, node, true, 0);
  visit_other_nodes(walk);
  for (const Value& skin : root["skins"].elements()) rig.skins.push_back(gltf_skin(file, skin));
  return std::move(walk.meshes);
}

}  // namespace lambent
