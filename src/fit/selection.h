#pragma once

#include "fit/coordinates.h"
#include "io/scene/scene_values.h"

// From the words of --material and --free to the values that are fitted.
namespace lambent {

/// The default material has no path, since no file holds it. This stands for one, so that it can be fitted too.
inline constexpr std::string_view default_material_path = "<default>";

inline bool is_of_default_material(std::string_view path) { return path.starts_with(default_material_path); }

/// `list_values`, with those of the default material.
std::vector<SceneValue> list_fittable_values(const SceneDocument& document, const Moment& moment, Scene scene);

/// A value of a document that is to be fitted.
struct ChosenValue {
  SceneValue value;
  std::array<bool, 3> components{true, true, true};  ///< those that are
};

using Selection = std::vector<ChosenValue>;

/// `values` are those of `scene`, whose document has this root. Throws InputError, as the next does.
Selection select_values(const Node& root, const Scene& scene, std::span<const SceneValue> values,
                        std::span<const std::string> materials, std::span<const std::string> free);

/// Adds the values at a path and below it, each once. A path to a camera, light, material or transform leaves out what
/// it does not use, such as a light's `range`. The ambient light's path may be written scene.ambient.
void select_path(const Node& root, std::span<const SceneValue> values, const std::string& path, Selection& chosen);

/// The materials that have one of the values.
std::vector<std::size_t> materials_among(const Selection& chosen);

/// Gives the scene with some values changed, as --set would.
using ReadScene = std::function<Scene(const Changes&)>;

/// The changes, and that of the variable `view` if a target has one.
inline Changes in_view(Changes changes, std::optional<int> view) {
  if (view) changes["variables.view"] = *view;
  return changes;
}

/// Frees values that are numbers. The scene is what --set gives for them, so a value that follows one keeps following,
/// as an `ambient` that is left out follows its `diffuse`.
ParametricScene free_in_document(const Node& root, const Selection& chosen, const ReadScene& read);

/// As --set takes it.
inline Json json_of(const Vec3& value, ParameterKind kind) {
  return kind == ParameterKind::number ? Json(value.x) : json_of(value);
}

}  // namespace lambent
