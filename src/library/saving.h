#pragma once

#include "library/material_files.h"

namespace lambent {

/// New values by their paths, each a path of `list_values`.
using Changes = std::map<std::string, Json>;

struct SaveRequest {
  Changes changes;                           ///< each goes into the file that it came from
  std::vector<MaterialFile> material_files;  ///< that `check_material_files` has passed
};

struct SaveResult {
  std::vector<Path> written;
  Texts conflicts;  ///< if any file has changed since it was read, nothing is written: here is what they would hold
  Losses lost;
};

/// The one way in which values get into files. It changes no byte but theirs, and leaves out each that would not read
/// back as it is meant. It writes all files or none, and then throws. `guard` is the job's.
SaveResult save_values(const SceneFiles& files, const SaveRequest& request, Guard guard = {});

/// For a caller that cannot ask its user: a warning for each lost value. Throws InputError for a conflict.
void warn_of_losses(const SaveResult& result, const Monitor& monitor);

/// A name that no file has, beside the model or material that the built-in scene stands around.
Path free_scene_name(const SceneDocument& built_in);

/// Writes the built-in scene under that name, with all that its options have changed. Returns the name.
Path write_built_in_scene(const OpenScene& built_in);

/// The scene with the changes laid over it.
OpenScene with_changes(const OpenScene& scene, const Changes& changes, const std::string& origin = "--set");

}  // namespace lambent
