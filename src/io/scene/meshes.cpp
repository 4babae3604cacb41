#include "io/scene/meshes.h"

#include <fmt/core.h>

#include "core/parallel.h"
#include "io/document/numbers.h"
#include "scene/normals.h"

namespace lambent {
namespace {

/// An array with one entry for each position, or none if it was left out.
template <typename Read>
std::vector<Vec3> read_array(const Value& array, std::optional<std::size_t> count, const Read& read) {
  std::vector<Vec3> values;
  for (const Value& element : array.elements()) values.push_back(read(element));
  if (array && count && values.size() != *count) {
    array.fail(fmt::format("there are {} of these and {} positions", values.size(), *count),
               "give one for each position");
  }
  return values;
}

Vec3 read_triangle(const Value& value, std::size_t vertex_count) {
  const Vec3 corners = read_vector(value, 3, not_negative);
  for (int i = 0; i < 3; ++i) {
    if (corners[i] == std::floor(corners[i]) && corners[i] < static_cast<double>(vertex_count)) continue;
    value.elements()[static_cast<std::size_t>(i)].fail(
        fmt::format("there is no position {}: the mesh has {}", corners[i], vertex_count), "indices count from 0");
  }
  return corners;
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

void collect_model_files(const Value& objects, std::set<Path>& files) {
  for (const Value& object : objects.elements()) {
    if (object["file"]) files.insert(read_path(object["file"]));
    collect_model_files(object["objects"], files);
  }
}

}  // namespace

std::shared_ptr<const Mesh> read_inline_mesh(const Value& object, Reading& reading) {
  const Value plain = object.without_scope();
  for (const std::string_view key : {"positions", "triangles"}) {
    if (plain[key].elements().empty()) plain[key].fail_expecting("a list of triples (or give the mesh a \"file\")");
  }
  const auto positions = read_array(plain["positions"], {}, [](const Value& v) { return read_vector(v); });
  const std::size_t count = positions.size();
  const auto triangles = read_array(plain["triangles"], {}, [&](const Value& v) { return read_triangle(v, count); });
  const auto normals = read_array(plain["normals"], count, [](const Value& v) { return unit_or_zero(read_vector(v)); });
  const auto colors =
      read_array(plain["colors"], count, [&](const Value& v) { return read_color(v, reading.encoding); });
  const auto uvs = read_array(plain["uvs"], count, [](const Value& v) { return read_vector(v, 2); });
  if (std::ranges::count(normals, Vec3{0}) > 0)
    reading.findings.warnings.push_back(plain["normals"].diagnostic(zero_normals_warning));

  std::string content = "inline";
  for (const std::vector<Vec3>* array : {&positions, &triangles, &normals, &colors, &uvs}) {
    content += fmt::format(" {} ", array->size());
    if (!array->empty()) content.append(reinterpret_cast<const char*>(array->data()), array->size() * sizeof(Vec3));
  }
  return reading.assets.mesh(content, [&] {
    Mesh mesh{.triangles = {triangles.begin(), triangles.end()}};
    mesh.normals.values.assign(normals.begin(), normals.end());
    mesh.colors.values.assign(colors.begin(), colors.end());
    mesh.uvs.values.assign(uvs.begin(), uvs.end());
    store_positions(mesh, positions);
    return mesh;
  });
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

std::shared_ptr<const Mesh> adjust_mesh(std::shared_ptr<const Mesh> mesh, const Value& object, Reading& reading) {
  constexpr std::size_t sampled_triangles = 1000;
  const Value smooth = object["smooth"];
  const Value fix_winding = object["fix_winding"];
  if (read_flag(fix_winding, false)) {
    mesh = reading.assets.derived_mesh(mesh, "checked", [&] {
      return is_misoriented(*mesh, 1, 0) ? changed(mesh, "rewound", reading.assets, wind_with_normals) : mesh;
    });
  }
  if (!smooth) {
    if (!fix_winding && is_misoriented(*mesh, 1 + mesh->triangles.size() / sampled_triangles, 0.1)) {
      reading.findings.warnings.push_back(
          object.diagnostic("many triangles are wound against their normals, and may come out dark",
                            R"("fix_winding": true turns them round, and false ends this warning)"));
    }
    return mesh;
  }
  const bool* flag = smooth.get_if<bool>();
  if (flag != nullptr && !*flag) return changed(mesh, "flat", reading.assets, [](Mesh& copy) { copy.normals = {}; });
  const double crease = flag != nullptr ? 180 : read_number(smooth, {0, 180});
  return changed(mesh, fmt::format("smooth {}", crease), reading.assets,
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
