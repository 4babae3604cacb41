#include "library/fit_job.h"
#include "scene/orbit.h"

namespace lambent {

std::pair<OpenScene, std::vector<FitTarget>> plan_imitation(const OpenScene& scene, const Monitor& monitor) {
  // Pixels on edges do not count, so one sample is enough.
  SceneOptions options{.size = scene.options.size.value_or("256x256"), .samples = 1};
  if (find_member(scene.document.root, "ground") != nullptr) options.sets.emplace_back("ground=null");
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

}  // namespace lambent
