#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "io/material_draft.h"
#include "scene/camera.h"
#include "scene/light.h"
#include "scene/mesh.h"

namespace lambent {

/// A mesh of a model, and where its copies stand.
struct ModelPart {
  std::shared_ptr<const Mesh> mesh;
  std::vector<Mat4> placements{Mat4{1}};  ///< from the space in which the mesh was written
  std::vector<std::size_t> materials;     ///< for each material slot, an index into the model's
  bool is_deformed = false;               ///< by a skin or morph targets, so that each pose has a mesh of its own
  std::map<std::size_t, std::size_t> variant_materials;  ///< by variant, where that replaces its one material
};

struct ModelMaterial {
  MaterialDraft draft;                  ///< without a name for faces that have no material
  std::optional<Diagnostic> undefined;  ///< set if faces name it and nothing defines it
};

struct ModelCamera {
  std::string name;
  LookAtCamera camera;
};

struct ModelAnimation {
  std::string name;
  double seconds;  ///< the time of its last key
};

struct Rig;

/// Paths at which a file was looked for and did not lie, or lay only in another letter case. One that turns up there
/// changes the model. The stamps are for `has_changed`.
using MissedPaths = std::map<Path, Stamp>;

/// What a model file holds, with the files beside it.
struct Model {
  std::vector<ModelPart> parts;
  std::vector<ModelMaterial> materials;
  std::vector<ModelCamera> cameras;
  std::vector<Light> lights;
  bool has_byte_colors = false;       ///< its vertex colours were written as integers, in no stated encoding
  bool has_linear_colors = false;     ///< its format says so of its vertex colours
  std::vector<std::string> variants;  ///< the names of its alternative sets of materials
  std::vector<ModelAnimation> animations;
  std::shared_ptr<const Rig> rig;  ///< what the animations move
  std::vector<Path> files;         ///< those read besides the model itself, textures aside
  MissedPaths missed;
  std::set<Path> image_paths;       ///< where any image that it names lies or is looked for, drawn or not
  std::vector<Diagnostic> missing;  ///< material libraries that were not found
  std::set<std::string> not_drawn;  ///< kinds of content that Lambent leaves out, such as "lines"
  std::vector<Diagnostic> warnings;
  std::vector<Diagnostic> notes;  ///< values that were converted or not taken as written
};

inline constexpr std::string_view damaged_normals = "normals that are missing, not finite or of zero length";

/// Readers leave NaN where a vertex's value is damaged. This drops each triangle with such a position, and each part
/// that then has nothing to draw, and gives the other values a neutral one. Returns the kinds of damage, in words.
std::set<std::string_view> mend_damage(Model& model);

/// For readers: a normal at unit length, or NaN if it has no direction.
inline Vec3f unit_normal(const Vec3& written) { return glm::normalize(written / max_component(glm::abs(written))); }

/// For readers: throws InputError for a fault that has no line.
[[noreturn]] void fail_in(const Path& file, std::string message);

/// For readers of one mesh: makes it the model's part. Its slots are the model's materials, or else one without a name.
void add_only_part(Mesh mesh, Model& model);

/// For readers: these fail past the limits.
void check_triangle_count(std::size_t count, const Path& file);
void check_placement_count(std::size_t count, const Path& file);

/// For readers: fails unless its colours and its shininess are from 0 up to the limit.
void check_material_values(const MaterialDraft& draft, const Path& file);

/// Drops the values of a Phong material that exporters write by habit rather than by intent, with a note on each.
void correct_habits(MaterialDraft& draft, const Path& file, std::vector<Diagnostic>& notes);

/// In Collada, FBX and 3DS a texture takes the place of its colour.
void let_maps_replace_colors(MaterialDraft& draft);

/// The last step for a material of those formats, whose opacity and shininess are still as written. It also checks it.
void settle_imported_material(MaterialDraft& draft, const Path& file, Model& model);

/// Scales vertex colours that were written as whole numbers up to 255, with nothing to say so, to [0, 1].
/// Returns whether they were.
bool scale_byte_colors(std::span<Vec3f> colors);

/// In lower case, with their dots.
std::vector<std::string_view> model_extensions();

bool is_model_file(const Path& file);

/// Picks the reader by the extension. Throws InputError, also for a model that has nothing to draw.
Model read_model(const Path& file);

/// Those of `read_model`. It reads little of a file that has none.
std::vector<ModelAnimation> read_animations(const Path& file);

}  // namespace lambent
