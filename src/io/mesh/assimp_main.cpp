// The program lambent-import, in which Assimp may crash or hang without harm. `run_assimp` describes its messages.

#include <assimp/DefaultIOSystem.h>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <assimp/Importer.hpp>
#include <bit>
#include <csignal>
#include <map>
#include <span>

#include "io/child.h"

namespace lambent {
namespace {

void set_limit(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(most, limit.rlim_max);
  setrlimit(resource, &limit);
}

/// Asks the parent for each file, and allows the process time and memory by their size.
class ParentsFiles : public Assimp::DefaultIOSystem {
 public:
  bool Exists(const char* /*path*/) const override { return true; }

  Assimp::IOStream* Open(const char* path, const char* /*mode*/) override {
    if (!files_.contains(path)) {
      send_message(STDOUT_FILENO, {{"open", path}});
      Json reply = receive_message(STDIN_FILENO).value_or(Json{});
      if (!reply.is_binary()) return nullptr;
      size_ += files_.emplace(path, std::move(reply.get_binary())).first->second.size();
      set_limit(RLIMIT_CPU, 20 + size_ / 200'000);
      set_limit(RLIMIT_DATA, (rlim_t{4} << 30U) + 512 * size_);
    }
    return new Assimp::MemoryIOStream{files_[path].data(), files_[path].size()};
  }

 private:
  std::map<std::string, std::vector<std::uint8_t>> files_;
  std::size_t size_ = 0;
};

Json binary_of(const auto& items) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(items.data());
  return Json::binary({bytes, bytes + std::span{items}.size_bytes()});
}

Mat4 affine_transform(aiMatrix4x4 matrix) { return Mat4{glm::dmat4x3{std::bit_cast<glm::mat4>(matrix.Transpose())}}; }

Mat4 to_model(const aiNode* node) {
  return node == nullptr ? Mat4{1} : to_model(node->mParent) * affine_transform(node->mTransformation);
}

/// For each vertex, the sum of its bones' weighted moves within the node's space. It is empty without a skin.
std::vector<Mat4> blend_bones(const aiMesh& mesh, const aiNode* node) {
  std::vector<Mat4> blends(mesh.HasBones() ? mesh.mNumVertices : 0, Mat4{0});
  for (const aiBone* bone : std::span{mesh.mBones, mesh.mNumBones}) {
    const aiNode* joint = nullptr;  // two skeletons may have the same names, so it is the nearest
    for (const aiNode* up = node; up != nullptr && joint == nullptr; up = up->mParent)
      joint = up->FindNode(bone->mName);
    if (joint == nullptr) continue;
    const Mat4 move = glm::inverse(to_model(node)) * to_model(joint) * affine_transform(bone->mOffsetMatrix);
    for (const aiVertexWeight& weight : std::span{bone->mWeights, bone->mNumWeights})
      blends.at(weight.mVertexId) += move * double{weight.mWeight};
  }
  return blends;
}

Json describe_mesh(const aiMesh& mesh, const aiNode* node) {
  Json attributes = Json::object();
  const auto add = [&](const std::string& name, const auto* values, const auto& convert) {
    if (values != nullptr) attributes[name] = binary_of(list_of(std::span{values, mesh.mNumVertices}, convert));
  };
  const auto plain = [](const aiVector3D& v) { return Vec4f{v.x, v.y, v.z, 0}; };
  add("POSITION", mesh.mVertices, plain);
  add("NORMAL", mesh.mNormals, plain);
  add("COLOR_0", mesh.mColors[0], [](const aiColor4D& color) { return Vec4f{color.r, color.g, color.b, 1}; });
  for (unsigned set = 0; set < AI_MAX_NUMBER_OF_TEXTURECOORDS; ++set)
    add(fmt::format("TEXCOORD_{}", set), mesh.mTextureCoords[set], [](auto uv) { return Vec4f{uv.x, 1 - uv.y, 0, 0}; });
  std::vector<std::uint32_t> faces;
  for (const aiFace& face : std::span{mesh.mFaces, mesh.mNumFaces}) {
    faces.push_back(face.mNumIndices);
    faces.insert(faces.end(), face.mIndices, face.mIndices + face.mNumIndices);
  }
  return {{"faces", binary_of(faces)},
          {"material", mesh.mMaterialIndex},
          {"morphs", mesh.mNumAnimMeshes > 0},
          {"attributes", std::move(attributes)},
          {"blends", binary_of(blend_bones(mesh, node))}};
}

Json describe_material(const aiScene& scene, const aiMaterial& material, Json& images, Json& embedded) {
  Json json{{"name", material.GetName().C_Str()}};
  for (const aiMaterialProperty* one : std::span{material.mProperties, material.mNumProperties}) {
    const char* key = one->mKey.C_Str();
    Json& value = json[fmt::format("{} {} {}", key, one->mSemantic, one->mIndex)];
    aiString text;
    if (one->mType != aiPTI_String || material.Get(key, one->mSemantic, one->mIndex, text) != aiReturn_SUCCESS) {
      value = binary_of(std::span{one->mData, one->mDataLength});
      continue;
    }
    value = text.C_Str();
    if (std::string_view{key} != _AI_MATKEY_TEXTURE_BASE) continue;
    images.push_back(value);
    const auto [image, index] = scene.GetEmbeddedTextureAndIndex(text.C_Str());
    if (image == nullptr || image->mHeight != 0 || embedded.contains(text.C_Str())) continue;
    embedded[text.C_Str()] = {
        {"name", fmt::format("embedded-{}.{}", index, static_cast<const char*>(image->achFormatHint))},
        {"bytes", std::string{reinterpret_cast<const char*>(image->pcData), image->mWidth}}};
  }
  return json;
}

/// Adds a node and those under it, with the meshes that they show.
void describe_node(const aiScene& scene, const aiNode* node, Json& json) {
  for (const unsigned index : std::span{node->mMeshes, node->mNumMeshes}) {
    Json& mesh = json["meshes"][index];
    if (mesh.is_null()) mesh = describe_mesh(*scene.mMeshes[index], node);
    mesh["nodes"].push_back(json["nodes"].size());
  }
  json["nodes"].push_back({{"name", node->mName.C_Str()},
                           {"parent", node->mParent != nullptr ? node->mParent->mName.C_Str() : ""},
                           {"transform", binary_of(std::array{to_model(node)})}});
  for (const aiNode* child : std::span{node->mChildren, node->mNumChildren}) describe_node(scene, child, json);
}

Json describe_scene(const aiScene& scene) {
  Json json{{"nodes", {}},  {"meshes", {}},   {"materials", {}},
            {"images", {}}, {"embedded", {}}, {"animated", scene.HasAnimations()}};
  for (const aiMaterial* material : std::span{scene.mMaterials, scene.mNumMaterials})
    json["materials"].push_back(describe_material(scene, *material, json["images"], json["embedded"]));
  if (scene.mRootNode != nullptr) describe_node(scene, scene.mRootNode, json);
  return json;
}

}  // namespace
}  // namespace lambent

// NOLINTNEXTLINE(bugprone-exception-escape): the parent reports that as it does any crash
int main(int count, char** words) {
  using namespace lambent;
  if (count != 2) return 2;
  close(STDERR_FILENO);
  set_limit(RLIMIT_CORE, 0);
  static_cast<void>(std::signal(SIGXCPU, SIG_DFL));
  Assimp::Importer importer;
  importer.SetIOHandler(new ParentsFiles);  // takes it over
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  const aiScene* scene = importer.ReadFile(words[1], 0);
  send_message(STDOUT_FILENO, scene != nullptr ? describe_scene(*scene) : Json{{"error", importer.GetErrorString()}});
  std::_Exit(0);
}
