#include "io/scene/read_meshes.h"

#include <fmt/format.h>

#include "core/parallel.h"
#include "core/text.h"
#include "io/document/numbers.h"
#include "io/document/scope.h"
#include "scene/normals.h"

namespace lambent {
namespace {

/// A colour for each position. A list with one entry for each may hold any form of colour, and so greys.
std::vector<Vec3> read_vertex_colors(const Value& value, std::size_t count, Encoding encoding) {
  const List* list = value.get_if<List>();
  if (list != nullptr && (list->size() != 3 * count || !std::holds_alternative<double>(list->front().value)))
    return list_of(value.without_scope().elements(), [&](const Value& color) { return read_color(color, encoding); });
  const auto* array = value.get_if<SharedArray>();
  const bool is_grey = array != nullptr && (*array)->shape == std::vector{count};
  std::vector<Vec3> colors = read_rows(value, is_grey ? 1 : 3);
  for (std::size_t i = 0; i < colors.size(); ++i) {
    if (is_grey) colors[i] = Color{colors[i].x};
    if (max_component(-colors[i]) > 0) fail_at_row(value, i, "a colour cannot be negative");
    if (array != nullptr && (*array)->is_integer && max_component(colors[i]) > 1)
      fail_at_row(value, i, "these integers are above 1, which is white", "divide bytes by 255");
  }
  return colors;
}

[[noreturn]] void fail_for_no_rows(const Value& value) {
  value.fail_expecting("a list of triples (or give the mesh a \"file\")");
}

/// Of a mesh with `count` positions.
std::vector<Triangle> read_triangles(const Value& value, std::size_t count) {
  const std::vector<Vec3> rows = read_rows(value, 3);
  if (rows.empty()) fail_for_no_rows(value);
  return tabulated(rows.size(), [&](std::size_t i) {
    const auto checked = [&](double index) {
      const auto whole = static_cast<std::uint32_t>(index >= 0 && index < static_cast<double>(count) ? index : 0);
      if (whole != index)
        fail_at_row(value, i, fmt::format("there is no position {}: the mesh has {}", index, count),
                    "indices count from 0");
      return whole;
    };
    return Triangle{checked(rows[i].x), checked(rows[i].y), checked(rows[i].z)};
  });
}

/// Gives a mesh with `count` positions its normals, colours and uvs.
void read_attributes(const Value& object, std::size_t count, Encoding encoding, Mesh& mesh) {
  const auto one_for_each = [&](const Value& value, std::vector<Vec3> rows) {
    if (value && rows.size() != count)
      value.fail(fmt::format("there are {} of these and {} positions", rows.size(), count),
                 "give one for each position");
    return rows;
  };
  const std::vector<Vec3> normals = one_for_each(object["normals"], read_rows(object["normals"], 3));
  const std::vector<Vec3> colors =
      one_for_each(object["colors"], read_vertex_colors(object["colors"], count, encoding));
  const std::vector<Vec3> uvs = one_for_each(object["uvs"], read_rows(object["uvs"], 2));
  mesh.normals.values = list_of(normals, [](const Vec3& normal) { return Vec3f{unit_or_zero(normal)}; });
  mesh.colors.values.assign(colors.begin(), colors.end());
  mesh.uvs.values.assign(uvs.begin(), uvs.end());
}

Mesh read_mesh_arrays(const Value& object, Encoding encoding) {
  const std::vector<Vec3> positions = read_rows(object["positions"], 3);
  if (positions.empty()) fail_for_no_rows(object["positions"]);
  Mesh mesh;
  parallel_for(2, [&](std::size_t job) {
    if (job == 1) return read_attributes(object, positions.size(), encoding, mesh);
    mesh.triangles = read_triangles(object["triangles"], positions.size());
    store_positions(mesh, positions);
  });
  return mesh;
}

/// Arrays that a program handed over are known by their addresses, so they are read once. Lists are known by their
/// numbers.
std::shared_ptr<const Mesh> cached_mesh(const Value& object, Reading& reading) {
  const auto handed_over = std::make_shared<std::vector<SharedArray>>();
  std::string key = "inline";
  bool has_lists = false;
  for (const std::string_view name : mesh_array_keys) {
    const auto* array = object[name].get_if<SharedArray>();
    key += fmt::format(" {}", fmt::ptr(array != nullptr ? handed_over->emplace_back(*array).get() : nullptr));
    has_lists = has_lists || (object[name] && array == nullptr);
  }
  if (!has_lists)
    return reading.assets.mesh(
        key, [&] { return read_mesh_arrays(object, reading.encoding); }, handed_over);
  Mesh mesh = read_mesh_arrays(object, reading.encoding);
  const auto add_to_key = [&](const auto& rows) {
    key += fmt::format(" {} ", rows.size());
    if (!rows.empty()) key.append(reinterpret_cast<const char*>(rows.data()), rows.size() * sizeof(rows[0]));
  };
  add_to_key(std::array{mesh.from_stored});
  add_to_key(mesh.positions);
  add_to_key(mesh.triangles);
  add_to_key(mesh.normals.values);
  add_to_key(mesh.colors.values);
  add_to_key(mesh.uvs.values);
  return reading.assets.mesh(key, [&] { return std::move(mesh); });
}

/// Whether more than `share` of the triangles are wound against their normals, looking at every `stride`-th.
bool is_misoriented(const Mesh& mesh, std::size_t stride, double share) {
  std::size_t against = 0;
  for (std::size_t i = 0; i < mesh.triangles.size(); i += stride)
    against += is_wound_against_normals(mesh, i) ? stride : 0;
  return static_cast<double>(against) > share * static_cast<double>(mesh.triangles.size());
}

/// A copy of `mesh` that `change` has changed, made once for each `purpose`.
std::shared_ptr<const Mesh> changed(const std::shared_ptr<const Mesh>& mesh, std::string_view purpose,
                                    AssetCache& assets, const std::function<void(Mesh&)>& change) {
  return assets.derived_mesh(mesh, purpose, [&] {
    Mesh copy = *mesh;
    change(copy);
    return std::make_shared<const Mesh>(std::move(copy));
  });
}

/// One of a model's animations or variants, by its name or its index.
std::size_t read_choice(const Value& value, const Words& names, std::string_view noun) {
  if (names.empty()) value.fail(fmt::format("this model has no {}", noun), "they come from glTF files");
  const auto* number = value.get_if<double>();  // --set makes one of a name such as 2
  const std::string name = number != nullptr ? fmt::format("{}", *number) : read_text(value);
  if (const auto found = std::ranges::find(names, name); found != names.end())
    return static_cast<std::size_t>(found - names.begin());
  if (number == nullptr)
    value.fail(fmt::format("the model has no {} of this name, only {}", noun, list_words(names, "and")),
               likely_meant(name, names) ? suggest(name, names) : "");
  return static_cast<std::size_t>(read_integer(value, 0, static_cast<int>(names.size()) - 1));
}

void collect_model_files(const Value& objects, std::set<Path>& files) {
  for (const Value& object : objects.elements()) {
    if (object["file"]) files.insert(read_path(object["file"]));
    collect_model_files(object["objects"], files);
  }
}

}  // namespace

std::shared_ptr<const Mesh> read_inline_mesh(const Value& object, Reading& reading) {
  std::shared_ptr<const Mesh> mesh = cached_mesh(object, reading);
  if (std::ranges::count(mesh->normals.values, Vec3f{0}) > 0)
    reading.findings.warnings.push_back(
        object["normals"].diagnostic("some normals have zero length; a triangle that has no other is shaded flat"));
  return mesh;
}

std::shared_ptr<const Model> read_model_of(const Value& object, Reading& reading) {
  const Path file = read_path(object["file"]);
  Findings& findings = reading.findings;
  findings.files.insert(file);
  std::shared_ptr<const Model> model = object["file"].blame([&] { return reading.assets.model(file); });
  if (!findings.models.emplace(file, model).second) return model;
  findings.files.insert(model->files.begin(), model->files.end());
  for (const ModelMaterial& material : model->materials) {
    for (const std::optional<MapDraft>& map : material.draft.maps) {
      if (map && !map->embedded && !map->missing) findings.files.insert(map->file);
    }
  }
  findings.warnings.insert(findings.warnings.end(), model->warnings.begin(), model->warnings.end());
  findings.notes.insert(findings.notes.end(), model->notes.begin(), model->notes.end());
  return model;
}

std::optional<std::size_t> read_animation_choice(const Value& value, std::span<const ModelAnimation> animations) {
  const bool* plays = value.get_if<bool>();
  if (plays != nullptr && !*plays) return std::nullopt;
  if (!value && animations.empty()) return std::nullopt;
  if (!animations.empty() && (!value || plays != nullptr)) return 0;
  return read_choice(value, names_of(animations), "animation");
}

std::shared_ptr<const Model> read_pose(const std::shared_ptr<const Model>& model, const Value& object,
                                       Reading& reading) {
  const std::optional<std::size_t> choice = read_animation_choice(object["animation"], model->animations);
  const bool loops = read_flag(object["loop"], false);
  if (!choice) return model;
  const double seconds = object.scope()->moment().seconds;
  if (model->animations.size() > 1 && !object["animation"] && seconds != 0) {
    reading.findings.warnings.push_back(
        object.diagnostic("this model has several animations, and the first is played",
                          R"(give the object an "animation": )" + list_words(names_of(model->animations), "or")));
  }
  const double length = model->animations[*choice].seconds;
  return reading.assets.pose(model, *choice, loops && length > 0 ? glm::mod(seconds, length) : seconds);
}

std::vector<ModelPart> read_variant(const Model& model, std::vector<ModelPart> parts, const Value& variant) {
  if (!variant) return parts;
  const std::size_t index = read_choice(variant, {model.variants.begin(), model.variants.end()}, "variant");
  for (ModelPart& part : parts) {
    if (part.variant_materials.contains(index)) part.materials = {part.variant_materials[index]};
  }
  return parts;
}

std::shared_ptr<const Mesh> read_point_mesh(const ModelPart& cloud, const Value& object, AssetCache& assets) {
  const double scale = std::cbrt(std::abs(glm::determinant(Mat3{cloud.placements[0]})));  // that of its node
  const double size =
      object["point_size"] ? std::min(read_number(object["point_size"], positive) / scale, limits::magnitude) : 0;
  return assets.derived_mesh(cloud.mesh, fmt::format("points {}", size),
                             [&] { return std::make_shared<const Mesh>(point_mesh(*cloud.mesh, size)); });
}

std::shared_ptr<const Mesh> with_decoded_colors(const std::shared_ptr<const Mesh>& mesh, Encoding encoding,
                                                AssetCache& assets) {
  if (mesh->colors.values.empty() || encoding == Encoding::linear) return mesh;
  return changed(mesh, fmt::format("decoded {} {}", encoding.is_srgb, encoding.gamma), assets, [&](Mesh& copy) {
    for (Vec3f& color : copy.colors.values) color = decode(color, encoding);
  });
}

std::shared_ptr<const Mesh> adjust_winding(const std::shared_ptr<const Mesh>& mesh, const Value& object,
                                           Reading& reading) {
  constexpr std::size_t sampled_triangles = 1000;
  const Value fix_winding = object["fix_winding"];
  if (read_flag(fix_winding, false)) {
    return reading.assets.derived_mesh(mesh, "checked", [&] {
      return is_misoriented(*mesh, 1, 0) ? changed(mesh, "rewound", reading.assets, wind_with_normals) : mesh;
    });
  }
  if (!fix_winding && !object["smooth"] && is_misoriented(*mesh, 1 + mesh->triangles.size() / sampled_triangles, 0.1)) {
    reading.findings.warnings.push_back(
        object.diagnostic("many triangles are wound against their normals, and may come out dark",
                          R"("fix_winding": true turns them round, and false ends this warning)"));
  }
  return mesh;
}

std::shared_ptr<const Mesh> adjust_normals(const std::shared_ptr<const Mesh>& mesh, const Value& object,
                                           AssetCache& assets) {
  const Value smooth = object["smooth"];
  if (!smooth) return mesh;
  const bool* flag = smooth.get_if<bool>();
  if (flag != nullptr && !*flag) return changed(mesh, "flat", assets, [](Mesh& copy) { copy.normals = {}; });
  const double crease = flag != nullptr ? 180 : read_number(smooth, {0, 180});
  return changed(mesh, fmt::format("smooth {}", crease), assets,
                 [&](Mesh& copy) { copy.normals = smooth_normals(copy, crease); });
}

void preload_models(const Value& objects, AssetCache& assets) {
  try {
    std::set<Path> unique;
    collect_model_files(objects, unique);
    const std::vector<Path> files{unique.begin(), unique.end()};
    if (files.size() > 1) parallel_for(files.size(), [&](std::size_t i) { assets.model(files[i]); });
  } catch (const InputError&) {
    return;
  }
}

}  // namespace lambent
