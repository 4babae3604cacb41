#pragma once

#include "tuner/controls.h"

namespace lambent {

/// The bytes of scene, material and MTL files, by `file_key`.
using Texts = std::map<Path, std::string>;

/// What is open in the tuner, before any change.
struct OpenScene {
  SceneDocument document;
  LoadedScene loaded;
  std::vector<Control> controls;
  Texts texts;
};

struct Edits {
  Texts texts;                                 ///< of the files that change
  std::map<std::string, std::string> refused;  ///< by path, why a change cannot be written
};

/// Puts each change into the text of the file that its value came from, and leaves all other bytes. A value that
/// several of the scene's materials take from one file is written for the changed one alone.
Edits write_changes(const OpenScene& open, const Changes& changes);

}  // namespace lambent
