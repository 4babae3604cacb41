// The objects of FBX 6 and 7, as a model.

#include <fmt/core.h>

#include <glm/gtc/type_ptr.hpp>
#include <utility>

#include "core/text.h"
#include "core/transform.h"
#include "io/bytes.h"
#include "io/mesh/companions.h"
#include "io/mesh/fbx_records.h"
#include "io/mesh/formats.h"
#include "io/mesh/polygons.h"

namespace lambent {
namespace {

struct FbxObject {
  const FbxRecord* record = nullptr;
  const FbxObject* defaults = nullptr;
  FbxObject* parent = nullptr;  ///< of a model
  std::map<std::string_view, const FbxRecord*> properties;
  std::map<std::string_view, std::vector<FbxObject*>> sources;  ///< what is connected to it, by kind
  std::map<std::string_view, FbxObject*> textures;              ///< by the last part of their property's name
  std::optional<Mat4> to_model;                                 ///< of a model, once it is known
  bool is_hidden = false;                                       ///< known with that
  std::shared_ptr<const Mesh> mesh;                             ///< of a geometry, likewise
  std::map<std::array<std::size_t, 2>, std::int32_t> slots;     ///< of that, by the numbers of a material and a texture
};

struct FbxScene : PackedFile {
  Model model;
  std::map<std::string_view, FbxObject> objects;    ///< by their ids, which FBX 6 makes of their names
  std::map<std::string_view, FbxObject> templates;  ///< by kind
  std::map<std::string_view, MapDraft> embedded;    ///< by the names of their files
  std::map<std::pair<FbxObject*, FbxObject*>, std::size_t> materials;  ///< by a material and a face's own texture
  bool hides = false;
};

FbxObject fbx_object(const FbxRecord& record, const FbxObject* defaults = nullptr) {
  FbxObject object{&record, defaults};
  for (const char* list : {"Properties60", "Properties70"}) {
    for (const FbxRecord& property : record[list].children) object.properties[property.word()] = &property;
  }
  return object;
}

/// A property of three numbers, or of one that stands for all three.
Vec3 fbx_vector(const FbxObject& object, const std::string& name, const Vec3& fallback = Vec3{0}) {
  const auto found = object.properties.find(name);
  if (found == object.properties.end() || found->second->numbers.empty())
    return object.defaults != nullptr ? fbx_vector(*object.defaults, name, fallback) : fallback;
  const std::vector<double>& numbers = found->second->numbers;
  return numbers.size() < 3 ? Vec3{numbers[0]} : glm::make_vec3(numbers.data());
}

double fbx_number(const FbxObject& object, const std::string& name, double fallback = 0) {
  return fbx_vector(object, name, Vec3{fallback}).x;
}

/// Text has KIND::NAME, and a binary file NAME, a zero byte and more.
std::string_view fbx_name(const FbxObject& object) {
  const std::string_view name = object.record->word(object.record->words.size() - 2);
  const std::string kind = fmt::format("{}::", object.record->name);
  return name.starts_with(kind) ? name.substr(kind.size()) : name.substr(0, name.find('\0'));
}

std::string_view fbx_image_name(const FbxRecord& record) {
  const std::string_view relative = record["RelativeFilename"].word();
  return relative.empty() ? std::max(record["FileName"].word(), record["Filename"].word()) : relative;
}

void add_fbx_objects(const FbxRecord& root, bool is_text, FbxScene& scene) {
  for (const FbxRecord& type : root["Definitions"].children)
    scene.templates[type.word()] = fbx_object(type["PropertyTemplate"]);
  for (const FbxRecord& record : root["Objects"].children) {
    scene.objects[record.word()] = fbx_object(record, &scene.templates[record.name]);
    if (record.name == "AnimationCurve") scene.model.not_drawn.insert("animations");
    if (record.name == "Texture") note_image(fbx_image_name(record), std::array{scene.path.parent_path()}, scene.model);
    std::string bytes;
    for (const std::string_view piece : record["Content"].words) bytes += is_text ? from_base64(piece) : piece;
    if (bytes.empty()) continue;
    const std::string name = fmt::format("embedded-{}{}", scene.embedded.size(), extension_of(fbx_image_name(record)));
    scene.embedded.emplace(fbx_image_name(record), embedded_map(scene.path, name, std::move(bytes)));
  }
  for (const FbxRecord& link : root["Connections"].children) {
    FbxObject& source = scene.objects[link.word(1)];
    FbxObject& target = scene.objects[link.word(2)];
    if (source.record == nullptr || target.record == nullptr) continue;
    const std::string_view kind = source.record->name;
    if (link.word() == "OO") target.sources[kind].push_back(&source);
    if (link.word() == "OO" && target.record->name == "Model") source.parent = &target;
    if (link.word() == "OP" && kind.ends_with("Texture"))
      target.textures[link.word(3).substr(link.word(3).rfind('|') + 1)] = &source;
  }
}

Mat4 fbx_rotation(const Vec3& degrees, double order = 0) {
  constexpr std::array<std::string_view, 6> orders{"xyz", "xzy", "yzx", "yxz", "zxy", "zyx"};
  Mat4 turn{1};
  for (const char axis : orders[order > 0 && order < 6 ? static_cast<std::size_t>(order) : 0])
    turn = rotation(Mat3{1}[axis - 'x'], degrees[axis - 'x']) * turn;
  return turn;
}

/// From a model's space to the file's. It also finds out whether the model is hidden.
Mat4 fbx_transform(FbxObject& model, const Path& file, std::size_t depth = 0) {
  if (model.to_model) return *model.to_model;
  if (depth > limits::model_nesting)
    fail_in(file, fmt::format("nodes are nested deeper than the limit of {}", limits::model_nesting));
  const auto get = [&](const char* name) { return fbx_vector(model, name); };
  const auto about = [](const Vec3& pivot, const Mat4& change) {
    return translation(pivot) * change * translation(-pivot);
  };
  const Mat4 turn = fbx_rotation(get("PreRotation")) * fbx_rotation(get("Lcl Rotation"), get("RotationOrder").x) *
                    glm::transpose(fbx_rotation(get("PostRotation")));
  const Mat4 above = model.parent != nullptr ? fbx_transform(*model.parent, file, depth + 1) : Mat4{1};
  const bool inherits = model.parent != nullptr && fbx_number(model, "Visibility Inheritance", 1) != 0;
  model.is_hidden = fbx_number(model, "Visibility", 1) == 0 || (inherits && model.parent->is_hidden);
  return model.to_model.emplace(above * translation(get("Lcl Translation") + get("RotationOffset")) *
                                about(get("RotationPivot"), turn) * translation(get("ScalingOffset")) *
                                about(get("ScalingPivot"), scaling(fbx_vector(model, "Lcl Scaling", Vec3{1}))));
}

/// `number` as an index into so many things, or else `count`.
std::size_t fbx_index(double number, std::size_t count) {
  return number >= 0 && number < static_cast<double>(count) ? static_cast<std::size_t>(number) : count;
}

/// For each vertex, the sum of its bones' weighted moves within the model's space. It is empty without a skin.
std::vector<Mat4> fbx_blends(FbxScene& scene, FbxObject& model, FbxObject& geometry, const Mat4& geometric) {
  const Mat4 to_own = glm::inverse(fbx_transform(model, scene.path) * geometric);
  const std::size_t count = (*geometry.record)["Vertices"].numbers.size() / 3 + 1;  // the last is for bad indices
  std::vector<Mat4> blends;
  for (FbxObject* skin : geometry.sources["Deformer"]) {
    if (skin->record->word(2) == "BlendShape") scene.model.not_drawn.insert("morph targets");
    spend(scene, skin->sources["Deformer"].size() + 1, sizeof(FbxObject));
    for (FbxObject* cluster : skin->sources["Deformer"]) {
      const std::vector<double>& indices = (*cluster->record)["Indexes"].numbers;
      const std::vector<double>& weights = (*cluster->record)["Weights"].numbers;
      const std::vector<double>& to_bone = (*cluster->record)["Transform"].numbers;
      if (cluster->sources["Model"].empty() || to_bone.size() != 16) continue;
      const Mat4 move = to_own * fbx_transform(*cluster->sources["Model"][0], scene.path) *
                        Mat4{glm::dmat4x3{glm::make_mat4(to_bone.data())}} * geometric;
      spend(scene, indices.size() + count - blends.size(), sizeof(Mat4));
      blends.resize(count, Mat4{0});
      for (std::size_t i = 0; i < std::min(indices.size(), weights.size()); ++i)
        blends[fbx_index(indices[i], count - 1)] += move * weights[i];
    }
  }
  for (Mat4& blend : blends) blend = blend[3].w > 0 ? blend / blend[3].w : Mat4{1};
  return blends;
}

/// For each corner: its own number, its vertex's, its polygon's, and 0.
using FbxCorners = std::vector<std::array<std::size_t, 4>>;

/// What a layer gives each corner, as `width` numbers; NaN where that is missing. It is empty if the layer is.
std::vector<Vec3> fbx_layer(const FbxRecord& layer, const std::string& name, std::size_t width,
                            const FbxCorners& corners) {
  const std::vector<double>& numbers = layer[name].numbers;
  const std::vector<double>& indices = layer[name == "Colors" ? "ColorIndex" : name + "Index"].numbers;
  const bool is_indexed = !indices.empty() && layer["ReferenceInformationType"].word() != "Direct";
  const std::string_view by = layer["MappingInformationType"].word();
  const std::size_t column = by == "ByPolygonVertex" ? 0 : by == "ByPolygon" ? 2 : by.starts_with("By") ? 1 : 3;
  std::vector<Vec3> values(numbers.empty() ? 0 : corners.size(), Vec3{NAN});
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::size_t row = corners[i][column];
    if (is_indexed) row = fbx_index(row < indices.size() ? std::max(indices[row], 0.0) : -1, numbers.size());
    if (row < numbers.size() / width) std::copy_n(&numbers[row * width], std::min<std::size_t>(width, 3), &values[i].x);
  }
  return values;
}

/// Gives a mesh that has its triangles all that the layers hold, but for normals.
void add_fbx_layers(FbxScene& scene, FbxObject& geometry, const FbxCorners& corners, Mesh& mesh) {
  const FbxRecord& record = *geometry.record;
  for (const Vec3& color : fbx_layer(record["LayerElementColor"], "Colors", 4, corners))
    mesh.colors.values.emplace_back(glm::max(color, 0.0));
  if (scale_byte_colors(mesh.colors.values)) scene.model.has_byte_colors = true;
  for (const FbxRecord& layer : record.children) {
    if (layer.name != "LayerElementUV" || mesh.further_uvs.size() + 1 == limits::uv_sets) continue;
    Attribute<Vec2f>& uvs = mesh.uvs.values.empty() ? mesh.uvs : mesh.further_uvs.emplace_back();
    for (const Vec3& uv : fbx_layer(layer, "UV", 2, corners)) uvs.values.emplace_back(uv);
  }
  const std::vector<Vec3> materials = fbx_layer(record["LayerElementMaterial"], "Materials", 1, corners);
  const std::vector<Vec3> textures = fbx_layer(record["LayerElementTexture"], "TextureId", 1, corners);  // in FBX 6
  for (const Triangle& own : mesh.triangles) {
    const std::array key{materials.empty() ? 0 : fbx_index(materials[own.x].x, INT32_MAX),
                         fbx_index(textures.empty() ? -1 : textures[own.x].x, INT32_MAX)};
    mesh.material_slots.push_back(geometry.slots.try_emplace(key, geometry.slots.size()).first->second);
  }
  if (geometry.slots.size() == 1) mesh.material_slots = {};
}

/// Its polygons, or else the segments of its loose edges, of a Line or of a NURBS curve of degree 1. Each corner is a
/// vertex of its own.
Mesh fbx_mesh(FbxScene& scene, FbxObject& geometry, std::span<const Mat4> blends, bool as_lines) {
  const FbxRecord& record = *geometry.record;
  const bool is_curve = record["Order"].numbers == std::vector{2.0};
  const std::size_t width = is_curve ? 4 : 3;  // a curve's points have weights
  const bool has_points = as_lines && !record["Points"].name.empty();
  const std::vector<double>& vertices = record[has_points ? "Points" : "Vertices"].numbers;
  const std::vector<double>& indices = record[has_points ? "PointsIndex" : "PolygonVertexIndex"].numbers;
  const std::size_t count = is_curve ? vertices.size() / width : indices.size();
  const auto uv_sets =
      static_cast<std::size_t>(std::ranges::count(record.children, "LayerElementUV", &FbxRecord::name));
  spend(scene, count, (as_lines ? prism_bytes : 128) + sizeof(Vec2f) * uv_sets);
  const auto move_of = [&](std::size_t vertex) { return vertex < blends.size() ? blends[vertex] : Mat4{1}; };
  Mesh mesh;
  std::vector<Vec3> positions;
  std::vector<Fan> fans;
  FbxCorners corners;
  std::vector<std::uint32_t> face;
  for (std::uint32_t i = 0, polygon = 0; i < count; ++i) {
    const double index = is_curve ? i : indices[i];
    const std::size_t vertex = fbx_index(std::max(index, -1 - index), vertices.size() / width);
    require_fbx(vertex < vertices.size() / width, scene.path);
    positions.push_back(transform_point(move_of(vertex), glm::make_vec3(&vertices[width * vertex])));
    if (as_lines && i > 0 && corners.back()[2] == polygon) mesh.triangles.emplace_back(i - 1, i, i);
    if (!as_lines) face.push_back(i);
    corners.push_back({i, vertex, polygon, 0});
    if (index >= 0) continue;  // the last of a polygon is stored as its complement
    if (!as_lines && face.size() < 3) scene.model.not_drawn.insert("loose edges and points");
    if (const auto excess = add_polygon(mesh, std::exchange(face, {}), fans)) fail_in(scene.path, *excess);
    ++polygon;
  }
  for (const Vec3& normal : fbx_layer(record["LayerElementNormal"], "Normals", 3, corners))
    mesh.normals.values.push_back(unit_normal(normal_matrix(move_of(corners[mesh.normals.values.size()][1])) * normal));
  add_fbx_layers(scene, geometry, corners, mesh);
  store_positions(mesh, positions);
  mend_concave(mesh, fans);
  return mesh;
}

std::optional<MapDraft> fbx_map(FbxScene& scene, FbxObject& source, const FbxRecord& geometry) {
  const std::vector<FbxObject*>& layers = source.sources["Texture"];
  if (layers.size() > 1) scene.model.not_drawn.insert("texture layers above the first");
  FbxObject& texture = layers.empty() ? source : *layers[0];
  const std::string_view name = fbx_image_name(*texture.record);
  if (name.empty()) return std::nullopt;
  MapDraft map =
      scene.embedded.contains(name) ? scene.embedded[name] : find_uri_map(name, scene.path, scene.model.missed);
  if (fbx_vector(texture, "Rotation") != Vec3{0}) scene.model.not_drawn.insert("the rotation of textures");
  map.sampler = {.wrap_u = fbx_number(texture, "WrapModeU") == 1 ? Wrap::clamp : Wrap::repeat,
                 .wrap_v = fbx_number(texture, "WrapModeV") == 1 ? Wrap::clamp : Wrap::repeat,
                 .scale = fbx_vector(texture, "Scaling", Vec3{1}),
                 .offset = fbx_vector(texture, "Translation")};
  for (std::size_t set = 0; const FbxRecord& layer : geometry.children) {
    if (layer.name != "LayerElementUV" || set == limits::uv_sets || !texture.properties.contains("UVSet")) continue;
    if (layer["Name"].word() == texture.properties["UVSet"]->words.back()) map.sampler.uv_set = set;
    ++set;
  }
  return map;
}

/// By the properties of Phong materials, of Maya's Stingray and Arnold materials and of 3ds Max's, and by FBX 6's
/// layers.
std::optional<std::size_t> fbx_map_kind(std::string_view property) {
  static const std::map<Coefficient, Words> properties{
      {kd, {"DiffuseColor", "TEX_color_map", "baseColor", "base_color_map", "baseColorMap"}},
      {ka, {"AmbientColor", "LayerElementAmbientTextures"}},
      {ks, {"SpecularColor", "SpecularFactor", "LayerElementSpecularTextures"}},
      {ke, {"EmissiveColor", "LayerElementEmissive_Textures"}},
      {ns, {"ShininessExponent"}},
      {of_normal, {"NormalMap", "TEX_normal_map", "normalCamera", "norm_map"}},
      {of_opacity, {"TransparentColor", "TransparencyFactor", "opacity_map", "LayerElementTransparentTextures"}}};
  for (const auto& [kind, names] : properties) {
    if (std::ranges::count(names, property) > 0) return kind;
  }
  return std::nullopt;
}

/// `image` is null, or the texture that a face has for itself.
MaterialDraft fbx_material(FbxScene& scene, FbxObject& material, FbxObject* image, const FbxRecord& geometry) {
  spend(scene, material.textures.size() + 1, sizeof(ModelMaterial));
  const auto color = [&](const std::string& name, double fallback) {
    return fbx_vector(material, name + "Color", fbx_vector(material, name, Vec3{fallback})) *
           fbx_number(material, name + "Factor", 1);
  };
  const std::string_view name = fbx_name(material);
  const Color clear = fbx_vector(material, "TransparentColor") * fbx_number(material, "TransparencyFactor", 1);
  MaterialDraft draft{
      .material = {.name = name.empty() ? fmt::format("material_{}", scene.model.materials.size()) : std::string{name},
                   .shininess = fbx_number(material, "ShininessExponent", fbx_number(material, "Shininess", 20))},
      .colors = {color("Diffuse", 0.8), color("Ambient", 0), color("Specular", 0), color("Emissive", 0)}};
  draft.material.opacity = fbx_number(material, "Opacity", 1 - (clear.x + clear.y + clear.z) / 3);
  if (equal_ignoring_case((*material.record)["ShadingModel"].word(), "lambert")) draft.colors[ks].reset();
  if (image != nullptr) draft.maps[kd] = fbx_map(scene, *image, geometry);
  for (const auto& [property, texture] : material.textures) {
    const std::optional<std::size_t> kind = fbx_map_kind(property);
    if (!kind) scene.model.not_drawn.insert("maps besides those of colours, shininess, normals and opacity");
    if (kind && !draft.maps[*kind]) draft.maps[*kind] = fbx_map(scene, *texture, geometry);
  }
  settle_imported_material(draft, scene.path, scene.model);
  return draft;
}

/// For each slot of the geometry, an index into the materials that are made so far.
std::vector<std::size_t> fbx_slot_materials(FbxScene& scene, FbxObject& model, const FbxObject& geometry) {
  std::vector<std::size_t> indices(geometry.slots.size());
  const std::vector<FbxObject*>& materials = model.sources["Material"];
  const std::vector<FbxObject*>& images = model.sources["Texture"];
  for (const FbxRecord& layer : geometry.record->children) {  // FBX 6's further maps, as the first face has them
    const std::vector<double>& ids = layer["TextureId"].numbers;
    const std::size_t id = fbx_index(ids.empty() ? -1 : ids[0], images.size());
    if (layer.name.ends_with("Textures") && id < images.size() && !materials.empty())
      materials[0]->textures[layer.name] = images[id];
  }
  for (const auto& [numbers, slot] : geometry.slots) {
    FbxObject* material = materials.empty() ? nullptr : materials[numbers[0] < materials.size() ? numbers[0] : 0];
    FbxObject* image = numbers[1] < images.size() ? images[numbers[1]] : nullptr;
    const auto [entry, is_new] = scene.materials.try_emplace({material, image}, scene.materials.size());
    if (material == nullptr) material = image;  // it has a name, and none of the properties
    if (is_new)
      scene.model.materials.push_back(
          {material != nullptr ? fbx_material(scene, *material, image, *geometry.record) : MaterialDraft{}});
    indices[static_cast<std::size_t>(slot)] = entry->second;
  }
  return indices;
}

void add_fbx_part(FbxScene& scene, FbxObject& model, const Mat4& upright, bool as_lines) {
  FbxObject& geometry = model.sources["Geometry"].empty() ? model : *model.sources["Geometry"][0];  // as in FBX 6
  spend(scene, geometry.record->children.size() + geometry.slots.size(), 64);  // each copy looks through them
  const bool is_curve = !(*geometry.record)["Points"].name.empty();
  if (!is_curve && (*geometry.record)["Vertices"].numbers.empty()) return;
  const Mat4 geometric = translation(fbx_vector(model, "GeometricTranslation")) *
                         fbx_rotation(fbx_vector(model, "GeometricRotation")) *
                         scaling(fbx_vector(model, "GeometricScaling", Vec3{1}));
  const Mat4 placement =
      checked_transform(upright * fbx_transform(model, scene.path) * geometric, fbx_name(model), scene.path);
  scene.hides = scene.hides || model.is_hidden;
  if (model.is_hidden) return;
  if (!geometry.mesh || as_lines || !geometry.sources["Deformer"].empty())
    geometry.mesh = std::make_shared<const Mesh>(
        fbx_mesh(scene, geometry, fbx_blends(scene, model, geometry, geometric), as_lines));
  if (geometry.slots.empty() && is_curve) scene.model.not_drawn.insert("curves and NURBS");
  if (geometry.slots.empty()) return;
  scene.model.parts.push_back(
      {geometry.mesh, {placement}, fbx_slot_materials(scene, model, geometry), false, as_lines});
  check_count(scene.model.parts.size(), limits::placements, "copies of meshes", scene.path);
}

}  // namespace

