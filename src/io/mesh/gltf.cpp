#include "io/mesh/gltf.h"

#include <fmt/core.h>

#include <cstring>
#include <glm/gtc/quaternion.hpp>

#include "core/transform.h"
#include "io/document/json.h"
#include "io/document/numbers.h"

namespace lambent {
namespace {

/// The first chunk of a GLB file, or all of a text one.
std::string_view json_chunk(std::string_view bytes, const Path& file) {
  if (!bytes.starts_with("glTF")) {
    if (extension_of(file) == ".glb" && bytes.find('{') > 3)
      fail_in(file, "this is not a GLB file: it does not start with glTF");
    return bytes;
  }
  struct {
    std::uint32_t magic, version, length, json_length, json_type;
  } header{};
  std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof header));
  if (bytes.size() < std::max<std::size_t>(header.length, sizeof header + header.json_length)) {
    fail_in(file, fmt::format("the file is cut off: it has {} bytes, fewer than its header gives", bytes.size()));
  }
  const std::string_view json = bytes.substr(sizeof header, header.json_length);
  return json.substr(0, json.find_last_not_of('\0') + 1);
}

Value element_at(const Value& index, const Value& list, std::string_view noun) {
  const std::size_t count = list ? list.get<List>("a list").size() : 0;
  const auto number = static_cast<std::size_t>(read_integer(index, 0, INT32_MAX));
  if (number >= count) index.fail(fmt::format("there is no {} {}: the file has {}", noun, number, count));
  return list.at(list.get<List>("a list")[number]);
}

void check_extensions(const Value& root, Model& model) {
  static const std::set<std::string_view> drawn{"KHR_draco_mesh_compression", "KHR_lights_punctual",
                                                "KHR_materials_pbrSpecularGlossiness", "KHR_materials_unlit",
                                                "KHR_texture_transform"};
  for (const Value& name : root["extensionsRequired"].elements()) {
    if (drawn.contains(read_text(name))) continue;
    name.fail(fmt::format("the picture would be wrong without {}, which Lambent does not support", read_text(name)),
              "export the model without it");
  }
  for (const Value& name : root["extensionsUsed"].elements()) {
    if (!drawn.contains(read_text(name))) model.not_drawn.insert("the extension " + read_text(name));
  }
}

void check_accessor(const Value& accessor, const Value& root) {
  static const Words types{"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"};
  constexpr std::array components{1, 2, 3, 4, 4, 9, 16};
  constexpr std::array bytes_by_type{1, 1, 2, 2, 4, 4, 4};  // from 5120 on
  const double count = read_number(accessor["count"], {0, 3 * limits::triangles});
  if (!accessor["bufferView"]) return;
  const Value view = element_at(accessor["bufferView"], root["bufferViews"], "buffer view");
  const double size =
      components.at(read_word_index(accessor["type"], types)) *
      bytes_by_type.at(static_cast<std::size_t>(read_integer(accessor["componentType"], 5120, 5126) - 5120));
  const double stride = std::max(size, read_number(view["byteStride"], not_negative, 0));
  const double length = read_number(view["byteLength"], not_negative);
  if (read_number(accessor["byteOffset"], not_negative, 0) + stride * (count - 1) + size > length) {
    accessor["count"].fail(fmt::format("{} elements do not fit in the {} bytes of their buffer view", count, length));
  }
  const Value buffer = element_at(view["buffer"], root["buffers"], "buffer");
  if (read_number(view["byteOffset"], not_negative, 0) + length > read_number(buffer["byteLength"], not_negative)) {
    view["byteLength"].fail("this buffer view runs past the end of its buffer");
  }
}

void check_primitive(const Value& primitive, const Value& root) {
  constexpr double floats = 5126;
  if (primitive["indices"]) element_at(primitive["indices"], root["accessors"], "accessor");
  if (primitive["material"]) element_at(primitive["material"], root["materials"], "material");
  for (const Entry& attribute : primitive["attributes"].entries()) {
    const Value accessor = element_at(attribute.value, root["accessors"], "accessor");
    const bool read_as_floats =
        attribute.name == "POSITION" || attribute.name == "NORMAL" || attribute.name.starts_with("TEXCOORD");
    if (read_as_floats && read_number(accessor["componentType"]) != floats) {
      attribute.value.fail("this attribute is stored as integers, which Lambent does not support",
                           "export the model without quantization");
    }
    if (!accessor["bufferView"] && !accessor["sparse"] && !primitive["extensions"]["KHR_draco_mesh_compression"]) {
      attribute.value.fail("this attribute has no data");
    }
  }
}

