#include "io/scene/read_scene.h"

#include <fmt/core.h>

#include "io/document/numbers.h"
#include "io/scene/contents.h"
#include "io/scene/read_environment.h"

namespace lambent {
namespace {

/// For their places alone; `reading` is that of another moment.
Contents read_contents_at_time_zero(const Node& root, const Reading& reading) {
  Scope scope{root, {}};
  const Value value{root, &scope};
  Findings unheeded;
  Reading quiet{reading.assets, unheeded, reading.encoding, true, reading.byte_colors, {}, reading.up};
  MaterialTable materials{value["materials"], quiet};
  return read_objects(value["objects"], Frequency::pixel, materials, quiet);
}

void refuse_endless_branching(const Scene& scene, const Value& max_depth) {
  for (const Material& material : scene.materials) {
    if (scene.shading.max_depth <= limits::branching_depth || (material.mirror == Color{0} && !is_glass(material)) ||
        !is_see_through(material))
      continue;
    max_depth.fail(
        fmt::format("{} both mirrors and lets through, which doubles the rays at each step, so the limit is {}",
                    label_of(material), limits::branching_depth));
  }
}

/// The ground's, or else the camera's if that is an orbit's or is z.
Vec3 read_up(const Value& scene) {
  const Vec3 y{0, 1, 0};
  const Vec3 cameras = read_direction(scene["camera"]["up"], y);
  return read_direction(scene["ground"]["up"], scene["camera"]["orbit"] || cameras == Vec3{0, 0, 1} ? cameras : y);
}

/// The defaults come from the visible objects.
Ground read_ground(const Value& value, const Value& camera, const Vec3& up, std::span<const Object> objects) {
  constexpr double usual_distance = 0.4;       // of the largest object's longest side
  std::map<std::string_view, Bounds> by_name;  // the meshes of a model share one
  for (const Object& object : objects)
    extend(by_name[object.name], framing_bounds(axes_around(up), {&object, 1}, &Object::visible));
  std::erase_if(by_name, [](const auto& named) { return is_empty(named.second); });
  Ground ground{up, by_name.empty() ? 0 : infinity, 1, by_name.empty() ? 1 : 1 / limits::magnitude};
  for (const auto& [name, bounds] : by_name) {
    ground.height = std::min(ground.height, bounds.low.z);
    ground.distance = std::max(ground.distance, usual_distance * max_component(bounds.high - bounds.low));
  }
  ground.fades_at_border = read_flag(camera["orbit"]["tight"], false);
  read_object(value, keys_of(ground));
  return ground;
}

}  // namespace

std::set<Path> input_paths(const Findings& findings) {
  std::set<Path> paths = findings.files;
  for (const auto& [file, model] : findings.models) {
    paths.insert(model->image_paths.begin(), model->image_paths.end());
    for (const auto& missed : model->missed) paths.insert(missed.first);
  }
  return paths;
}

void protect_scene(Guard& guard, const Findings& findings) {
  for (const Path& path : input_paths(findings)) guard.protect(path);
}

LoadedScene read_scene(const SceneDocument& document, const Moment& moment, AssetCache& assets, bool allow_missing) {
  LoadedScene loaded;
  loaded.scene = read_scene(document, moment, assets, allow_missing, loaded.findings);
  return loaded;
}

Scene read_scene(const SceneDocument& document, const Moment& moment, AssetCache& assets, bool allow_missing,
                 Findings& findings, ReadValues* records) {
  if (!document.file.empty()) findings.files.insert(document.file);
  Scope scope{document.root, moment, records};
  const Value value{document.root, &scope};
  Scene scene;
  const Convention convention = read_convention(value["convention"]);
  scene.image = read_image_settings(value["image"], convention.image);
  scene.shading = read_shading_settings(value["shading"], convention.shading);
  read_keys(value, keys_of(scene), scene.image.encoding);
  scene.fog = read_fog(value["fog"], convention, scene.image.encoding);

  Reading reading{assets, findings, scene.image.encoding, allow_missing,
                  convention.byte_colors.value_or(scene.image.encoding)};
  reading.up = read_up(value);
  const bool is_fixed_function = convention.shading.modulate;
  if (value["shading"]["specular_model"] || is_fixed_function) reading.specular_model = scene.shading.specular_model;
  scene.image.skybox = read_skybox(value["image"]["background_map"], reading);
  scene.image.backdrop = read_backdrop(value["image"]["backdrop"], scene.image, reading);
  if (has_background_image(scene.image) && !scene.image.transparent) scene.image.background = Color{0};
  MaterialTable materials{value["materials"], reading};
  Contents contents = read_objects(value["objects"], scene.shading.frequency, materials, reading);
  scene.lights = read_lights(value["lights"], convention.light, scene, contents.models, reading);
  std::optional<Contents> first;
  const auto at_time_zero = [&]() -> const Contents& {
    if (moment.seconds != 0 && !first) first = read_contents_at_time_zero(document.root, reading);
    return first ? *first : contents;
  };
  // Frames share one ground, but a model that is shown in one pose stands on it.
  const bool is_one_pose = is_built_in(document) && moment.given != MomentGiven::as_frame;
  if (value["ground"])
    scene.ground =
        read_ground(value["ground"], value["camera"], reading.up, (is_one_pose ? contents : at_time_zero()).objects);
  scene.camera = read_camera(value["camera"], convention, scene.image, contents, at_time_zero, scene.ground);
  for (const PlacedModel& model : contents.models) findings.placements.emplace(model.object_name, model.placement);
  scene.materials = materials.finish();
  scene.objects = std::move(contents.objects);
  refuse_endless_branching(scene, value["shading"]["max_depth"]);
  scope.refuse_unused_overrides();
  return scene;
}

}  // namespace lambent
