#include "library/open_scene.h"

#include <fmt/core.h>

#include "core/text.h"
#include "io/document/json.h"
#include "io/image/image_file.h"

namespace lambent {
namespace {

std::vector<Override> scene_overrides(const SceneOptions& options) {
  std::vector<Override> overrides;
  if (options.model_camera) overrides.push_back(model_camera_override());
  if (options.model_lights) overrides.push_back(model_lights_override());
  if (options.up) overrides.push_back({"objects.model.up=" + quote_json(*options.up), "--up"});
  if (options.animation)
    overrides.push_back({"objects.model.animation=" + quote_json(*options.animation), "--animation"});
  overrides.insert(overrides.end(), options.sets.begin(), options.sets.end());
  if (options.size) std::ranges::copy(size_overrides(*options.size), std::back_inserter(overrides));
  if (options.samples) overrides.push_back({fmt::format("image.samples={}", *options.samples), "--samples"});
  return overrides;
}

}  // namespace

bool changes_scene(const SceneOptions& options) {
  return options.time || options.frame || !scene_overrides(options).empty();
}

OpenScene open_with(const Path& file, const SceneOptions& options) {
  return {open_scene(file, scene_overrides(options)), options};
}

OpenScene reopened(const OpenScene& scene) {
  scene.caches->assets.refresh();
  return {open_scene(scene.document.file, scene_overrides(scene.options)), scene.options, scene.caches};
}

OpenScene with_options(OpenScene scene, const SceneOptions& options) {
  scene.document = with_overrides(std::move(scene.document), scene_overrides(options));
  if (options.size) scene.options.size = options.size;
  if (options.time || options.frame)
    std::tie(scene.options.time, scene.options.frame) = std::tie(options.time, options.frame);
  scene.options.allow_missing = scene.options.allow_missing || options.allow_missing;
  return scene;
}

OpenScene at_size_of(const Image& image, const OpenScene& scene) {
  const std::string size = fmt::format("{}x{}", image.width, image.height);
  if (lower_case(scene.options.size.value_or(size)) != size) {
    throw InputError{fmt::format("the sizes differ: --size is {} and the image {}", *scene.options.size, size),
                     "leave --size out: the scene is rendered at the image's size"};
  }
  return with_options(scene, {.size = size});
}

Moment moment_of(const OpenScene& scene) {
  const Animation& animation = scene.document.animation;
  return scene.options.time ? moment_at(animation, *scene.options.time)
                            : moment_of_frame(animation, scene.options.frame.value_or(0));
}

LoadedScene load_scene(const OpenScene& scene, const Monitor& monitor) {
  LoadedScene loaded = read_scene(scene.document, moment_of(scene), scene.caches->assets, scene.options.allow_missing);
  warn_of(loaded.findings.warnings, monitor);
  return loaded;
}

std::shared_ptr<const Image> load_image(const ImageInput& input, Guard& guard) {
  if (const auto* file = std::get_if<Path>(&input)) {
    guard.protect(*file);
    return std::make_shared<const Image>(read_image(*file));
  }
  const auto& image = std::get<std::shared_ptr<const Image>>(input);
  require_finite(*image, name_of(input));
  return image;
}

std::string name_of(const ImageInput& image) {
  const auto* file = std::get_if<Path>(&image);
  return file != nullptr ? file->string() : "image in memory";
}

ImageInput image_input(const Array& pixels) {
  Image image = any_image_of(pixels);
  if (image.format == PixelFormat{ChannelType::float32, Alpha::straight}) image.format.alpha = Alpha::premultiplied;
  return std::make_shared<const Image>(std::move(image));
}

}  // namespace lambent
