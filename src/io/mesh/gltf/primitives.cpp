#include <numeric>

#include "core/text.h"
#include "io/mesh/gltf/accessors.h"
#include "io/mesh/polygons.h"

namespace lambent {
namespace {

/// In the order of glTF's numbers for them.
enum class PrimitiveMode : std::uint8_t { points, lines, line_loop, line_strip, triangles, strip, fan };

/// Empty for an attribute that Lambent has no use for.
std::optional<AccessorUse> use_of_attribute(std::string_view name) {
  if (name == "POSITION" || name == "NORMAL") return {{name, 3, 3, Vec4f{0}, true}};
  if (name == "TANGENT") return {{name, 3, 4, Vec4f{0}, true}};
  if (name == "COLOR_0") return {{name, 3, 4, Vec4f{1}, true}};
  if (name.starts_with("TEXCOORD_")) return {{name, 2, 3, Vec4f{0}, true}};
  if (name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_")) return {{name, 1, 4}};
  return std::nullopt;
}

std::vector<Triangle> assemble_triangles(const Value& primitive, PrimitiveMode mode,
                                         std::span<const std::uint32_t> corners) {
  if (mode == PrimitiveMode::points) return {corners.begin(), corners.end()};
  std::vector<Triangle> triangles;
  if (mode < PrimitiveMode::triangles) {
    const std::size_t count = corners.size();
    for (std::size_t i = 1; i < count + (mode == PrimitiveMode::line_loop ? 1 : 0);
         i += mode == PrimitiveMode::lines ? 2 : 1)
      triangles.emplace_back(corners[i - 1], corners[i % count], corners[i % count]);
    return triangles;
  }
  const bool is_list = mode == PrimitiveMode::triangles;
  if (is_list && corners.size() % 3 != 0)
    primitive.fail(fmt::format("a list of triangles has {} corners, which is no multiple of 3", corners.size()));
  triangles.reserve(corners.size() / 3);
  for (std::size_t i = 0; i + 2 < corners.size(); i += is_list ? 3 : 1) {
    Triangle& added =
        triangles.emplace_back(corners[mode == PrimitiveMode::fan ? 0 : i], corners[i + 1], corners[i + 2]);
    if (mode == PrimitiveMode::strip && i % 2 == 1) std::swap(added.x, added.y);
  }
  return triangles;
}

/// Returns the vertices that `corners` use, in order, and numbers the corners by that list. Many primitives may share
/// one long list of vertices.
std::vector<std::uint32_t> keep_used_vertices(GltfFile& file, std::span<std::uint32_t> corners,
                                              std::size_t vertex_count) {
  const auto [lowest, highest] = std::ranges::minmax(corners);
  if (highest >= vertex_count)
    fail_in(file.path,
            fmt::format("a face has an index past the end of its vertices: {} of {}", highest, vertex_count));
  const std::size_t range = std::size_t{highest} - lowest + 1;
  spend(file, range, sizeof(std::uint32_t));
  std::vector<std::uint32_t> numbers(range);
  for (const std::uint32_t corner : corners) numbers[corner - lowest] = 1;
  std::vector<std::uint32_t> used;
  for (std::uint32_t i = 0; i < range; ++i) {
    if (std::exchange(numbers[i], used.size()) != 0) used.push_back(lowest + i);
  }
  for (std::uint32_t& corner : corners) corner = numbers[corner - lowest];
  file.bytes_left += range * sizeof(std::uint32_t);
  return used;
}

/// What Draco has unpacked stands in for the file's own accessor.
Accessor attribute_accessor(const GltfFile& file, const NamedAccessors& unpacked, std::string_view name,
                            const Value& index) {
  return unpacked.contains(name) ? unpacked.at(name) : find_accessor(file, index);
}

/// `base` is null for a primitive's own attributes, and holds those for one of its morph targets.
VertexAttributes read_attributes(GltfFile& file, const Value& indices, const NamedAccessors& unpacked,
                                 std::size_t vertex_count, std::span<const std::uint32_t> rows,
                                 const VertexAttributes* base) {
  VertexAttributes attributes;
  for (const Entry& entry : indices.entries()) {
    const std::string name{entry.name};
    std::optional<AccessorUse> use = use_of_attribute(name);
    const bool is_of_skin = name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_");
    if (!use || (base != nullptr && (is_of_skin || !base->contains(name)))) continue;
    if (base != nullptr) use->defaults = Vec4f{0};
    const Accessor accessor = attribute_accessor(file, unpacked, name, entry.value);
    if (accessor.count < vertex_count && is_of_skin)
      entry.value.fail(fmt::format("accessor {} ({}) has {} for {} positions", accessor.index, name,
                                   counted(accessor.count, "element"), vertex_count));
    attributes[name] =
        read_vectors(file, accessor, *use, std::span{rows.begin(), std::ranges::lower_bound(rows, accessor.count)});
    attributes[name].resize(rows.size(), Vec4f{NAN});
  }
  return attributes;
}

}  // namespace

std::optional<RigPrimitive> read_primitive(GltfFile& file, const Value& primitive) {
  auto mode = static_cast<PrimitiveMode>(read_integer(primitive["mode"], 0, static_cast<int>(PrimitiveMode::fan),
                                                      static_cast<int>(PrimitiveMode::triangles)));
  const bool is_cloud = mode == PrimitiveMode::points;
  const bool is_lines = !is_cloud && mode < PrimitiveMode::triangles;
  if ((is_cloud || is_lines) && primitive["extensions"]["KHR_draco_mesh_compression"]) {
    file.model.not_drawn.insert("points and lines that Draco has packed");
    return std::nullopt;
  }
  const Value attributes = primitive["attributes"];
  if (!attributes["POSITION"]) {
    file.model.not_drawn.insert("primitives without positions");
    return std::nullopt;
  }
  const NamedAccessors unpacked = unpack_draco(file, primitive);
  if (!unpacked.empty()) mode = PrimitiveMode::triangles;
  const std::size_t vertex_count = attribute_accessor(file, unpacked, "POSITION", attributes["POSITION"]).count;
  std::optional<Accessor> indices;
  if (!unpacked.empty() || primitive["indices"])
    indices = attribute_accessor(file, unpacked, "indices", primitive["indices"]);
  const std::size_t corner_count = indices ? indices->count : vertex_count;
  const std::size_t most_triangles = mode == PrimitiveMode::triangles ? corner_count / 3 : corner_count;
  check_count(most_triangles, limits::triangles, "triangles", file.path);
  if (is_cloud && corner_count == 1) file.model.not_drawn.insert("single points");  // no spacing gives their size
  if (corner_count <= (is_cloud ? 1U : 0U)) return std::nullopt;
  spend(file, most_triangles, is_lines ? prism_bytes : sizeof(Triangle));
  std::vector<std::uint32_t> corners =
      indices ? read_indices(file, *indices) : std::vector<std::uint32_t>(vertex_count);
  if (!indices) std::iota(corners.begin(), corners.end(), 0);
  const std::vector<std::uint32_t> rows = keep_used_vertices(file, corners, vertex_count);
  std::vector<Triangle> triangles = assemble_triangles(primitive, mode, corners);
  if (triangles.empty()) return std::nullopt;

  RigPrimitive result;  // GCC 12 would destroy `rigid` twice if a later member's initializer threw
  result.attributes = read_attributes(file, attributes, unpacked, vertex_count, rows, nullptr);
  for (const Value& target : primitive["targets"].elements())
    result.morph_targets.push_back(read_attributes(file, target, {}, vertex_count, rows, &result.attributes));
  Mesh mesh = mesh_of_attributes(result.attributes, std::move(triangles));
  mesh.is_cloud = is_cloud;
  result.rigid = {.mesh = std::make_shared<const Mesh>(std::move(mesh)), .placements = {}, .is_lines = is_lines};
  if (result.morph_targets.empty() && !result.attributes.contains("JOINTS_0")) result.attributes.clear();
  return result;
}

}  // namespace lambent
