#include <map>
#include <numeric>

#include "io/mesh/assimp_import.h"
#include "io/mesh/companions.h"
#include "io/mesh/formats.h"
#include "io/mesh/polygons.h"
#include "io/mesh/rig.h"

namespace lambent {
namespace {

/// The affine transform with these 16 numbers, column by column.
Mat4 matrix_in(const Json& numbers) {
  Mat4 matrix;
  for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = numbers.at(static_cast<std::size_t>(i));
  return Mat4{glm::dmat4x3{matrix}};
}

/// Without a mesh if it has no faces.
RigPrimitive convert_mesh(const Import& import, const Json& source) {
  if (source.at("morphs") == true) import.model.not_drawn.insert("morph targets");
  RigPrimitive primitive;
  for (const auto& [name, values] : source.at("attributes").items())
    primitive.attributes[name] = items_in<Vec4f>(values);
  Mesh mesh;
  std::vector<Fan> fans;
  const auto list = items_in<std::uint32_t>(source.at("faces"));
  for (std::span faces = list; !faces.empty() && faces[0] < faces.size(); faces = faces.subspan(1 + faces[0])) {
    const std::span corners = faces.subspan(1, faces[0]);
    if (corners.size() >= 3 && std::ranges::max(corners) >= primitive.attributes["POSITION"].size())
      fail_in(import.file, "a face has an index past the end of its vertices");
    add_imported_face(mesh, corners, fans, import.file, import.model);
  }
  if (mesh.triangles.empty()) return {};
  mesh = mesh_of_attributes(primitive.attributes, std::move(mesh.triangles));
  mend_concave(mesh, fans);
  if (!primitive.attributes.contains("JOINTS_0")) primitive.attributes.clear();
  if (primitive.attributes.empty() && scale_byte_colors(mesh.colors.values)) import.model.has_byte_colors = true;
  primitive.rigid = std::make_shared<const Mesh>(std::move(mesh));
  return primitive;
}

/// Collada may give a mesh's only set of uvs any number.
void drop_absent_uv_sets(const Mesh& mesh, MaterialDraft& draft) {
  for (std::optional<MapDraft>& map : draft.maps) {
    if (map && !mesh.uvs.values.empty() && find_uvs(mesh, map->sampler.uv_set) == nullptr) map->sampler.uv_set = 0;
  }
}

/// Its joint 0 is the mesh's own node, which also stands in for a bone that the file lacks.
Skin convert_skin(const Json& joints, std::size_t node) {
  Skin skin{{node}, {Mat4{1}}};
  for (const Json& joint : joints) {
    const bool is_there = !joint.at("node").is_null();
    skin.joints.push_back(is_there ? joint["node"].get<std::size_t>() : node);
    skin.inverse_binds.push_back(is_there ? matrix_in(joint.at("inverse_bind")) : Mat4{1});
  }
  return skin;
}

/// Gives each instance of a mesh a node of its own. Only what is drawn is converted.
void add_instances(const Import& import, Rig& rig) {
  std::map<std::size_t, std::size_t> materials;
  const Json& nodes = import.scene.at("nodes");
  const Json& meshes = import.scene.at("meshes");
  rig.meshes.resize(meshes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const Json& instance : nodes[i].at("instances")) {
      const std::size_t mesh = instance.at("mesh");
      const std::size_t material = meshes.at(mesh).at("material");
      if (rig.meshes[mesh].empty()) rig.meshes[mesh] = {convert_mesh(import, meshes[mesh])};
      RigPrimitive& primitive = rig.meshes[mesh][0];
      if (!primitive.rigid) continue;
      if (materials.try_emplace(material, materials.size()).second)
        import.model.materials.push_back({convert_material(import, material)});
      primitive.material = materials[material];
      drop_absent_uv_sets(*primitive.rigid, import.model.materials[primitive.material].draft);
      rig.nodes.push_back({.parent = i, .mesh = mesh, .skin = rig.skins.size()});
      rig.skins.push_back(convert_skin(instance.at("joints"), i));
      check_placement_count(rig.skins.size(), import.file);
    }
  }
}

/// A rig of the scene's nodes. The cameras and lights at them go to the model.
Rig convert_nodes(const Import& import, const ColladaFixtures& fixtures) {
  Rig rig{import.file};
  const Json& nodes = import.scene.at("nodes");
  for (const Json& node : nodes) {
    Mat4 transform = matrix_in(node.at("matrix"));
    if (!node.at("parent").is_null()) {
      const std::size_t parent = node["parent"];
      transform = *rig.nodes.at(parent).rest.matrix * transform;
      place_fixture(fixtures, node.at("name"), nodes[parent].at("name"), transform, import.model);
    }
    rig.nodes.push_back({.rest = {.matrix = transform}});
  }
  add_instances(import, rig);
  rig.order.resize(rig.nodes.size());
  std::iota(rig.order.begin(), rig.order.end(), 0);
  return rig;
}

void note_images(const Import& import) {
  for (const Json& material : import.scene.at("materials")) {
    for (const auto& [key, value] : material.items()) {
      if (key.starts_with("$tex.file "))
        note_image(value.get<std::string>(), std::array{import.file.parent_path()}, import.model);
    }
  }
}

}  // namespace

Model import_model(std::string bytes, const Path& file) try {
  if (bytes.empty()) fail_in(file, "it is empty");
  const ColladaFixtures fixtures = extension_of(file) == ".dae" ? prepare_collada(bytes, file) : ColladaFixtures{};
  Model model;
  const Json scene = run_assimp(bytes, file, model);
  const Import import{scene, bytes, file, model};
  note_images(import);
  if (scene.at("animated") == true) model.not_drawn.insert("animations");
  model.parts = posed(convert_nodes(import, fixtures), {}, 0).parts;
  return model;
} catch (const Json::exception&) {
  fail_in(file, "it is damaged: it refers to a part that it lacks");
}

}  // namespace lambent
