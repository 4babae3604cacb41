#pragma once

#include "io/open_scene.h"

// For a scene that a program keeps and changes. Its files are read once, and only what a change touches is built again.
// Any thread may call these; calls on one scene take turns. Each throws InputError for a scene that does not load.
namespace lambent {

/// Opens and loads a scene, or the file that `source` names if it is text. The current folder may change afterwards.
OpenScene open_live(Node source, const SceneOptions& options, const Monitor& monitor);

/// Applies all of them or, if it throws, none.
void change_live(OpenScene& scene, std::vector<Override> sets, const Monitor& monitor);

/// Runs a job on the scene with these options, which do not last.
void use_live(const OpenScene& scene, const SceneOptions& options, const std::function<void(const OpenScene&)>& job);

/// The place of values that a program hands over. The files that they name are relative to the current folder.
Spot program_spot(std::string name);

/// Whether the reader of that key takes an array as it is: a mesh's arrays and a map's pixels.
bool keeps_array(std::string_view key);

/// The value for an array under `key`: the array itself, or else lists.
Node array_node(Array array, std::string_view key, const Spot& spot);

}  // namespace lambent
