#include "io/mesh/model.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/text.h"
#include "core/transform.h"
#include "io/mesh/formats.h"

namespace lambent {
namespace {

/// Null if the name is not that of a model.
const ModelFormat* model_format_of(const Path& file) {
  const auto found = std::ranges::find(model_formats(), extension_of(file), &ModelFormat::extension);
  return found == model_formats().end() ? nullptr : &*found;
}

}  // namespace

void fail_in(const Path& file, std::string message) {
  throw InputError{Diagnostic{.place = {file.string()}, .message = std::move(message)}};
}

void add_only_part(Mesh mesh, Model& model) {
  if (model.materials.empty()) model.materials.emplace_back();
  ModelPart& part = model.parts.emplace_back(ModelPart{std::make_shared<const Mesh>(std::move(mesh))});
  part.materials.resize(model.materials.size());
  std::iota(part.materials.begin(), part.materials.end(), 0);
}

void check_count(std::size_t count, std::size_t limit, std::string_view things, const Path& file) {
  if (count > limit) fail_in(file, fmt::format("more than the limit of {} {}", limit, things));
}

Mat4 checked_transform(const Mat4& transform, std::string_view node, const Path& file) {
  if (is_within_limits(transform)) return transform;
  fail_in(file, fmt::format("the transform of node {} is past the limit of {}", node, limits::magnitude));
}

void spend(PackedFile& file, std::size_t count, std::size_t size) {
  if (size > 0 && count > file.bytes_left / size) {
    fail_in(file.path,
            fmt::format("a count in it is wrong, or it unpacks to more than the limit: {} MiB, and {} times its size",
                        limits::unpacked_bytes >> 20U, limits::unpacked_ratio));
  }
  file.bytes_left -= count * size;
}

void check_material_values(const MaterialDraft& draft, const Path& file) {
  for (std::size_t i = 0; i < coefficient_count; ++i) {
    const Vec3 value = i == ns ? Vec3{draft.material.shininess} : color_of(draft, i);
    if (glm::all(glm::greaterThanEqual(value, Vec3{0})) && max_component(value) <= limits::magnitude) continue;
    fail_in(file, fmt::format("the {} of the material {} is negative or not finite", coefficient_keys[i].value,
                              draft.material.name));
  }
  for (const std::optional<MapDraft>& map : draft.maps) {
    if (map && !(is_sound(Vec3{map->sampler.scale, map->sampler.rotation}) && is_sound(map->sampler.offset)))
      fail_in(file, fmt::format("a texture's transform in the material {} is not finite", draft.material.name));
  }
}

Words model_extensions() { return list_of(model_formats(), &ModelFormat::extension); }

bool is_model_file(const Path& file) { return model_format_of(file) != nullptr; }

Model read_model(const Path& file) {
  const ModelFormat* format = model_format_of(file);
  if (format == nullptr) {
    require_file(file);
    throw InputError{fmt::format("cannot tell a model format from the name {}", file.string()),
                     "models end in " + list_words(model_extensions(), "or")};
  }
  std::string bytes = read_file(file, limits::asset_bytes);
  if (bytes.empty()) fail_in(file, "it is empty");
  Model model = format->parse(std::move(bytes), file);
  if (const std::set<std::string_view> damage = mend_damage(model); !damage.empty()) {
    const std::string message = "damaged, and left out: " + list_words(Words{damage.begin(), damage.end()}, "and");
    if (model.parts.empty()) fail_in(file, "all of it is " + message);
    model.warnings.push_back(
        {.place = {file.string()},
         .message = message,
         .fix = damage.contains(damaged_normals) ? R"("smooth": true on the object computes new normals)" : ""});
  }
  for (const ModelPart& part : model.parts) {
    if (part.mesh->is_cloud) check_count(part.mesh->triangles.size(), limits::points, "points", file);
  }
  const std::vector<std::string_view> kinds{model.not_drawn.begin(), model.not_drawn.end()};
  if (model.parts.empty()) {
    const std::string instead = kinds.empty() ? "" : ", and Lambent does not draw its " + list_words(kinds, "and");
    fail_in(file, "it has no faces" + instead);
  }
  if (!kinds.empty()) model.warnings.push_back({{file.string()}, "", "not drawn: " + list_words(kinds, "and")});
  if (std::ranges::any_of(model.materials, [](const ModelMaterial& one) { return one.draft.material.name.empty(); }))
    model.notes.push_back({{file.string()}, "", R"(the material without a name has the path materials[""])"});
  return model;
}

std::vector<ModelAnimation> read_animations(const Path& file) {
  const ModelFormat* format = model_format_of(file);
  if (format == nullptr || format->may_have_animations == nullptr || !format->may_have_animations(file)) return {};
  return read_model(file).animations;
}

}  // namespace lambent
