#include "io/mesh/companions.h"
#include "io/mesh/formats.h"
#include "io/mesh/gltf/accessors.h"

namespace lambent {
namespace {

/// For the index of each material that is in the model by now, its index there. -1 is that of primitives without one.
using GltfMaterials = std::map<int, std::size_t>;

/// The model's index for the file's material with that index, which is added on its first use. Without an index it is
/// glTF's default material.
std::size_t gltf_material(GltfFile& file, const Value& index, const Mesh& mesh, GltfMaterials& added) {
  std::vector<ModelMaterial>& materials = file.model.materials;
  const std::string numbered = index ? fmt::format("material_{}", materials.size() - added.count(-1)) : "";
  const auto [entry, is_new] = added.try_emplace(read_integer(index, 0, INT32_MAX, -1), materials.size());
  const Value source = index ? element_of(file.root["materials"], index, "material") : index;
  if (is_new) materials.push_back({convert_gltf_material(file, source, name_or(source, numbered))});
  if (alpha_mode_of(source) != AlphaMode::opaque && !mesh.alphas.empty())
    materials[entry->second].draft.material.vertex_alpha = true;
  return entry->second;
}

/// `used` may name a mesh several times.
void add_gltf_meshes(GltfFile& file, std::span<const std::size_t> used, Rig& rig) {
  const std::vector<Value> meshes = file.root["meshes"].elements();
  rig.meshes.resize(meshes.size());
  const Value variants = file.root["extensions"]["KHR_materials_variants"]["variants"];
  for (const Value& variant : variants.elements())
    file.model.variants.push_back(name_or(variant, fmt::format("variant_{}", file.model.variants.size())));
  GltfMaterials materials;
  std::set<std::size_t> done;
  for (const std::size_t mesh : used) {
    if (!done.insert(mesh).second) continue;
    for (const Value& source : meshes[mesh]["primitives"].elements()) {
      std::optional<RigPrimitive> primitive = read_primitive(file, source);
      if (!primitive) continue;
      primitive->material = gltf_material(file, source["material"], *primitive->rigid, materials);
      for (const Value& mapping : source["extensions"]["KHR_materials_variants"]["mappings"].elements()) {
        const std::size_t material = gltf_material(file, mapping["material"], *primitive->rigid, materials);
        for (const Value& variant : mapping["variants"].elements())
          primitive->variant_materials[index_into(variants, variant, "variant")] = material;
      }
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
    check_placement_count(copies, file.path);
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
  if (bytes.empty()) fail_in(file, "it is empty");
  bytes.erase(0, byte_order_mark_size(bytes));
  Model model{.has_linear_colors = true};
  std::optional<GltfFile> gltf = open_gltf(bytes, file, model);
  if (!gltf) return import_model(std::move(bytes), file);
  for (const Value& image : gltf->root["images"].elements()) {
    if (const std::string_view uri = uri_of(image); !uri.empty() && !uri.starts_with("data:"))
      note_image(uri, std::array{file.parent_path()}, model);
  }
  unpack_meshopt_views(*gltf);
  Rig rig{file};
  add_gltf_meshes(*gltf, add_gltf_nodes(*gltf, rig), rig);
  check_nodes_with_meshes(*gltf, rig);
  add_gltf_animations(*gltf, rig);
  model = posed(rig, {}, 0, std::move(model));
  if (!model.animations.empty()) model.rig = std::make_shared<const Rig>(std::move(rig));
  return model;
}

}  // namespace lambent
