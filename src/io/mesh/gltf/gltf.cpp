#include "io/mesh/gltf/gltf.h"

#include "core/limits.h"
#include "io/mesh/assimp_model.h"
#include "io/mesh/companions.h"
#include "io/mesh/gltf/compression.h"
#include "io/mesh/gltf/gltf_animations.h"
#include "io/mesh/gltf/gltf_materials.h"
#include "io/mesh/gltf/gltf_nodes.h"
#include "io/mesh/gltf/primitives.h"
#include "scene/scene.h"

namespace lambent {
namespace {

/// The materials that have been added to a model, in the order of their first use.
struct GltfMaterials {
  std::map<int, std::size_t> indices;  ///< by the file's; -1 is that of primitives which have none
  GltfImages images;
};

std::size_t add_gltf_material(GltfFile& file, int index, GltfMaterials& materials, Model& model) {
  const std::size_t number = model.materials.size() - materials.indices.count(-1);
  const auto [entry, is_new] = materials.indices.try_emplace(index, model.materials.size());
  if (!is_new) return entry->second;
  MaterialDraft draft{{.back_faces = BackFaces::cull}};
  if (index >= 0) {
    const tinygltf::Material& source = element_of(file, file.json.materials, index, "material");
    draft = convert_gltf_material(file, source, source.name.empty() ? fmt::format("material_{}", number) : source.name,
                                  materials.images, model);
  }
  model.materials.push_back({std::move(draft)});
  return entry->second;
}

/// `used` may name a mesh several times.
void add_gltf_meshes(GltfFile& file, std::span<const std::size_t> used, Rig& rig, Model& model) {
  rig.meshes.resize(file.json.meshes.size());
  GltfMaterials materials;
  std::set<std::size_t> done;
  for (const std::size_t mesh : used) {
    if (!done.insert(mesh).second) continue;
    for (const tinygltf::Primitive& source : file.json.meshes[mesh].primitives) {
      std::optional<RigPrimitive> primitive = read_primitive(file, source, model);
      if (!primitive) continue;
      primitive->material = add_gltf_material(file, source.material, materials, model);
      const bool uses_alpha =
          source.material >= 0 && file.json.materials[static_cast<std::size_t>(source.material)].alphaMode != "OPAQUE";
      if (uses_alpha && !primitive->rigid->alphas.empty())
        model.materials[primitive->material].draft.material.vertex_alpha = true;
      rig.meshes[mesh].push_back(std::move(*primitive));
    }
  }
}

void check_joints(const GltfFile& file, const VertexAttributes& attributes, const Skin& skin) {
  for (std::size_t set = 0; attributes.contains(fmt::format("JOINTS_{}", set)); ++set) {
    const std::vector<Vec4f>& joints = attributes.at(fmt::format("JOINTS_{}", set));
    const auto weights = attributes.find(fmt::format("WEIGHTS_{}", set));
    if (weights == attributes.end())
      fail_in(file.path, fmt::format("a primitive has JOINTS_{0} but no WEIGHTS_{0}", set));
    for (std::size_t i = 0; i < 4 * joints.size(); ++i) {
      const double joint = joints[i / 4][static_cast<int>(i % 4)];
      if (weights->second[i / 4][static_cast<int>(i % 4)] > 0 &&
          (joint < 0 || joint >= static_cast<double>(skin.joints.size())))
        fail_in(file.path, fmt::format("a vertex has joint {}, and its skin has {}", joint, skin.joints.size()));
    }
  }
}

/// Checks that each node goes with its mesh, and that a pose of them all is within the limits.
void check_nodes_with_meshes(GltfFile& file, const Rig& rig) {
  std::size_t copies = 0;
  for (const RigNode& node : rig.nodes) {
    if (!node.mesh) continue;
    copies += node.instances.size() * rig.meshes[*node.mesh].size();
    if (copies > limits::placements)
      fail_in(file.path, fmt::format("more than the limit of {} copies of meshes", limits::placements));
    for (const RigPrimitive& primitive : rig.meshes[*node.mesh]) {
      if (primitive.attributes.empty()) continue;
      // A node that deforms a mesh has its own copy.
      spend(file, primitive.rigid->positions.size(), primitive.attributes.size() * sizeof(Vec4f));
      spend(file, primitive.rigid->triangles.size(), sizeof(Triangle));
      if (node.skin) check_joints(file, primitive.attributes, rig.skins[*node.skin]);
    }
  }
}

}  // namespace

Model parse_gltf(std::string bytes, const Path& file) {
  bytes.erase(0, byte_order_mark_size(bytes));
  Model model;
  std::optional<GltfFile> gltf = open_gltf(bytes, file, model);
  if (!gltf) return import_model(std::move(bytes), file);
  for (const tinygltf::Image& image : gltf->json.images) {
    if (!image.uri.empty() && !image.uri.starts_with("data:"))
      note_image(image.uri, std::array{file.parent_path()}, model);
  }
  unpack_meshopt_views(*gltf);
  Rig rig{file};
  add_gltf_meshes(*gltf, add_gltf_nodes(*gltf, rig, model), rig, model);
  check_nodes_with_meshes(*gltf, rig);
  add_gltf_animations(*gltf, rig, model);

  Model rest = posed(rig, {}, 0);
  model.parts = std::move(rest.parts);
  model.cameras = std::move(rest.cameras);
  model.lights = std::move(rest.lights);
  if (!model.animations.empty()) model.rig = std::make_shared<const Rig>(std::move(rig));
  return model;
}

}  // namespace lambent
