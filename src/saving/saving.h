#pragma once

#include "saving/material_files.h"

namespace lambent {

struct SaveRequest {
  Changes changes;                           ///< each goes into the file that it came from
  std::vector<MaterialFile> material_files;  ///< that `check_material_files` has passed
};

struct SaveResult {
  std::vector<Path> written;
  std::vector<Path> conflicts;  ///< these have changed since they were read, so nothing is written
  Losses lost;
};

/// The one way in which values get into files. It changes no byte but theirs, and leaves out each that would not read
/// back as it is meant. It writes all files or none, and then throws. `guard` is the job's.
SaveResult save_values(const SceneFiles& files, const SaveRequest& request, Guard guard = {});

/// A name that no file has, beside the model or material that the built-in scene stands around.
Path free_scene_name(const SceneDocument& built_in);

/// Writes the built-in scene under that name, with all that its options have changed. Returns the name.
Path write_built_in_scene(const SceneFiles& built_in);

}  // namespace lambent
