#include "io/scene/scene.h"

#include <fmt/core.h>

#include "io/document/numbers.h"
#include "io/scene/camera.h"
#include "io/scene/lights.h"
#include "io/scene/materials.h"

namespace lambent {
namespace {

ImageSettings read_image_settings(const Value& value) {
  value.expect_keys({"width", "height", "samples", "background", "transparent", "encoding"});
  ImageSettings image;
  image.width = read_integer(value["width"], 1, limits::image_side, image.width);
  image.height = read_integer(value["height"], 1, limits::image_side, image.height);
  if (static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.height) > limits::image_pixels) {
    value["height"].fail(
        fmt::format("{} x {} is past the limit of {} pixels", image.width, image.height, limits::image_pixels));
  }
  image.samples = read_integer(value["samples"], 1, limits::samples, image.samples);
  image.encoding = read_word<Encoding>(value["encoding"], {"linear", "srgb"}, image.encoding);
  image.background = read_color(value["background"], image.encoding, image.background);
  image.transparent = read_flag(value["transparent"], image.transparent);
  return image;
}

/// All but `frequency`, which goes into the objects.
ShadingSettings read_shading_settings(const Value& value) {
  value.expect_keys(
      {"specular_model", "frequency", "shadows", "smooth_terminator", "facing", "viewer", "back_faces", "clamp"});
  ShadingSettings shading;
  if (value["specular_model"]) shading.specular_model = read_specular_model(value["specular_model"]);
  shading.shadows = read_flag(value["shadows"], shading.shadows);
  shading.smooth_terminator = read_flag(value["smooth_terminator"], shading.smooth_terminator);
  shading.facing = read_flag(value["facing"], shading.facing);
  shading.viewer = read_word<Viewer>(value["viewer"], {"local", "infinite"}, shading.viewer);
  shading.back_faces = read_word<BackFaces>(value["back_faces"], {"flip", "keep", "cull"}, shading.back_faces);
  if (value["clamp"]) shading.clamp = read_flag(value["clamp"], true);
  return shading;
}

/// For their places alone; `reading` is that of another moment.
Contents read_contents_at_time_zero(const Node& root, const Reading& reading) {
  Scope scope{root, {}};
  const Value value{root, &scope};
  Findings unheeded;
  Reading quiet{reading.assets, unheeded, reading.encoding, true};
  MaterialTable materials{value["materials"], quiet};
  return read_objects(value["objects"], Frequency::pixel, materials, quiet);
}

}  // namespace

LoadedScene read_scene(const SceneDocument& document, const Moment& moment, AssetCache& assets, bool allow_missing) {
  Scope scope{document.root, moment};
  const Value value{document.root, &scope};
  LoadedScene loaded{.findings = {.files = {document.file}}};
  Scene& scene = loaded.scene;
  scene.image = read_image_settings(value["image"]);
  scene.shading = read_shading_settings(value["shading"]);
  scene.ambient = read_color(value["ambient"], scene.image.encoding, scene.ambient);

  Reading reading{assets, loaded.findings, scene.image.encoding, allow_missing};
  MaterialTable materials{value["materials"], reading};
  Contents contents = read_objects(value["objects"], read_frequency(value["shading"]["frequency"], Frequency::pixel),
                                   materials, reading);
  scene.lights = read_lights(value["lights"], scene.image.encoding, contents.models);
  Contents at_time_zero;
  scene.camera = read_camera(value["camera"], aspect_of(scene.image), contents, [&]() -> const Contents& {
    return moment.seconds == 0 ? contents : at_time_zero = read_contents_at_time_zero(document.root, reading);
  });
  scene.materials = materials.finish();
  scene.objects = std::move(contents.objects);
  scope.refuse_unused_overrides();
  return loaded;
}

}  // namespace lambent
