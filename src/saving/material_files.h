#pragma once

#include "saving/value_editor.h"

namespace lambent {

/// A material that is to be written to a .json or .mtl file of the user's choice.
struct MaterialFile {
  Path file;
  std::size_t index;  ///< of the material in the scene
  Material material;  ///< with its new values
};

/// By path, why a value is not saved.
using Losses = std::map<std::string, std::string>;

/// What a save is about to write.
struct SavePlan {
  Texts texts;
  std::map<Path, std::string> maps;  ///< the bytes of those that had no file
  Losses lost;
};

/// Refuses files of another kind, two materials that would get in each other's way, and a file that the job or the
/// scene uses for anything but that material. `guard` is the job's. Throws InputError.
void check_material_files(const SceneFiles& files, std::span<const MaterialFile> wanted, Guard guard);

/// Adds the materials to the plan. A file that the scene takes one from gets only the changed values. Any other gets
/// all of it, with its maps named from there. `guard` protects the scene.
void plan_material_files(const SceneFiles& files, std::span<const MaterialFile> wanted, const Guard& guard,
                         SavePlan& plan);

/// Whether two values are the same to the six digits that a file may have kept.
bool is_same_value(const Json& a, const Json& b);

}  // namespace lambent
