#pragma once

#include "fit/pixel_grid.h"
#include "library/open_scene.h"

namespace lambent {

/// Pictures with their cameras, in the layout of NeRF's transforms.json.
struct Views {
  Node layout;
  std::vector<std::optional<ImageInput>> images;  ///< by frame, in place of its `file_path`; may be empty
  std::vector<std::optional<ImageInput>> masks;   ///< the same for its `mask_path`
};

/// A transforms.json, or what a program hands over.
using ViewsInput = std::variant<Path, Views>;

/// The guard protects the files that it reads. Throws InputError.
std::vector<FitTarget> load_views(const ViewsInput& input, Guard& guard, const Monitor& monitor);

}  // namespace lambent
