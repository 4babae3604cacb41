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

template <typename Item>
Json binary_of(const Item* items, std::size_t count) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(items);
  return Json::binary({bytes, bytes + count * sizeof(Item)});
}

/// Column by column.
Json numbers_in(aiMatrix4x4 matrix) { return std::bit_cast<std::array<float, 16>>(matrix.Transpose()); }

/// Joint 0 is left for the mesh's own node, which keeps the vertices that no bone moves.
void add_weights(const aiMesh& mesh, std::map<std::string, std::vector<Vec4f>>& attributes) {
  std::vector<int> counts(mesh.mNumVertices);
  for (unsigned i = 0; i < mesh.mNumBones; ++i) {
    for (const aiVertexWeight& weight : std::span{mesh.mBones[i]->mWeights, mesh.mBones[i]->mNumWeights}) {
      const int rank = counts.at(weight.mVertexId)++;
      for (const auto& [name, value] : {std::pair{"JOINTS", static_cast<float>(i + 1)}, {"WEIGHTS", weight.mWeight}}) {
        const auto set = attributes.try_emplace(fmt::format("{}_{}", name, rank / 4), counts.size(), Vec4f{0}).first;
        set->second[weight.mVertexId][rank % 4] = value;
      }
    }
  }
}

Json describe_mesh(const aiMesh& mesh) {
  std::map<std::string, std::vector<Vec4f>> attributes;
  const auto add = [&](const std::string& name, const auto* values, const auto& convert) {
    if (values != nullptr)
      std::transform(values, values + mesh.mNumVertices, std::back_inserter(attributes[name]), convert);
  };
  const auto plain = [](const aiVector3D& v) { return Vec4f{v.x, v.y, v.z, 0}; };
  add("POSITION", mesh.mVertices, plain);
  add("NORMAL", mesh.mNormals, plain);
  add("COLOR_0", mesh.mColors[0], [](const aiColor4D& color) { return Vec4f{color.r, color.g, color.b, 1}; });
  for (unsigned set = 0; set < AI_MAX_NUMBER_OF_TEXTURECOORDS; ++set)
    add(fmt::format("TEXCOORD_{}", set), mesh.mTextureCoords[set], [](auto uv) { return Vec4f{uv.x, 1 - uv.y, 0, 0}; });
  add_weights(mesh, attributes);
  std::vector<std::uint32_t> faces;
  for (const aiFace& face : std::span{mesh.mFaces, mesh.mNumFaces}) {
    faces.push_back(face.mNumIndices);
    faces.insert(faces.end(), face.mIndices, face.mIndices + face.mNumIndices);
  }
  Json json{{"faces", binary_of(faces.data(), faces.size())},
            {"material", mesh.mMaterialIndex},
            {"morphs", mesh.mNumAnimMeshes > 0},
            {"attributes", Json::object()}};
  for (const auto& [name, values] : attributes) json["attributes"][name] = binary_of(values.data(), values.size());
  return json;
}

Json describe_material(const aiScene& scene, const aiMaterial& material, Json& embedded) {
  Json json{{"name", material.GetName().C_Str()}};
  for (const aiMaterialProperty* one : std::span{material.mProperties, material.mNumProperties}) {
    const char* key = one->mKey.C_Str();
    Json& value = json[fmt::format("{} {} {}", key, one->mSemantic, one->mIndex)];
    aiString text;
    if (one->mType != aiPTI_String || material.Get(key, one->mSemantic, one->mIndex, text) != aiReturn_SUCCESS) {
      value = binary_of(one->mData, one->mDataLength);
      continue;
    }
    value = text.C_Str();
    if (std::string_view{key} != _AI_MATKEY_TEXTURE_BASE) continue;
    const auto [image, index] = scene.GetEmbeddedTextureAndIndex(text.C_Str());
    if (image == nullptr || image->mHeight != 0 || embedded.contains(text.C_Str())) continue;
    embedded[text.C_Str()] = {
        {"name", fmt::format("embedded-{}.{}", index, static_cast<const char*>(image->achFormatHint))},
        {"bytes", std::string{reinterpret_cast<const char*>(image->pcData), image->mWidth}}};
  }
  return json;
}

/// Two skeletons may have the same names, so a bone is the nearest node of its name.
const aiNode* find_bone(const aiNode* from, const aiString& name) {
  const aiNode* found = nullptr;
  for (; from != nullptr && found == nullptr; from = from->mParent) found = from->FindNode(name);
  return found;
}

Json describe_nodes(const aiScene& scene) {
  std::vector<const aiNode*> nodes;
  std::map<const aiNode*, Json> indices;
  for (std::vector<const aiNode*> waiting{scene.mRootNode}; !waiting.empty() && waiting.back() != nullptr;) {
    indices[waiting.back()] = nodes.size();
    const aiNode& node = *nodes.emplace_back(waiting.back());
    waiting.pop_back();
    std::reverse_copy(node.mChildren, node.mChildren + node.mNumChildren, std::back_inserter(waiting));
  }
  return json_list(nodes, [&](const aiNode* node) {
    const auto describe_joint = [&](const aiBone* bone) {
      return Json{{"node", indices[find_bone(node, bone->mName)]}, {"inverse_bind", numbers_in(bone->mOffsetMatrix)}};
    };
    const auto describe_instance = [&](unsigned index) {
      const aiMesh& mesh = *scene.mMeshes[index];
      return Json{{"mesh", index}, {"joints", json_list(std::span{mesh.mBones, mesh.mNumBones}, describe_joint)}};
    };
    return Json{{"name", node->mName.C_Str()},
                {"parent", indices[node->mParent]},
                {"matrix", numbers_in(node->mTransformation)},
                {"instances", json_list(std::span{node->mMeshes, node->mNumMeshes}, describe_instance)}};
  });
}

Json describe_scene(const aiScene& scene) {
  Json embedded = Json::object();
  Json materials = json_list(std::span{scene.mMaterials, scene.mNumMaterials},
                             [&](const aiMaterial* one) { return describe_material(scene, *one, embedded); });
  const std::span meshes{scene.mMeshes, scene.mNumMeshes};
  return {{"nodes", describe_nodes(scene)},
          {"meshes", json_list(meshes, [](const aiMesh* mesh) { return describe_mesh(*mesh); })},
          {"materials", std::move(materials)},
          {"embedded", std::move(embedded)},
          {"animated", scene.HasAnimations()}};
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