Model parse_fbx(std::string_view bytes, const Path& file) {
  FbxScene scene{{file, unpacking_limit(bytes.size())}};
  const FbxRecord root = parse_fbx_records(bytes, scene);
  if (root["Objects"].name.empty()) fail_in(file, "it has no objects: it is cut off, or older than FBX 6");
  add_fbx_objects(root, !bytes.starts_with("Kaydara"), scene);
  const FbxRecord& settings = (root["GlobalSettings"].name.empty() ? root["Objects"] : root)["GlobalSettings"];
  const Mat4 upright = rotation({1, 0, 0}, fbx_number(fbx_object(settings), "UpAxis") == 2 ? -90 : 0);
  // Beside faces, lines are nearly always a rig's handles or stray edges.
  for (const bool as_lines : {false, true}) {
    if (!scene.model.parts.empty()) break;
    scene.model.not_drawn.erase("curves and NURBS");
    for (const FbxRecord& record : root["Objects"].children) {
      if (record.name == "Model") add_fbx_part(scene, scene.objects[record.word()], upright, as_lines);
    }
  }
  if (std::ranges::any_of(scene.model.parts, &ModelPart::is_lines))
    scene.model.not_drawn.erase("loose edges and points");
  thicken_lines(scene.model, file);
  if (scene.hides && scene.model.parts.empty()) scene.model.not_drawn.insert("hidden meshes");
  return std::move(scene.model);
}

}  // namespace lambent
