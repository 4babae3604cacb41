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
  bool is_deformed = false;               ///< each pose has a mesh of its own, as with a skin
  bool is_lines = false;  ///< each triangle is a segment from its first corner to its second, until `thicken_lines`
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
  std::set<std::string> not_drawn;  ///< kinds of content that Lambent leaves out, such as "decals"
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

/// For readers: these fail past the limits. `things` is a word such as "triangles".
void check_count(std::size_t count, std::size_t limit, std::string_view things, const Path& file);
Mat4 checked_transform(const Mat4& transform, std::string_view node, const Path& file);

/// A file that may unpack to far more than its size.
struct PackedFile {
  Path path;
  std::size_t bytes_left = 0;  ///< of those that unpacking it may take
};

inline std::size_t unpacking_limit(std::size_t file_size) {
  return std::min(limits::unpacked_bytes + limits::unpacked_ratio * file_size, limits::asset_bytes);
}

/// Counts memory that is about to be set aside for `count` things of `size` bytes, and fails past the limit.
void spend(PackedFile& file, std::size_t count, std::size_t size);

/// For readers: fails unless its colours and its shininess are from 0 up to the limit, and its maps' transforms within
/// it.
void check_material_values(const MaterialDraft& draft, const Path& file);

/// Drops the values of a Phong material that exporters write by habit rather than by intent, with a note on each.
void correct_habits(MaterialDraft& draft, const Path& file, std::vector<Diagnostic>& notes);

/// For a material of Collada, FBX or 3DS, whose values are still as written. It also checks it.
void settle_imported_material(MaterialDraft& draft, const Path& file, Model& model, double specular_strength = 1);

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
