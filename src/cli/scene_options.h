#pragma once

#include "cli/commands.h"
#include "io/scene/scene.h"

namespace lambent {

/// Opens the scene with the overrides that the options stand for.
SceneDocument open_with_options(const Path& file, const SceneOptions& options);

/// The moment that --time or --frame names, or else frame 0.
Moment chosen_moment(const Animation& animation, const SceneOptions& options);

/// Opens the scene, and reads it at the chosen moment.
LoadedScene read_with_options(const Path& file, const SceneOptions& options, AssetCache& assets);

/// Whether any option is given that only a scene can heed.
bool changes_scene(const SceneOptions& options);

}  // namespace lambent
