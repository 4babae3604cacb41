#include "library/fit_job.h"
#include "scene/orbit.h"

namespace lambent {

std::pair<OpenScene, std::vector<FitTarget>> plan_imitation(const OpenScene& scene, const Monitor& monitor) {
  // Pixels on edges do not count, so one sample is enough.
  SceneOptions options{.size = scene.options.size.value_or("256x256"), .samples = 1};
  if (find_member(scene.document.root, "ground") != nullptr) options.sets.emplace_back("ground=null");
  const auto is_studios = [&](const char* path) {
    const Node* node = find_node(scene.document.root, split_path(path));
    return is_built_in(scene.document) && node != nullptr && !node->spot.source->is_override;
  };
  // A Phong engine has lamps, and neither an environment nor a tone map.
  if (is_studios("image.tone_map")) options.sets.emplace_back("image.tone_map=none");
  if (is_studios("ambient")) options.sets.emplace_back("ambient=0.1");
  if (is_studios("lights")) {
    options.sets.emplace_back(R"(lights=[
      {"type": "directional", "to_light": [-0.3, 1, 0.9], "intensity": 0.6, "shadows": false},
      {"type": "directional", "to_light": [1, 0.1, 0.35], "intensity": 0.3, "shadows": false},
      {"type": "directional", "to_light": [-0.6, 0.2, -1], "intensity": 0.4, "shadows": false}])");
  }
  const OpenScene plain = with_options(scene, options);
  const bool names_phong = find_node(plain.document.root, split_path("shading.specular_model")) != nullptr &&
                           !is_ggx(load_scene(plain).scene.shading.specular_model);
  const auto with_model = [&](const std::string& model) {
    return with_options(plain, {.sets = {Override{"shading.specular_model=" + model}}});
  };
  Scene original = load_scene(names_phong ? with_model("null") : plain).scene;
  OpenScene phong = names_phong ? plain : with_model("blinn");
  if (!has_ggx(original) || load_scene(phong).scene.materials == original.materials)
    throw InputError{"give either a target or --views", "without them, fit finds Phong values for a glTF model"};

  std::vector<FitTarget> targets;
  for (unsigned view = 0; view < 8; ++view) {
    const Orbit orbit{
        .azimuth = 30 + 45.0 * view, .elevation = std::array{20.0, 55.0, 5.0, -30.0}.at(view % 4), .tight = true};
    original.camera = frame_objects({.lens = Perspective{30}}, orbit, original.objects, {}, aspect_of(original.image));
    Image image = render(build_stage(original, scene, monitor), {{ChannelType::uint8}}).image;
    targets.push_back({std::make_shared<const Image>(std::move(image)), {}, original.camera});
  }
  return {std::move(phong), std::move(targets)};
}

Material for_a_phong_engine(Material material) {
  material.back_faces.reset();
  material.maps[of_occlusion] = {};
  for (Texture& map : material.maps) {
    map.sampler.filter = Filter::bilinear;
    map.sampler.min_filter = map.sampler.mag_filter = std::nullopt;
    if (!map.from_pixels || map.image->format.type != ChannelType::uint16 || &map == &material.maps[ns]) continue;
    map.image = std::make_shared<const Image>(
        painted_image(map.image->width, map.image->height, {}, std::bind_front(stored_values, std::cref(*map.image))));
  }
  return material;
}

}  // namespace lambent
