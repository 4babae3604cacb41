#pragma once

#include "fit/coordinates.h"
#include "io/scene/scene_values.h"

// From the words of --material and --free to the values that are fitted.
namespace lambent {

/// The default material has no path, since no file holds it. This stands for one, so that it can be fitted too.
inline constexpr std::string_view default_material_path = "<default>";

inline bool is_of_default_material(std::string_view path) { return path.starts_with(default_material_path); }

/// `list_values`, with those of the default material, the gamma, diffuse maps, and a camera that matrices give.
std::vector<SceneValue> list_fittable_values(const SceneDocument& document, const Moment& moment, Scene scene);

/// A value of a document that is to be fitted.
struct ChosenValue {
  SceneValue value;
  std::array<bool, 3> components{true, true, true};  ///< those that are
  std::optional<int> view;                           ///< the target that has it for itself
  bool keeps_hue = false;
};

inline bool is_map(const ChosenValue& one) { return one.value.key == "diffuse_map"; }

using Selection = std::vector<ChosenValue>;

/// `values` are those of `scene`, whose document has this root. Throws InputError, as the next does.
Selection select_values(const Node& root, const Scene& scene, std::span<const SceneValue> values,
                        std::span<const std::string> materials, std::span<const std::string> free);

/// Adds the values at a path and below it, each once. A path to a camera, light, material or transform leaves out what
/// it does not use, such as a light's `range`. The ambient light's path may be written scene.ambient.
void select_path(const Node& root, std::span<const SceneValue> values, const std::string& path, Selection& chosen);

/// Whether a change at one path sets the value at another, or a part of it.
bool paths_overlap(const Node& root, const std::string& a, const std::string& b);

/// The materials that have one of the values.
std::vector<std::size_t> materials_among(const Selection& chosen);

/// Gives the scene of a target's `view` with some values changed, as --set would.
using ReadScene = std::function<Scene(const Changes&, std::optional<int> view)>;

/// Frees values that are numbers. The scene is what --set gives for them, so a value that follows one keeps following,
/// as an `ambient` that is left out follows its `diffuse`.
ParametricScene free_in_document(const Node& root, const Selection& chosen, const ReadScene& read);

/// As --set takes it.
inline Json json_of(const Vec3& value, ParameterKind kind) {
  return kind == ParameterKind::number ? Json(value.x) : json_of(value);
}

}  // namespace lambent
