#pragma once

#include "io/document/json_out.h"
#include "io/scene/scene_options.h"

namespace lambent {

enum class Owner : std::uint8_t { material, light, scene, camera, transform };

inline constexpr std::array<std::string_view, 5> owner_words{"material", "light", "scene", "camera", "transform"};

/// One value of one scene that can be tuned, fitted and saved.
struct SceneValue {
  Owner owner;
  std::size_t index;             ///< of the material or the light
  std::string label;             ///< of the material or the light
  std::string path;              ///< as --set takes it
  std::string key;               ///< the last step of the path
  Json value;                    ///< a number, three numbers or a word; a direction is as long as it was written
  std::optional<Key> parameter;  ///< its row of the table, bound to no field; empty for a word
  bool is_written;               ///< the document has the key itself
  bool is_of_ggx;                ///< its owner is a GGX material
};

/// The table of parameters, spelled out for `scene`, which is `document` at that moment. What comes from a model and
/// has no path is left out.
std::vector<SceneValue> list_values(const SceneDocument& document, const Moment& moment, Scene scene);

/// The value in effect at a path of --set, at the options' moment: expressions are worked out, and defaults and a
/// material's files are filled in. An array that a program handed over comes back as it is. Throws InputError.
std::variant<Json, SharedArray> look_up_value(const SceneDocument& document, const SceneOptions& options,
                                              AssetCache& assets, const std::string& path);

/// New values by their paths, each a path of `list_values`.
using Changes = std::map<std::string, Json>;

/// For each material, what a list calls it: its name, or as much of its path as tells it from others of that name.
std::vector<std::string> distinct_labels(std::span<const Material> materials);

}  // namespace lambent
