#pragma once

#include <map>

#include "io/files.h"
#include "scene/material.h"

// Changes to the text of an MTL file that leave its other bytes as they are.
namespace lambent {

/// The text of an MTL file, cut before each newmtl so that one material is edited without a pass over the others.
class MtlPieces {
 public:
  MtlPieces(const std::string& text, const Path& file);

  [[nodiscard]] bool contains(const std::string& name) const { return indices_.contains(name); }

  /// The lines of a material. One that the file lacks is added at its end.
  std::string& operator[](const std::string& name);

  [[nodiscard]] std::string text() const;

 private:
  std::vector<std::string> pieces_;
  std::map<std::string, std::size_t> indices_;
  std::string line_break_;
};

/// `text`, the material's piece of `file`, with one key written as nearly as MTL allows.
std::string with_mtl_value(std::string text, const Path& file, const Material& material, std::string_view key);

/// `text`, a piece of `file`, without the maps that are missing and those of a kind that the material lacks.
std::string without_stale_maps(const std::string& text, const Path& file, const Material& material);

/// `text`, the content of `file`, with its maps named as from another folder.
std::string rebased_mtl(const std::string& text, const Path& file, const Path& model_folder, const Path& new_folder);

}  // namespace lambent
