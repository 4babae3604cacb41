#pragma once

#include "core/monitor.h"
#include "io/scene/scene_options.h"
#include "io/scene/scene_values.h"
#include "render/stage.h"

namespace lambent {

inline Option threads_option(Setting threads) {
  return {"threads", std::move(threads), "N", "Threads to use; by default one a core", {0, limits::threads}};
}

/// Whether any option is given that only a scene can heed.
bool changes_scene(const SceneOptions& options);

/// What has been loaded and built for a scene. For one job at a time.
struct SceneCaches {
  AssetCache assets;
  BvhCache bvhs;
  std::mutex turn;  ///< held by the calls of library/live_scene.h
};

/// What every job starts from: a scene's document with the options applied. Copies share the caches.
struct OpenScene {
  SceneDocument document;
  SceneOptions options;
  std::shared_ptr<SceneCaches> caches = std::make_shared<SceneCaches>();
  double seconds_to_open = 0;
};

/// Opens a scene, model or material file. Throws InputError, as all below do.
OpenScene open_with(const Path& file, const SceneOptions& options);

/// Reads the scene's files again as they are now, and loads again those assets that have changed.
OpenScene reopened(const OpenScene& scene);

/// The scene with further options laid over those that it has. `reopened` does not repeat their overrides.
OpenScene with_options(OpenScene scene, const SceneOptions& options);

/// As --set would make them. Messages call them `origin`.
OpenScene with_changes(const OpenScene& scene, const Changes& changes, const std::string& origin = "--set");

/// The scene at the size of an image that it is to be held against, unless its options ask for another.
OpenScene at_size_of(const Image& image, const OpenScene& scene);

inline Moment moment_of(const OpenScene& scene) { return moment_of(scene.options, scene.document.animation); }

/// The scene's values at its moment. Its warnings go to the monitor.
LoadedScene load_scene(const OpenScene& scene, const Monitor& monitor = {});

inline Stage build_stage(const Scene& scene, const OpenScene& open, const Monitor& monitor) {
  return build_stage(scene, open.caches->bvhs, monitor.stop);
}

/// An image in a file, or one that a program holds.
using ImageInput = std::variant<Path, std::shared_ptr<const Image>>;

inline Option mask_option(std::optional<ImageInput>& mask) {
  return {"mask", mask, "IMAGE", "Only the pixels that are white in this image count"};
}

/// The guard protects its file, if it has one.
std::shared_ptr<const Image> load_image(const ImageInput& input, Guard& guard);

/// How a report calls it.
std::string name_of(const ImageInput& image);

/// An image that a program hands over. As in an EXR, floats are linear and multiplied by their alpha.
ImageInput image_input(const Array& pixels);

}  // namespace lambent
