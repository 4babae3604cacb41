#include "io/scene/contents.h"

#include <fmt/core.h>

#include "core/text.h"
#include "io/document/numbers.h"
#include "io/scene/read_meshes.h"
#include "io/scene/read_transforms.h"
#include "scene/scene.h"
#include "scene/shapes.h"

namespace lambent {
namespace {

enum class ShapeKind : std::uint8_t { box, quad, sphere, cylinder, cone, disk, torus, mesh, group };

struct ShapeSizes {
  Vec3 box{1};
  Vec2 quad{1};
  double radius = 1;
  double height = 2;
  std::optional<double> tube_radius;
  std::optional<int> segments;
  bool caps = true;
};

/// Their readers are in read_meshes.cpp.
Keys mesh_keys() {
  using enum ParameterKind;
  Keys keys{other_key("file", "text", "A model, relative to this file."),
            other_key("materials", "materials", "Changes to the model's materials, for this object alone."),
            other_key("animation", "text|number|flag", "Which of a glTF model's plays; false for the rest pose."),
            {"loop", flag, {}, "The animation starts again at its end."},
            other_key("variant", "text|number", "Which of a glTF model's sets of materials it has."),
            other_key("smooth", "flag|number", "Computes normals, up to a crease angle; false ignores the mesh's."),
            word_key("up", {}, {"y", "z"}, "Which axis of the mesh is up."),
            word_key("byte_colors", {}, {"linear", "srgb"}, "How vertex colours are decoded, but for glTF's."),
            {"fix_winding", flag, {}, "Reverse each triangle whose normals all point to its back."},
            {"point_size", number, {}, "The width of each point of a point cloud.", positive}};
  for (const std::string_view key : mesh_array_keys)
    keys.push_back(instead_of("file", other_key(key, "array", "A list for each element, or one flat list.")));
  return keys;
}

Keys shape_keys(ShapeKind kind, ShapeSizes& sizes) {
  using enum ParameterKind;
  using enum ShapeKind;
  if (kind == box) return {{"size", size, sizes.box, "Its sides.", not_negative}};
  if (kind == quad) return {{"size", pair, sizes.quad, "Its sides.", not_negative}};
  if (kind == mesh) return mesh_keys();
  if (kind == group) return {required(other_key("objects", "object[]", "Its members."))};
  Keys keys{{"radius", number, sizes.radius, "About the y axis.", kind == torus ? positive : not_negative},
            {"segments", integer, sizes.segments, "Steps around; 256, but a sphere is exact.", {3, limits::segments}}};
  if (kind == torus)
    keys.push_back({"tube_radius", number, sizes.tube_radius, "By default a quarter of radius.", not_negative});
  if (kind != cylinder && kind != cone) return keys;
  return keys + Keys{{"height", number, sizes.height, "Along y.", not_negative},
                     {"caps", flag, sizes.caps, "Close its ends."}};
}

/// What an object takes from its group unless it sets its own.
struct Inherited {
  Object settings;  ///< the frequency and the flags
  std::optional<std::int32_t> material;
  std::string path;  ///< its own
};

struct ObjectReader {
  MaterialTable& materials;
  Reading& reading;
  Contents contents;
  std::size_t placement_count = 0;
};

void count_placements(ObjectReader& reader, const Value& where, std::size_t more) {
  reader.placement_count += more;
  if (reader.placement_count <= limits::placements) return;
  where.fail(fmt::format("with groups and instances multiplied out, this makes {} copies of shapes; the limit is {}",
                         reader.placement_count, limits::placements));
}

/// `placements` start from the space in which the mesh was written.
void add_object(ObjectReader& reader, const Value& value, Object object, std::vector<Mat4> placements) {
  count_placements(reader, value, placements.size());
  if (object.mesh) {
    for (Mat4& placement : placements) placement = placement * object.mesh->from_stored;
    const auto lacks_uvs = [&](std::int32_t material) {
      return std::ranges::any_of(reader.materials.draft(material).maps, [&](const std::optional<MapDraft>& map) {
        return map && !map->missing && find_uvs(*object.mesh, map->sampler.uv_set) == nullptr;
      });
    };
    if (std::ranges::any_of(object.materials, lacks_uvs)) {
      reader.reading.findings.warnings.push_back(
          value.diagnostic("this mesh has a texture but no uvs for it, so all of it takes the colour at uv (0, 0)"));
    }
  }
  object.placements = std::move(placements);
  reader.contents.objects.push_back(std::move(object));
}

void add_shape(ObjectReader& reader, const Value& value, const Inherited& own, std::shared_ptr<const Mesh> mesh,
               const Mat4& placement) {
  Object object = own.settings;
  object.mesh = std::move(mesh);
  object.materials = {own.material ? *own.material : reader.materials.add(value["material"], own.path)};
  add_object(reader, value, std::move(object), {placement});
}

void add_round_shape(ObjectReader& reader, const Value& value, const Inherited& own, ShapeKind kind,
                     const ShapeSizes& sizes) {
  const double radius = sizes.radius;
  if (kind == ShapeKind::sphere && !sizes.segments)
    return add_shape(reader, value, own, nullptr, scaling(Vec3{radius}));
  const int segments = sizes.segments.value_or(256);
  const bool caps = sizes.caps;
  const double tube = sizes.tube_radius ? *sizes.tube_radius / radius : 0.25;
  if (tube > 1) value["tube_radius"].fail(fmt::format("must be at most {}, the radius", radius));
  value["segments"].record(segments);
  const auto make = [&] {
    switch (kind) {
      case ShapeKind::cylinder: return unit_cylinder(segments, caps);
      case ShapeKind::cone: return unit_cone(segments, caps);
      case ShapeKind::disk: return unit_disk(segments);
      case ShapeKind::torus: return unit_torus(segments, tube);
      default: return unit_sphere(segments);
    }
  };
  const bool has_height = kind == ShapeKind::cylinder || kind == ShapeKind::cone;
  add_shape(
      reader, value, own,
      reader.reading.assets.mesh(fmt::format("round {} {} {} {}", static_cast<int>(kind), segments, caps, tube), make),
      scaling({radius, has_height ? sizes.height / 2 : radius, radius}));
}

/// Turns a mesh whose `up` is z so that its up is y.
Mat4 read_upright(const Value& object) {
  return read_word<bool>(object["up"], {"y", "z"}, false) ? rotation({1, 0, 0}, -90) : Mat4{1};
}

/// `object` has its materials, and gets the part's mesh as the keys of `value` change it.
void add_part(ObjectReader& reader, const Value& value, Object object, const ModelPart& part) {
  AssetCache one_frame;  // what is made of a pose's own mesh must not pile up in the lasting cache
  Reading reading{part.is_deformed ? one_frame : reader.reading.assets, reader.reading.findings};
  // Where back faces are culled the winding is meant, as in an outline that is a hull turned inside out.
  const auto culls = [&](std::int32_t material) {
    return reader.materials.draft(material).material.back_faces == BackFaces::cull;
  };
  if (part.mesh->is_cloud) {
    object.mesh = read_point_mesh(part, value, reading.assets);
  } else {
    object.mesh = std::ranges::all_of(object.materials, culls) ? part.mesh : adjust_winding(part.mesh, value, reading);
    object.mesh = adjust_normals(object.mesh, value, reading.assets);
  }
  const Mat4 upright = read_upright(value);
  add_object(reader, value, std::move(object),
             list_of(part.placements, [&](const Mat4& own) { return upright * own; }));
}

void add_model(ObjectReader& reader, const Value& value, const Inherited& own) {
  if (own.material && value["materials"]) {
    value["materials"].fail("\"material\" replaces all of the model's materials, so none is left to change",
                            "remove one of them");
  }
  const std::shared_ptr<const Model> model = read_model_of(value, reader.reading);
  if (!own.material) {
    for (const Diagnostic& missing : model->missing) report_missing(reader.reading, missing);
  }
  const std::shared_ptr<const Model> pose = read_pose(model, value, reader.reading);
  const std::vector<ModelPart> parts = read_variant(*model, pose->parts, value["variant"]);
  const std::vector<std::int32_t> indices = own.material ? std::vector(model->materials.size(), *own.material)
                                                         : reader.materials.add_model(*model, parts, value, own.path);
  const Encoding encoding = value["byte_colors"] ? Encoding{read_word<bool>(value["byte_colors"], {"linear", "srgb"})}
                                                 : reader.reading.byte_colors;
  if (value["point_size"] && std::ranges::none_of(model->parts, &Mesh::is_cloud, &ModelPart::mesh))
    value["point_size"].fail("this model has no points");
  const bool is_encoded = model->has_byte_colors || (value["byte_colors"] && !model->has_linear_colors);
  for (ModelPart part : parts) {
    Object object = own.settings;
    if (is_encoded) part.mesh = with_decoded_colors(part.mesh, encoding, reader.reading.assets);
    for (const std::size_t material : part.materials) object.materials.push_back(indices[material]);
    object.may_have_doubled_faces =
        !part.mesh->is_cloud && (model->materials.size() > 1 || sides_may_differ(*part.mesh));
    add_part(reader, value, std::move(object), part);
  }
  reader.contents.models.push_back({own.settings.name, pose, read_upright(value)});
}

void add_mesh(ObjectReader& reader, const Value& value, const Inherited& own) {
  if (value["file"]) return add_model(reader, value, own);
  if (value["materials"])
    value["materials"].fail("only a mesh from a file has materials to change", "use \"material\"");
  for (const std::string_view key : {"animation", "loop", "variant", "point_size", "byte_colors"}) {
    if (value[key]) value[key].fail("only a mesh from a file has this key");
  }
  const auto wound = adjust_winding(read_inline_mesh(value, reader.reading), value, reader.reading);
  add_shape(reader, value, own, adjust_normals(wound, value, reader.reading.assets), read_upright(value));
}

void check_placement(const Value& value, const Object& object, const Mat4& placement) {
  if (!is_within_limits(placement))
    value.fail(fmt::format("its transforms take it past the limit of {}", limits::magnitude));
  if (!object.mesh && glm::determinant(Mat3{placement}) == 0 && normal_matrix(placement) != Mat3{0}) {
    value.fail("its transforms squash a sphere flat", "leave it some thickness, or give it \"segments\"");
  }
}

/// Applies the entry's `transform` and `instances` to all that it has added.
void place_copies(ObjectReader& reader, const Value& value, std::size_t first_object, std::size_t first_model) {
  if (!value["transform"] && !value["instances"]) return;
  const std::span objects = std::span{reader.contents.objects}.subspan(first_object);
  const MeasureBounds measure = [&](const Mat4& transform) {
    Bounds bounds;
    for (Object object : objects) {
      for (Mat4& placement : object.placements) placement = transform * placement;
      extend(bounds, world_bounds(object));
    }
    return bounds;
  };
  const Mat4 transform = read_transform(value["transform"], Mat4{1}, measure, reader.reading.up);
  std::vector<Mat4> copies;
  if (!value["instances"]) copies.push_back(transform);
  for (const Value& instance : value["instances"].elements())
    copies.push_back(read_transform(instance, transform, measure, reader.reading.up));

  std::size_t before = 0;
  for (const Object& object : objects) before += object.placements.size();
  reader.placement_count -= before;
  count_placements(reader, value, before * copies.size());
  for (Object& object : objects) {
    std::vector<Mat4> placements;
    placements.reserve(copies.size() * object.placements.size());
    for (const Mat4& copy : copies) {
      for (const Mat4& placement : object.placements)
        check_placement(value, object, placements.emplace_back(copy * placement));
    }
    object.placements = std::move(placements);
  }
  if (copies.empty()) reader.contents.models.resize(first_model);
  for (PlacedModel& model : std::span{reader.contents.models}.subspan(first_model))
    model.placement = copies[0] * model.placement;
}

Inherited read_own_settings(ObjectReader& reader, const Value& value, Inherited own, const std::string& path) {
  own.path = path;
  own.settings.name = read_text(value["name"], path);
  read_keys(value, keys_of(own.settings));
  if (value["material"]) own.material = reader.materials.add(value["material"], path);
  return own;
}

/// `path` leads to the list.
void read_list(ObjectReader& reader, const Value& list, const Inherited& inherited, const std::string& path) {
  AssetCache& assets = reader.reading.assets;
  std::size_t index = 0;
  for (const Value& value : list.elements()) {
    const auto kind = static_cast<ShapeKind>(read_kind_index(value, shape_kinds()));
    const std::string own_path = fmt::format("{}.{}", path, index++);
    const Inherited own = read_own_settings(reader, value, inherited, own_path);
    const std::size_t first_object = reader.contents.objects.size();
    const std::size_t first_model = reader.contents.models.size();
    ShapeSizes sizes;
    read_keys(value, shape_keys(kind, sizes));
    switch (kind) {
      case ShapeKind::box: add_shape(reader, value, own, assets.mesh("box", unit_box), scaling(sizes.box)); break;
      case ShapeKind::quad:
        add_shape(reader, value, own, assets.mesh("quad", unit_quad), scaling({sizes.quad, 1}));
        break;
      case ShapeKind::mesh: add_mesh(reader, value, own); break;
      case ShapeKind::group:
        if (!value["objects"]) value["objects"].fail_expecting("a list of objects");
        read_list(reader, value["objects"], own, own_path + ".objects");
        break;
      default: add_round_shape(reader, value, own, kind, sizes);
    }
    place_copies(reader, value, first_object, first_model);
    if (value["name"])
      reader.contents.names.push_back({own.settings.name, first_object, reader.contents.objects.size()});
  }
}

}  // namespace

const Kinds& shape_kinds() {
  static Object object;
  static ShapeSizes sizes;
  static const Kinds kinds = [] {
    Kinds family{"shape"};
    for (const char* word : {"box", "quad", "sphere", "cylinder", "cone", "disk", "torus", "mesh", "group"})
      family.kinds.push_back({word, keys_of(object) + shape_keys(static_cast<ShapeKind>(family.kinds.size()), sizes)});
    return family;
  }();
  return kinds;
}

Contents read_objects(const Value& list, Frequency frequency, MaterialTable& materials, Reading& reading) {
  preload_models(list, reading.assets);
  ObjectReader reader{materials, reading};
  read_list(reader, list, {{.frequency = frequency}}, "objects");
  return std::move(reader.contents);
}

std::vector<PlacedModel> select_models(const Value& object_name, std::span<const PlacedModel> models) {
  Words names;
  std::vector<PlacedModel> selected;
  for (const PlacedModel& model : models) {
    if (names.emplace_back(model.object_name) == read_text(object_name, model.object_name)) selected.push_back(model);
  }
  if (object_name && selected.empty())
    object_name.fail("no mesh from a file has this name", suggest(read_text(object_name), names));
  return selected;
}

}  // namespace lambent
