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
  if (is_new && index) {
    const Spot spot{std::make_shared<const Source>(Source{file.path.string()})};
    materials.back().draft.layers.push_back({.spot = spot, .gltf_index = whole_number_of(index)});
  }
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
      ModelPart& part = primitive->rigid;
      part.materials = {gltf_material(file, source["material"], *part.mesh, materials)};
      for (const Value& mapping : source["extensions"]["KHR_materials_variants"]["mappings"].elements()) {
        const std::size_t material = gltf_material(file, mapping["material"], *part.mesh, materials);
        for (const Value& variant : mapping["variants"].elements())
          part.variant_materials[index_into(variants, variant, "variant")] = material;
      }
      rig.meshes[mesh].push_back(std::move(*primitive));
    }
  }
}

/// Checks that a pose of all nodes is within the limits.
void check_size_of_pose(GltfFile& file, const Rig& rig) {
  std::size_t copies = 0;
  for (const RigNode& node : rig.nodes) {
    if (!node.mesh) continue;
    copies += node.instances.size() * rig.meshes[*node.mesh].size();
    check_count(copies, limits::placements, "copies of meshes", file.path);
    for (const RigPrimitive& primitive : rig.meshes[*node.mesh]) {
      if (primitive.attributes.empty()) continue;
      // A node that deforms a mesh has its own copy.
      spend(file, primitive.rigid.mesh->positions.size(), primitive.attributes.size() * sizeof(Vec4f));
      spend(file, primitive.rigid.mesh->triangles.size(), sizeof(Triangle));
    }
  }
}

}  // namespace

Model parse_gltf(std::string bytes, const Path& file) {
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
  check_size_of_pose(*gltf, rig);
  add_gltf_animations(*gltf, rig);
  model = posed(rig, {}, 0, std::move(model));
  if (!model.animations.empty()) model.rig = std::make_shared<const Rig>(std::move(rig));
  return model;
}

}  // namespace lambent
