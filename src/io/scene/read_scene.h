#pragma once

#include "io/document/scope.h"
#include "io/guard.h"
#include "io/scene/document.h"
#include "io/scene/reading.h"
#include "scene/scene.h"

namespace lambent {

struct LoadedScene {
  Scene scene;
  Findings findings;
};

/// The files that the scene names, and all paths at which its models look for one.
std::set<Path> input_paths(const Findings& findings);

/// Keeps the guard's job from writing at any of those.
void protect_scene(Guard& guard, const Findings& findings);

inline Moment moment_of_frame(const Animation& animation, int frame) {
  return {frame / animation.fps, 1.0 * frame, MomentGiven::as_frame};
}
inline Moment moment_at(const Animation& animation, double seconds) {
  return {seconds, seconds * animation.fps, MomentGiven::as_time};
}

/// The scene's values at one moment, with all that it names loaded. Throws InputError; if `allow_missing`, a missing
/// texture or material library is only a warning.
LoadedScene read_scene(const SceneDocument& document, const Moment& moment, AssetCache& assets,
                       bool allow_missing = false);

/// As above. If it throws, `findings` holds what was found until then. Each value that it reads is added to `records`.
Scene read_scene(const SceneDocument& document, const Moment& moment, AssetCache& assets, bool allow_missing,
                 Findings& findings, ReadValues* records = nullptr);

}  // namespace lambent
