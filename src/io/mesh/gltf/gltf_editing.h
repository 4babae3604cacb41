#pragma once

#include "io/document/editing.h"

namespace lambent {

/// Collects changes to the materials of a .gltf or .glb file, which leave all else in it as it is.
class GltfEditor {
 public:
  /// `bytes` must outlive it. Throws InputError.
  GltfEditor(const Path& file, std::string_view bytes);

  /// Whether the material with that index has a place for the value that a scene calls `key`. It gains no extension.
  [[nodiscard]] bool holds(const std::string& index, std::string_view key) const;

  /// Throws InputError for a value that glTF does not allow.
  void set(const std::string& index, std::string_view key, Json value);

  [[nodiscard]] std::string bytes() const;

 private:
  std::string_view bytes_;
  std::string_view json_;  ///< within those
  JsonEditor editor_;
};

}  // namespace lambent
