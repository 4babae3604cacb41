#include "io/open_scene.h"

#include <fmt/core.h>

#include "core/stopwatch.h"
#include "core/text.h"
#include "io/image/image_file.h"

namespace lambent {
namespace {

/// Of a word, a number or a list of numbers.
Node handed_over(const Json& value, const Spot& spot) {
  if (!value.is_array())
    return value.is_string() ? Node{value.get<std::string>(), spot} : Node{value.get<double>(), spot};
  return {list_of(value, [&](const Json& element) { return handed_over(element, spot); }), spot};
}

}  // namespace

bool changes_scene(const SceneOptions& options) {
  return options.time || options.frame || !as_sets(options).sets.empty();
}

OpenScene open_with(const Path& file, const SceneOptions& options) {
  return reopened({.document = {file}, .options = options});
}

OpenScene reopened(const OpenScene& scene) {
  scene.caches->assets.refresh();
  const Stopwatch watch;
  const std::vector<Override> sets = as_sets(scene.options).sets;
  return {open_scene(scene.document.file, sets), scene.options, scene.caches, watch.seconds()};
}

OpenScene with_options(OpenScene scene, const SceneOptions& options) {
  scene.document = with_overrides(std::move(scene.document), as_sets(options).sets);
  if (options.size) scene.options.size = options.size;
  if (options.time || options.frame)
    std::tie(scene.options.time, scene.options.frame) = std::tie(options.time, options.frame);
  scene.options.allow_missing = scene.options.allow_missing || options.allow_missing;
  return scene;
}

OpenScene with_changes(const OpenScene& scene, const Changes& changes, const std::string& origin) {
  const Spot spot{std::make_shared<const Source>(Source{.name = origin, .is_override = true})};
  SceneOptions options;
  for (const auto& [path, value] : changes) options.sets.emplace_back(path, handed_over(value, spot));
  return with_options(scene, options);
}

OpenScene at_size_of(const Image& image, const OpenScene& scene) {
  const std::string size = fmt::format("{}x{}", image.width, image.height);
  if (lower_case(scene.options.size.value_or(size)) != size) {
    throw InputError{fmt::format("the sizes differ: --size is {} and the image {}", *scene.options.size, size),
                     "leave --size out: the scene is rendered at the image's size"};
  }
  return with_options(scene, {.size = size});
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