Mat4 node_transform(const Value& node) {
  const auto numbers = [](const Value& list, std::size_t count) {
    std::vector<double> values;
    for (const Value& element : list.elements()) values.push_back(read_number(element));
    if (values.size() != count) list.fail_expecting(fmt::format("a list of {} numbers", count));
    return values;
  };
  Mat4 transform{1};
  if (node["matrix"]) {
    std::ranges::copy(numbers(node["matrix"], 16), &transform[0].x);
    return transform;
  }
  if (node["rotation"]) {
    const std::vector<double> q = numbers(node["rotation"], 4);
    transform = glm::mat4_cast(glm::normalize(glm::dquat{q[3], q[0], q[1], q[2]}));
  }
  return translation(read_vector(node["translation"], 3, any_number, Vec3{0})) * transform *
         scaling(read_vector(node["scale"], 3, any_number, Vec3{1}));
}

/// glTF's cameras and lights look along -z, and take no scale from their nodes.
Mat4 without_scale(Mat4 transform) {
  for (int axis = 0; axis < 3; ++axis) transform[axis] = Vec4{unit_or_zero(Vec3{transform[axis]}), 0};
  return transform;
}

LookAtCamera camera_of(const Value& value) {
  const bool parallel = static_cast<bool>(value["orthographic"]);
  const Value lens = value[parallel ? "orthographic" : "perspective"];
  LookAtCamera camera{.position = Vec3{0}, .look_at = {0, 0, -1}};
  camera.near = read_number(lens["znear"], any_number, camera.near);
  camera.far = read_number(lens["zfar"], any_number, camera.far);
  camera.lens = Perspective{glm::degrees(read_number(lens["yfov"], any_number, 0))};
  if (parallel) camera.lens = Orthographic{2 * std::abs(read_number(lens["ymag"]))};
  return camera;
}

Light light_of(const Value& value) {
  Light light{.type = read_word<LightType>(value["type"], {"directional", "point", "spot"})};
  light.color = light.specular = read_color(value["color"], Encoding::linear, light.color);
  light.intensity = read_number(value["intensity"], not_negative, 1) / pi;  // glTF's diffuse term has that factor
  light.attenuation = {0, 0, 1};
  light.range = read_number(value["range"], not_negative, light.range);
  light.outer_angle = glm::degrees(read_number(value["spot"]["outerConeAngle"], not_negative, pi / 4));
  light.inner_angle =
      std::min(light.outer_angle, glm::degrees(read_number(value["spot"]["innerConeAngle"], not_negative, 0)));
  light.falloff = 2;
  return light;
}

struct NodeWalk {
  Value root;
  Model& model;
  std::set<int> seen;
};

void visit_node(NodeWalk& walk, const Value& index, const Mat4& parent, std::size_t depth) {
  const Value node = element_at(index, walk.root["nodes"], "node");
  if (!walk.seen.insert(read_integer(index, 0, INT32_MAX)).second)
    index.fail("this node has two parents, or is its own ancestor");
  if (depth > limits::model_nesting)
    index.fail(fmt::format("nodes are nested deeper than the limit of {}", limits::model_nesting));
  const Mat4 transform = parent * node_transform(node);
  Model& model = walk.model;
  if (node["mesh"]) element_at(node["mesh"], walk.root["meshes"], "mesh");
  if (node["camera"]) {
    const Value camera = element_at(node["camera"], walk.root["cameras"], "camera");
    const std::string name =
        read_text(node["name"], read_text(camera["name"], fmt::format("camera_{}", model.cameras.size())));
    model.cameras.push_back({name, transformed(camera_of(camera), without_scale(transform))});
  }
  if (const Value light_index = node["extensions"]["KHR_lights_punctual"]["light"]) {
    const Value light = element_at(light_index, walk.root["extensions"]["KHR_lights_punctual"]["lights"], "light");
    model.lights.push_back(transformed(light_of(light), without_scale(transform)));
    model.lights.back().name = read_text(node["name"], read_text(light["name"], ""));
  }
  for (const Value& child : node["children"].elements()) visit_node(walk, child, transform, depth + 1);
}

}  // namespace

Model survey_gltf(std::string_view bytes, const Path& file) {
  const Node document = parse_json_text(file, std::string{json_chunk(bytes, file)});
  const Value root{document};
  Model model;
  if (root["meshes"].get_if<Members>() != nullptr) return model;  // glTF 1, whose parts have names, not indices
  const Value version = root["asset"]["version"];
  if (version.get_if<std::string>() != nullptr && !read_text(version).starts_with('2'))
    version.fail("Lambent reads glTF 1 and 2");
  check_extensions(root, model);
  for (const Value& accessor : root["accessors"].elements()) check_accessor(accessor, root);
  for (const Value& mesh : root["meshes"].elements()) {
    for (const Value& primitive : mesh["primitives"].elements()) check_primitive(primitive, root);
  }
  const std::vector<Value> scenes = root["scenes"].elements();
  if (scenes.empty()) fail_in(file, "it has no scene, so nothing in it is to be drawn");
  if (scenes.size() > 1) model.not_drawn.insert("scenes other than the default one");
  NodeWalk walk{root, model};
  for (const Value& index :
       (root["scene"] ? element_at(root["scene"], root["scenes"], "scene") : scenes[0])["nodes"].elements()) {
    visit_node(walk, index, Mat4{1}, 0);
  }
  return model;
}

}  // namespace lambent
