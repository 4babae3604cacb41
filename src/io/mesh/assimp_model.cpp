#include <fmt/core.h>

#include <map>

#include "core/limits.h"
#include "core/transform.h"
#include "io/mesh/assimp_import.h"
#include "io/mesh/collada.h"
#include "io/mesh/companions.h"
#include "io/mesh/formats.h"
#include "io/mesh/polygons.h"

namespace lambent {
namespace {

Vec3 checked(const aiVector3D& vector, std::string_view what, const aiMesh& mesh, const Path& file) {
  const Vec3 value{vector.x, vector.y, vector.z};
  if (glm::all(glm::lessThanEqual(glm::abs(value), Vec3{limits::magnitude}))) return value;
  fail_in(file, fmt::format("the mesh \"{}\" has a {} that is not a finite number up to {}", mesh.mName.C_Str(), what,
                            limits::magnitude));
}

std::vector<Fan> add_faces(const Import& import, const aiMesh& source, Mesh& mesh) {
  std::vector<Fan> fans;
  for (const aiFace& face : std::span{source.mFaces, source.mNumFaces}) {
    const std::span<const std::uint32_t> corners{face.mIndices, face.mNumIndices};
    if (corners.size() < 3) {
      import.model.not_drawn.insert(corners.size() == 2 ? "lines" : "points");
      continue;
    }
    if (const auto excess = face_past_limits(corners.size(), mesh)) fail_in(import.file, *excess);
    if (std::ranges::max(corners) >= source.mNumVertices)
      fail_in(import.file, "a face has an index past the end of its vertices");
    add_polygon(mesh, corners, fans);
  }
  return fans;
}

Mesh convert_mesh(const Import& import, const aiMesh& source) {
  const Path& file = import.file;
  if (source.HasBones()) import.model.not_drawn.insert("skins");
  if (source.mNumAnimMeshes > 0) import.model.not_drawn.insert("morph targets");
  Mesh mesh;
  const std::vector<Fan> fans = add_faces(import, source, mesh);
  unsigned uv_set = uv_set_of(*import.scene.mMaterials[source.mMaterialIndex]);
  if (source.GetNumUVChannels() == 1) uv_set = 0;  // Collada may give a mesh's only set any number
  std::vector<Vec3> positions;
  for (unsigned i = 0; i < source.mNumVertices && !mesh.triangles.empty(); ++i) {
    positions.push_back(checked(source.mVertices[i], "position", source, file));
    if (source.HasNormals())
      mesh.normals.values.emplace_back(unit_or_zero(checked(source.mNormals[i], "normal", source, file)));
    if (source.HasTextureCoords(uv_set))
      mesh.uvs.values.emplace_back(checked(source.mTextureCoords[uv_set][i], "uv", source, file));
    if (source.HasVertexColors(0)) {
      const aiColor4D& color = source.mColors[0][i];
      mesh.colors.values.emplace_back(glm::max(checked({color.r, color.g, color.b}, "colour", source, file), 0.0));
    }
  }
  store_positions(mesh, positions);
  mend_concave(mesh, fans);
  return mesh;
}

/// Where each mesh stands, and the cameras and lights at their nodes.
struct NodeLayout {
  const ColladaFixtures& fixtures;
  Model& model;
  std::vector<std::vector<Mat4>> meshes;
  std::size_t count = 0;
};

void lay_out(const aiNode& node, const Mat4& parent, const Path& file, NodeLayout& layout) {
  Mat4 transform;
  for (unsigned i = 0; i < 16; ++i)
    transform[static_cast<int>(i % 4)][static_cast<int>(i / 4)] = node.mTransformation[i / 4][i % 4];
  transform = parent * Mat4{glm::dmat4x3{transform}};
  if (!is_within_limits(transform))
    fail_in(file, fmt::format("the transform of the node \"{}\" is not finite", node.mName.C_Str()));
  layout.count += node.mNumMeshes;
  check_placement_count(layout.count, file);
  if (node.mParent != nullptr)
    place_fixture(layout.fixtures, node.mName.C_Str(), node.mParent->mName.C_Str(), transform, layout.model);
  for (const unsigned mesh : std::span{node.mMeshes, node.mNumMeshes}) layout.meshes.at(mesh).push_back(transform);
  for (const aiNode* child : std::span{node.mChildren, node.mNumChildren}) lay_out(*child, transform, file, layout);
}

/// An FBX file says which axis is up. Assimp turns it to y only from version 5.4 on.
Mat4 turn_upright(const aiScene& scene) {
  int up_axis = 1;
  if (scene.mMetaData != nullptr) scene.mMetaData->Get("UpAxis", up_axis);
  return up_axis == 2 && scene.mRootNode->mTransformation.IsIdentity() ? rotation({1, 0, 0}, -90) : Mat4{1};
}

void note_images(const aiScene& scene, const Path& file, Model& model) {
  for (const aiMaterial* material : std::span{scene.mMaterials, scene.mNumMaterials}) {
    for (const aiMaterialProperty* one : std::span{material->mProperties, material->mNumProperties}) {
      aiString name;
      if (std::string_view{one->mKey.C_Str()} == _AI_MATKEY_TEXTURE_BASE &&
          material->Get(one->mKey.C_Str(), one->mSemantic, one->mIndex, name) == aiReturn_SUCCESS)
        note_image(name.C_Str(), std::array{file.parent_path()}, model);
    }
  }
}

}  // namespace

Model import_model(std::string bytes, const Path& file) {
  if (bytes.empty()) fail_in(file, "it is empty");
  const ColladaFixtures fixtures = extension_of(file) == ".dae" ? prepare_collada(bytes, file) : ColladaFixtures{};
  Model model;
  const std::unique_ptr<const aiScene> scene = run_assimp(bytes, file, model);
  if (scene->mRootNode == nullptr) return model;
  note_images(*scene, file, model);
  if (scene->HasAnimations()) model.not_drawn.insert("animations");

  NodeLayout layout{fixtures, model, std::vector<std::vector<Mat4>>(scene->mNumMeshes)};
  lay_out(*scene->mRootNode, turn_upright(*scene), file, layout);
  const Import import{*scene, bytes, file, model};
  std::map<unsigned, std::size_t> materials;
  for (unsigned i = 0; i < scene->mNumMeshes; ++i) {
    const aiMesh& source = *scene->mMeshes[i];
    if (layout.meshes[i].empty()) continue;
    if (source.mMaterialIndex >= scene->mNumMaterials) fail_in(file, "a mesh has a material that the file lacks");
    auto mesh = std::make_shared<const Mesh>(convert_mesh(import, source));
    if (mesh->triangles.empty()) continue;
    const auto [material, is_new] = materials.try_emplace(source.mMaterialIndex, model.materials.size());
    if (is_new) model.materials.push_back({convert_material(import, source.mMaterialIndex)});
    model.parts.push_back({std::move(mesh), std::move(layout.meshes[i]), {material->second}});
  }
  return model;
}

}  // namespace lambent
