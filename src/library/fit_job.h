#pragma once

#include "fit/pixel_grid.h"
#include "io/open_scene.h"

namespace lambent {

/// Pictures with their cameras, in the layout of NeRF's transforms.json.
struct Views {
  Node layout;
  std::vector<std::optional<ImageInput>> images;  ///< by frame, in place of its `file_path`; may be empty
  std::vector<std::optional<ImageInput>> masks;   ///< the same for its `mask_path`
};

/// A transforms.json, or what a program hands over.
using ViewsInput = std::variant<Path, Views>;

struct FitTargets {
  std::vector<FitTarget> pictures;
  std::map<int, std::vector<Override>> sets;  ///< by `view`, what a picture changes in the scene
};

/// A frame's `view` is read if the scene `takes_view`. The guard protects the files that it reads. Throws InputError.
FitTargets load_views(const ViewsInput& input, bool takes_view, Guard& guard, const Monitor& monitor);

/// The scene with Phong materials, and pictures of it from all round with its GGX ones. Throws InputError if it has
/// none.
std::pair<OpenScene, std::vector<FitTarget>> plan_imitation(const OpenScene& scene, const Monitor& monitor);

/// Without culling, filters and occlusion, which no MTL file holds, and with its converted colours in 8 bits.
Material for_a_phong_engine(Material material);

struct FitOptions {
  std::vector<std::string> materials;
  std::vector<std::string> free;
  std::optional<ImageInput> mask;
  std::optional<std::string> output;
  std::optional<ViewsInput> views;  ///< in place of the target
  std::optional<std::string> report;
  bool save = false;
  bool force = false;
};

inline Options options_of(FitOptions& options) {
  return {{"views", options.views, "FILE", "Several images with their cameras: a NeRF transforms.json"},
          {"free", options.free, "PATH,...",
           "Paths such as camera or lights.key.position, or keys of a material; by default ambient, diffuse, specular "
           "and shininess, or metallic and roughness"},
          {"material", options.materials, "NAME", "The materials whose keys are free; by default all"},
          mask_option(options.mask),
          {"save", options.save, "", "Write the values into the files that they came from"},
          {"output", options.output, "FILE", "A .json material file, with {material} for several, or an .mtl"},
          {"force", options.force, "", "Overwrite the scene's files even if the fit is poor"},
          {"report", options.report, "FILE", "An .html page with the pictures, or a .json file"}};
}

struct FitResult {
  Json json;
  std::string text;
};

/// Finds the values with which the scene looks like the target, and leaves the scene as it is. `found` is given the
/// result before any file is written, so that a failure to write does not lose it. Returns false, after a
/// warning, if it has kept back anything that it was asked to save.
bool fit_scene(const OpenScene& scene, const std::optional<ImageInput>& target, const FitOptions& options,
               const Monitor& monitor, const std::function<void(const FitResult&)>& found);

}  // namespace lambent
