// libFuzzer targets for the readers. Any input must give a result or an InputError. LAMBENT_FUZZ_TARGET picks one.

#include <cstdlib>
#include <map>

#include "io/mesh/formats.h"
#include "io/mesh/mtl.h"
#include "io/mesh/rig.h"
#include "io/scene/read_scene.h"
#include "render/darkness.h"

namespace lambent {
namespace {

const Path nowhere = "no-such-folder";

void require(bool condition) {
  if (!condition) std::abort();
}

template <typename Value>
void require_sound(const std::vector<Value>& values, const std::vector<Triangle>& indices, const Mesh& mesh) {
  require(indices.size() == mesh.triangles.size());
  for (const Triangle& triangle : indices) {
    for (int i = 0; i < 3; ++i) require(triangle[i] < values.size() && !glm::any(glm::isnan(values[triangle[i]])));
  }
}

/// The renderer reads through these indices without checking them.
void require_sound(Model model) {
  mend_damage(model);
  for (const ModelPart& part : model.parts) {
    const Mesh& mesh = *part.mesh;
    require_sound(mesh.positions, mesh.triangles, mesh);
    if (!mesh.normals.values.empty()) require_sound(mesh.normals.values, indices_of(mesh.normals, mesh), mesh);
    if (!mesh.uvs.values.empty()) require_sound(mesh.uvs.values, indices_of(mesh.uvs, mesh), mesh);
    if (!mesh.colors.values.empty()) require_sound(mesh.colors.values, indices_of(mesh.colors, mesh), mesh);
    for (const std::size_t count : {mesh.tangents.values.size(), mesh.alphas.size()})
      require(count == 0 || count == mesh.positions.size());
    for (const Attribute<Vec2f>& uvs : mesh.further_uvs)
      require(uvs.values.empty() || uvs.values.size() == mesh.positions.size());
    require(mesh.material_slots.empty() || mesh.material_slots.size() == mesh.triangles.size());
    for (const std::int32_t slot : mesh.material_slots) require(static_cast<std::size_t>(slot) < part.materials.size());
  }
}

/// Its animations are played too.
void fuzz_gltf(std::string_view input) {
  const Model model = parse_gltf(std::string{input}, nowhere / "a.gltf");
  require_sound(model);
  for (std::size_t i = 0; i < model.animations.size(); ++i)
    require_sound(posed(*model.rig, model.rig->animations[i], model.animations[i].seconds / 3));
}

/// What follows a line of three dashes is an override. A small scene is rendered too.
void fuzz_scene(std::string_view input) {
  constexpr std::string_view dashes = "\n---\n";
  const std::size_t split = input.find(dashes);
  std::vector<Override> overrides;
  if (split != std::string_view::npos) overrides.emplace_back(std::string{input.substr(split + dashes.size())});
  AssetCache assets;
  Scene scene =
      read_scene(parse_scene(nowhere / "a.json", std::string{input.substr(0, split)}, overrides), {1, 30}, assets, true)
          .scene;
  for (const Object& object : scene.objects) {
    if (object.placements.size() * (object.mesh ? object.mesh->triangles.size() : 1) > 2000) return;
  }
  scene.image.width = scene.image.height = 4;
  scene.image.samples = 1;
  static BvhCache cache;
  const Stage stage = build_stage(scene, cache);
  explain_darkness(stage, render(stage, {}).tally);
}

using Target = void (*)(std::string_view);

Target chosen_target() {
  const std::map<std::string, Target> targets{
      {"scene", fuzz_scene},
      {"obj", [](std::string_view input) { require_sound(parse_obj(input, nowhere / "a.obj")); }},
      {"gltf", fuzz_gltf},
      {"stl", [](std::string_view input) { require_sound(parse_stl(input, nowhere / "a.stl")); }},
      {"mtl", [](std::string_view input) { parse_mtl(input, nowhere / "a.mtl", nowhere); }},
      {"ply", [](std::string_view input) { require_sound(parse_ply(input, nowhere / "a.ply")); }}};
  const char* name = std::getenv("LAMBENT_FUZZ_TARGET");
  return targets.at(name != nullptr ? name : "scene");
}

}  // namespace
}  // namespace lambent

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const lambent::Target target = lambent::chosen_target();
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const lambent::InputError&) {
    return 0;
  }
  return 0;
}
