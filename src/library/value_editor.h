#pragma once

#include "io/scene/scene_values.h"
#include "library/open_scene.h"

namespace lambent {

/// The bytes of scene, material and MTL files, by `file_key`.
using Texts = std::map<Path, std::string>;

/// A scene, and the files that hold its values as they were when it was read.
struct SceneFiles {
  OpenScene scene;
  LoadedScene loaded;
  Texts texts;
};

SceneFiles read_scene_files(const OpenScene& scene);

/// The file of the scene's that this name stands for, if any.
std::optional<Path> input_of(const SceneFiles& files, const Path& file);

/// A place that may hold values: an object in a JSON file, or a material of an MTL file.
struct Holder {
  Path file;  ///< empty for a scene that is in no file
  std::vector<std::string> steps;

  bool operator==(const Holder&) const = default;
};

/// Puts values into the texts of the files that they came from, and leaves all other bytes.
class ValueEditor {
 public:
  /// `texts` starts as a copy of those of `files`. Both must outlive it.
  ValueEditor(const SceneFiles& files, Texts& texts) : files_{files}, texts_{texts} {}

  /// A value that several materials take from one file is written for this one alone. Throws InputError with the
  /// reason if it cannot be written.
  void write(const SceneValue& old, const Json& value);

  /// The places that a material takes values from, the topmost first.
  const std::vector<Holder>& holders_of(const Material& material);

  /// The topmost of them that has the key, or null.
  const Holder* holder_of(const Material& material, const std::string& key);

 private:
  [[nodiscard]] Path scene_file() const;
  [[nodiscard]] Node root_of(const Path& file) const;
  void refuse_if_overridden(const std::vector<std::string>& steps, Owner owner) const;
  void add_chain(const Holder& holder, std::vector<Holder>& chain) const;
  [[nodiscard]] std::vector<Holder> holders_for_all() const;
  [[nodiscard]] bool is_named_from_library(const Material& material) const;
  Holder choose_holder(const Material& material, const std::string& key);
  void make_object(const Holder& holder);

  const SceneFiles& files_;
  Texts& texts_;
  std::map<const Material*, std::vector<Holder>> chains_;
};

/// `text` with a new value for a key of the object at `steps`. Three equal numbers are written as one if `may_be_grey`,
/// unless the file has a list there. `before` gives the components that are expressions, which stay if they are
/// unchanged.
std::string with_json_value(const std::string& text, std::span<const std::string> steps, const std::string& key,
                            const Json& value, const Json& before, bool may_be_grey);

}  // namespace lambent
