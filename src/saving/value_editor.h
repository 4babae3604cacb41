#pragma once

#include "io/document/editing.h"
#include "io/mesh/gltf/gltf_editing.h"
#include "io/mesh/mtl_editing.h"
#include "io/open_scene.h"

namespace lambent {

/// The bytes of scene, material, MTL and glTF files, by `file_key`.
using Texts = std::map<Path, std::string>;

/// A scene, and the files that hold its values as they were when it was read.
struct SceneFiles : OpenScene {
  LoadedScene loaded;
  Texts texts;
};

SceneFiles read_scene_files(const OpenScene& scene);

inline std::vector<SceneValue> values_of(const OpenScene& scene) {
  return list_values(scene.document, moment_of(scene), load_scene(scene).scene);
}

inline bool is_mtl_file(const Path& file) { return extension_of(file) == ".mtl"; }

/// The values that the scene and its options would give if some of its files held `edits`. It writes no file.
std::vector<SceneValue> values_with_edits(const SceneFiles& files, const Texts& edits);

/// A place that may hold values: an object in a JSON file, or a material of an MTL or glTF file.
struct Holder {
  Path file;
  std::vector<std::string> steps;
  bool is_for_all = false;  ///< it is the entry "*", or a file under that

  bool operator<(const Holder& other) const { return std::tie(file, steps) < std::tie(other.file, other.steps); }
};

/// Puts values into the texts of the files that they came from, and leaves all other bytes.
class ValueEditor {
 public:
  /// `files` must outlive it.
  explicit ValueEditor(const SceneFiles& files);

  /// A value that several materials take from one file is written for this one alone. Throws InputError with the
  /// reason if it cannot be written.
  void write(const SceneValue& old, const Json& value);

  /// The texts that have changed.
  [[nodiscard]] Texts edits() const;

  /// The materials that take values from a place.
  [[nodiscard]] std::span<const std::size_t> users_of(const Holder& holder) const;

  /// The topmost place that gives the key to the material with that index, or null.
  [[nodiscard]] const Holder* holder_of(std::size_t material, const std::string& key) const;

 private:
  [[nodiscard]] std::vector<Holder> chain_of(std::size_t index,
                                             const std::map<std::size_t, std::vector<std::string>>& objects) const;
  [[nodiscard]] GltfEditor& model_at(const Path& file) const;
  void refuse_if_overridden(const std::vector<std::string>& steps, Owner owner) const;
  [[nodiscard]] Holder choose_holder(std::size_t index, const std::string& key) const;

  const SceneFiles& files_;
  Path scene_file_;  ///< empty for a scene that is in no file
  std::map<Path, JsonEditor> documents_;
  std::map<Path, MtlPieces> libraries_;
  mutable std::map<Path, GltfEditor> models_;  ///< those that have been looked into, since they may be large
  std::vector<std::vector<Holder>> chains_;    ///< for each material, where it takes values from, the topmost first
  std::map<Holder, std::vector<std::size_t>> users_;
};

}  // namespace lambent
