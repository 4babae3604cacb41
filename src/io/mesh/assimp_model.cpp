#include "io/mesh/assimp_model.h"

#include <fmt/core.h>

#include <cstring>
#include <map>

#include "core/limits.h"
#include "core/text.h"
#include "core/transform.h"
#include "io/mesh/assimp_materials.h"
#include "io/mesh/gltf.h"
#include "io/mesh/polygons.h"

namespace lambent {
namespace {

/// Leaves a binary STL file as it is, and brings a text one into the only form that Assimp reads.
void prepare_stl(std::string& bytes, const Path& file) {
  constexpr std::size_t header_bytes = 84;
  constexpr std::size_t facet_bytes = 50;
  std::uint32_t facets = 0;
  if (bytes.size() >= header_bytes) std::memcpy(&facets, &bytes[header_bytes - sizeof facets], sizeof facets);
  const std::size_t binary_size = header_bytes + facet_bytes * facets;
  if (bytes.find('\0') == std::string::npos && bytes.size() != binary_size) {
    bytes = lower_case(
        bytes.substr(std::min(bytes.size(), bytes.find_first_not_of(" \t\r\n", byte_order_mark_size(bytes)))));
    if (!bytes.starts_with("solid"))
      fail_in(file, "this is not an STL file: it is text that does not start with solid");
    if (bytes.find("endsolid") == std::string::npos) fail_in(file, "the file is cut off: it has no endsolid");
  } else if (bytes.size() >= binary_size && bytes.size() < binary_size + facet_bytes) {
    bytes.resize(binary_size);  // some exporters add a few bytes
  } else {
    fail_in(
        file,
        fmt::format("the file is cut off, in UTF-16, or its count is wrong: {} triangles take {} bytes, and it has {}",
                    facets, binary_size, bytes.size()));
  }
}

/// Takes out the white space after each tag, since Assimp refuses a number that starts with some.
void prepare_collada(std::string& bytes, const Path& file) {
  if (const std::size_t zero = bytes.find('\0'); zero != std::string::npos)
    throw InputError{not_utf8(place_in(file, bytes, zero))};
  const auto follows_tag = [](char kept, char next) {
    return kept == '>' && std::isspace(static_cast<unsigned char>(next)) != 0;
  };
  std::size_t size = 1;
  for (std::size_t i = 1; i < bytes.size(); ++i) {
    if (!follows_tag(bytes[size - 1], bytes[i])) bytes[size++] = bytes[i];
  }
  bytes.resize(size);
}

Vec3 checked(const Vec3& value, std::string_view what, const aiMesh& mesh, const Path& file) {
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
  const bool has_normals = source.HasNormals() && extension_of(file) != ".stl";  // a facet's own normal adds nothing
  unsigned uv_set = uv_set_of(*import.scene.mMaterials[source.mMaterialIndex]);
  if (source.GetNumUVChannels() == 1) uv_set = 0;  // Collada may give a mesh's only set any number
  std::vector<Vec3> positions;
  for (unsigned i = 0; i < source.mNumVertices && !mesh.triangles.empty(); ++i) {
    positions.push_back(checked(to_vector(source.mVertices[i]), "position", source, file));
    if (has_normals)
      mesh.normals.values.emplace_back(unit_or_zero(checked(to_vector(source.mNormals[i]), "normal", source, file)));
    if (source.HasTextureCoords(uv_set))
      mesh.uvs.values.emplace_back(checked(to_vector(source.mTextureCoords[uv_set][i]), "uv", source, file));
    if (source.HasVertexColors(0)) {
      const aiColor4D& color = source.mColors[0][i];
      mesh.colors.values.emplace_back(glm::max(checked({color.r, color.g, color.b}, "colour", source, file), 0.0));
    }
  }
  store_positions(mesh, positions);
  mend_concave(mesh, fans);
  warn_of_zero_normals(mesh.normals.values, file, import.model);
  return mesh;
}

/// Where each mesh and each named node stands.
struct Layout {
  std::vector<std::vector<Mat4>> meshes;
  std::map<std::string, Mat4> nodes;
  std::size_t count = 0;
};

void lay_out(const aiNode& node, const Mat4& parent, const Path& file, Layout& layout) {
  Mat4 transform;
  for (unsigned i = 0; i < 16; ++i)
    transform[static_cast<int>(i % 4)][static_cast<int>(i / 4)] = node.mTransformation[i / 4][i % 4];
  transform = parent * Mat4{glm::dmat4x3{transform}};
  if (!is_within_limits(transform))
    fail_in(file, fmt::format("the transform of the node \"{}\" is not finite", node.mName.C_Str()));
  if ((layout.count += node.mNumMeshes) > limits::placements)
    fail_in(file, fmt::format("more than the limit of {} copies of meshes", limits::placements));
  layout.nodes.try_emplace(node.mName.C_Str(), transform);
  for (const unsigned mesh : std::span{node.mMeshes, node.mNumMeshes}) layout.meshes.at(mesh).push_back(transform);
  for (const aiNode* child : std::span{node.mChildren, node.mNumChildren}) lay_out(*child, transform, file, layout);
}

/// An FBX file says which axis is up. Assimp turns it to y only from version 5.4 on.
Mat4 turn_upright(const aiScene& scene) {
  int up_axis = 1;
  if (scene.mMetaData != nullptr) scene.mMetaData->Get("UpAxis", up_axis);
  return up_axis == 2 && scene.mRootNode->mTransformation.IsIdentity() ? rotation({1, 0, 0}, -90) : Mat4{1};
}

LookAtCamera convert_camera(const aiCamera& camera) {
  return {.position = Vec3{0},
          .look_at = to_vector(camera.mLookAt),
          .up = to_vector(camera.mUp),
          .lens = Perspective{glm::degrees(camera.mHorizontalFOV), ScreenAxis::x},
          .near = camera.mClipPlaneNear,
          .far = camera.mClipPlaneFar};
}

Light convert_light(const aiLight& source) {
  const auto color = [](const aiColor3D& c) { return glm::max(Color{c.r, c.g, c.b}, 0.0); };
  Light light{.name = source.mName.C_Str(),
              .type = LightType::directional,
              .color = color(source.mColorDiffuse),
              .specular = color(source.mColorSpecular),
              .ambient = color(source.mColorAmbient)};
  if (source.mType != aiLightSource_POINT && source.mType != aiLightSource_SPOT) return light;
  light.type = source.mType == aiLightSource_SPOT ? LightType::spot : LightType::point;
  light.attenuation =
      glm::max(Vec3{source.mAttenuationConstant, source.mAttenuationLinear, source.mAttenuationQuadratic}, 0.0);
  light.outer_angle = std::clamp(glm::degrees(double{source.mAngleOuterCone}) / 2, 0.0, 180.0);
  light.inner_angle = std::clamp(glm::degrees(double{source.mAngleInnerCone}) / 2, 0.0, light.outer_angle);
  return light;
}

void add_cameras_and_lights(const aiScene& scene, const Layout& layout, Model& model) {
  for (const aiCamera* camera : std::span{scene.mCameras, scene.mNumCameras}) {
    const auto node = layout.nodes.find(camera->mName.C_Str());
    if (node != layout.nodes.end())
      model.cameras.push_back({node->first, transformed(convert_camera(*camera), node->second)});
  }
  for (const aiLight* light : std::span{scene.mLights, scene.mNumLights}) {
    const auto node = layout.nodes.find(light->mName.C_Str());
    if (node != layout.nodes.end()) model.lights.push_back(transformed(convert_light(*light), node->second));
  }
}

}  // namespace

Model import_model(std::string bytes, const Path& file) {
  const std::string extension = extension_of(file);
  if (bytes.empty()) fail_in(file, "it is empty");
  if (extension == ".stl") prepare_stl(bytes, file);
  if (extension == ".dae") prepare_collada(bytes, file);
  bytes.erase(0, extension == ".gltf" ? byte_order_mark_size(bytes) : 0);
  Model model = extension.starts_with(".gl") ? survey_gltf(bytes, file) : Model{};
  const std::unique_ptr<const aiScene> scene = run_assimp(bytes, file, model);
  if (scene->mRootNode == nullptr) return model;
  if (scene->HasAnimations()) model.not_drawn.insert("animations");

  Layout layout{.meshes = std::vector<std::vector<Mat4>>(scene->mNumMeshes)};
  lay_out(*scene->mRootNode, turn_upright(*scene), file, layout);
  if (extension == ".dae") add_cameras_and_lights(*scene, layout, model);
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
