#pragma once

#include "cli/commands.h"
#include "io/scene/scene.h"

namespace lambent {

/// Opens the scene with the overrides that the options stand for.
SceneDocument open_with_options(const Path& file, const SceneOptions& options);

/// The moment that --time or --frame names, or else frame 0.
Moment chosen_moment(const Animation& animation, const SceneOptions& options);

}  // namespace lambent
