#pragma once

#include "io/scene/read_scene.h"

// The scene that a data set puts each model into: the user's template, or else the built-in one.
namespace lambent {

inline Override dataset_override(std::string assignment) { return {std::move(assignment), "dataset"}; }

inline const Node* node_at(const SceneDocument& document, const std::string& path) {
  return find_node(document.root, split_path(path));
}

SceneDocument built_in_stage();

/// The defaults of a data set, for all that the template leaves open.
std::vector<Override> default_overrides(const SceneDocument& scene, bool is_template, std::span<const Override> given);

/// The scene without its model. Throws InputError.
LoadedScene read_surroundings(const SceneDocument& scene, const Moment& moment);

/// The text of a file in `folder` that reads as the document does. It is empty if an override has changed one component
/// of a value that is not written as a list, which no file can say.
std::optional<std::string> scene_text(const SceneDocument& scene, const Path& folder);

}  // namespace lambent
