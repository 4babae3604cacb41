#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/memory.h"
#include "core/text.h"
#include "io/mesh/formats.h"
#include "io/mesh/mtl.h"
#include "io/mesh/polygons.h"
#include "scene/normals.h"

namespace lambent {
namespace {

/// The indices of one kind in the current face, and the largest in the file. They count from 1; 0 is none.
struct IndexStream {
  bool is_required = false;
  std::vector<std::uint32_t> corners;
  std::uint32_t largest = 0;
  std::string_view largest_at;
};

/// All that has been read so far. Each list of vertex data starts with an entry for index 0: no position, uv (0, 0),
/// and the zero normal that stands for the triangle's own.
struct ObjReader {
  Scanner scanner;
  bool draws_lines;
  Model model;
  Mesh mesh{.normals = {{Vec3f{0}}}, .uvs = {{Vec2f{0}}}};
  std::vector<Vec3> positions{Vec3{0}};
  std::vector<std::uint32_t> colored;  ///< the vertices that have the entries of `colors`
  std::vector<Vec3f> colors;
  std::vector<Fan> fans;
  IndexStream position_indices{.is_required = true};
  IndexStream uv_indices;
  IndexStream normal_indices;

  std::uint32_t smoothing_group = 0;
  std::vector<std::uint32_t> smoothing_groups;  ///< for each triangle, up to the last that needs normals made

  std::vector<std::string_view> libraries;
  std::string_view material;
  std::optional<std::int32_t> slot;  ///< of `material`, once a face has used it
  std::map<std::string_view, std::int32_t> slots;
};

void read_position(ObjReader& obj, std::string_view keyword) {
  Scanner& scanner = obj.scanner;
  const Vec3 position{scanner.any_number(), scanner.any_number(), scanner.any_number()};  // braces keep the order
  obj.positions.push_back(position);
  if (!scanner.has_word()) return;
  std::array<double, 5> extra{};  // a weight, which only curves use, or a colour and perhaps its alpha
  std::size_t count = 0;
  while (count < extra.size() && scanner.has_word()) extra[count++] = scanner.any_number();
  if (count == 1) return;
  if (count == 2 || count == 5) scanner.fail(keyword, "a vertex is x y z, then perhaps w or r g b");
  obj.colored.push_back(static_cast<std::uint32_t>(obj.positions.size() - 1));
  obj.colors.emplace_back(glm::max(Vec3{extra[0], extra[1], extra[2]}, 0.0));
}

inline void add_index(IndexStream& stream, std::uint64_t index, std::string_view corner) {
  const auto kept = static_cast<std::uint32_t>(std::min<std::uint64_t>(index, UINT32_MAX));
  stream.corners.push_back(kept);
  if (kept <= stream.largest) return;
  stream.largest = kept;
  stream.largest_at = corner;
}

/// Takes the index that `rest` starts with, and the slash after it. `count` includes the entry for index 0.
void take_index(const Scanner& scanner, std::string_view corner, std::string_view& rest, std::size_t count,
                IndexStream& stream) {
  std::int64_t index = 0;
  if (rest.starts_with('+')) rest.remove_prefix(1);
  if (!rest.empty() && rest[0] != '/') {
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), index);
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    if (error != std::errc{} || (!rest.empty() && rest[0] != '/')) {
      scanner.fail(corner, fmt::format("expected a corner such as 1, 1/2, 1//3 or 1/2/3, found \"{:.40}\"", corner));
    }
    if (index < 0 && (index += static_cast<std::int64_t>(count)) <= 0) {
      if (stream.is_required)
        scanner.fail(corner, fmt::format("this index reaches back past the {} vertices read so far", count - 1));
      index = UINT32_MAX;
    }
  }
  if (!rest.empty()) rest.remove_prefix(1);
  add_index(stream, static_cast<std::uint64_t>(index), corner);
}

/// Takes the corners at the scanner that are nothing but positive indices and slashes, as nearly all are, in one pass.
void take_plain_corners(ObjReader& obj) {
  const std::array streams{&obj.position_indices, &obj.uv_indices, &obj.normal_indices};
  const std::string_view text = obj.scanner.rest();
  std::size_t taken = 0;
  while (taken < text.size() && text[taken] == ' ') {
    std::array<std::uint64_t, 3> indices{};
    std::size_t end = taken + 1;
    for (std::uint64_t& index : indices) {
      for (; end < text.size() && text[end] >= '0' && text[end] <= '9' && index < INT32_MAX; ++end)
        index = 10 * index + static_cast<std::uint64_t>(text[end] - '0');
      if (end == text.size() || text[end] != '/' || &index == &indices.back()) break;
      ++end;
    }
    if (indices[0] == 0 || end == text.size() || (text[end] != ' ' && !is_line_break(text[end]))) break;
    for (std::size_t k = 0; k < 3; ++k) add_index(*streams[k], indices[k], {&text[taken + 1], end - taken - 1});
    taken = end;
  }
  obj.scanner.rewind(obj.scanner.offset() + taken);
}

void read_corners(ObjReader& obj) {
  for (IndexStream* stream : {&obj.position_indices, &obj.uv_indices, &obj.normal_indices}) stream->corners.clear();
  take_plain_corners(obj);
  for (std::string_view corner = obj.scanner.word(); !corner.empty(); corner = obj.scanner.word()) {
    std::string_view rest = corner;
    take_index(obj.scanner, corner, rest, obj.positions.size(), obj.position_indices);
    take_index(obj.scanner, corner, rest, obj.mesh.uvs.values.size(), obj.uv_indices);
    take_index(obj.scanner, corner, rest, obj.mesh.normals.values.size(), obj.normal_indices);
    if (!rest.empty()) obj.scanner.fail(corner, "a corner has at most three indices");
    if (obj.position_indices.corners.back() == 0) obj.scanner.fail(corner, "there is no vertex 0", "OBJ counts from 1");
  }
}

/// An attribute gets indices from the first face that has one; until then it costs nothing.
void add_attribute_fan(std::vector<Triangle>& indices, const IndexStream& stream, std::size_t triangles_before) {
  if (stream.largest == 0) return;
  indices.resize(triangles_before, Triangle{0});
  add_fan(indices, stream.corners);
}

/// Gives the current material to the triangles from `before` on.
void assign_material(ObjReader& obj, std::size_t before) {
  if (!obj.slot)
    obj.slot = obj.slots.try_emplace(obj.material, static_cast<std::int32_t>(obj.slots.size())).first->second;
  if (obj.slots.size() == 1) return;
  obj.mesh.material_slots.resize(before, 0);
  obj.mesh.material_slots.resize(obj.mesh.triangles.size(), *obj.slot);
}

void read_polyline(ObjReader& obj) {
  read_corners(obj);
  const std::vector<std::uint32_t>& ends = obj.position_indices.corners;
  const std::size_t before = obj.mesh.triangles.size();
  for (std::size_t i = 1; i < ends.size(); ++i) obj.mesh.triangles.emplace_back(ends[i - 1], ends[i], ends[i]);
  assign_material(obj, before);
}

void read_face(ObjReader& obj, std::string_view keyword) {
  read_corners(obj);
  Mesh& mesh = obj.mesh;
  const std::size_t before = mesh.triangles.size();
  if (const std::size_t count = obj.position_indices.corners.size(); count < 3)
    obj.scanner.fail(keyword, fmt::format("a face needs 3 corners, not {}", count), "is the file cut off?");
  if (const auto excess = add_polygon(mesh, obj.position_indices.corners, obj.fans)) obj.scanner.fail(keyword, *excess);
  add_attribute_fan(mesh.uvs.indices, obj.uv_indices, before);
  add_attribute_fan(mesh.normals.indices, obj.normal_indices, before);
  const std::uint32_t normal = obj.normal_indices.corners[0];
  if (obj.smoothing_group != 0 && (normal == 0 || normal >= mesh.normals.values.size())) {
    obj.smoothing_groups.resize(before, 0);
    obj.smoothing_groups.resize(mesh.triangles.size(), obj.smoothing_group);
  }
  assign_material(obj, before);
}

void read_smoothing_group(ObjReader& obj) {
  const std::string_view word = obj.scanner.word();
  const bool off = word.empty() || equal_ignoring_case(word, "off") || equal_ignoring_case(word, "null");
  const auto group =
      off || equal_ignoring_case(word, "on") ? std::int64_t{off ? 0 : 1} : parse_number<std::int64_t>(word);
  if (!group) obj.scanner.fail(word, "a smoothing group is a whole number, or off");
  obj.smoothing_group = static_cast<std::uint32_t>(*group);
}

/// A statement that adds no triangle.
void skip_statement(ObjReader& obj, std::string_view keyword, std::string_view word) {
  static const std::map<std::string_view, std::string_view> undrawn{{"l", "lines"},
                                                                    {"p", "points"},
                                                                    {"curv", "curves"},
                                                                    {"curv2", "curves"},
                                                                    {"surf", "free-form surfaces"},
                                                                    {"vw", "skin weights"},
                                                                    {"t", "subdivision tags"}};
  static const std::set<std::string_view> harmless{
      "g",         "o",      "vp",     "mg",     "lod", "bevel", "c_interp", "d_interp", "shadow_obj",
      "trace_obj", "maplib", "usemap", "cstype", "deg", "bmat",  "step",     "parm",     "trim",
      "hole",      "scrv",   "sp",     "end",    "con", "ctech", "stech"};
  if (const auto found = undrawn.find(keyword); found != undrawn.end()) {
    obj.model.not_drawn.emplace(found->second);
  } else if (harmless.contains(keyword)) {
    obj.scanner.name();  // a name may end in a backslash
  } else if (keyword.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string_view::npos) {
    // It may be a vertex or a face that lost its space; dropping a vertex would shift every index after it.
    obj.scanner.fail(word, fmt::format("\"{:.40}\" is not an OBJ statement", word),
                     "look for a missing or non-breaking space, or a comment without its #");
  } else if (obj.model.warnings.empty()) {
    obj.model.warnings.push_back(obj.scanner.diagnostic(word, fmt::format("unknown statement {:.40}, ignored", word)));
  }
}

void read_statement(ObjReader& obj, std::string_view keyword, std::string_view word) {
  Scanner& scanner = obj.scanner;
  if (keyword == "v") {
    read_position(obj, word);
  } else if (keyword == "f" || keyword == "fo") {
    read_face(obj, word);
  } else if (keyword == "vn") {
    obj.mesh.normals.values.push_back(unit_normal({scanner.any_number(), scanner.any_number(), scanner.any_number()}));
  } else if (keyword == "vt") {
    obj.mesh.uvs.values.emplace_back(Vec2{scanner.any_number(), scanner.has_word() ? scanner.any_number() : 0});
  } else if (keyword == "l" && obj.draws_lines) {
    read_polyline(obj);
  } else if (keyword == "s") {
    read_smoothing_group(obj);
  } else if (keyword == "usemtl") {
    obj.material = scanner.name();
    obj.slot.reset();
  } else if (keyword == "mtllib") {
    obj.libraries.push_back(scanner.name());
  } else if (const std::string lower = lower_case(keyword); lower != keyword) {
    read_statement(obj, lower, word);
  } else {
    skip_statement(obj, keyword, word);
  }
}

/// Indices past the end lead to a NaN.
template <typename Value>
void mark_absent(Attribute<Value>& attribute, const IndexStream& stream) {
  const auto count = static_cast<std::uint32_t>(attribute.values.size());
  if (stream.largest < count) return;
  for (Triangle& corners : attribute.indices) corners = glm::min(corners, count);
  attribute.values.emplace_back(NAN);
}

void add_smoothing_group_normals(Mesh& mesh, std::vector<std::uint32_t> groups) {
  groups.resize(mesh.triangles.size(), 0);
  const Attribute<Vec3f> made = smoothing_group_normals(mesh, groups);
  const auto first = static_cast<std::uint32_t>(mesh.normals.values.size());
  mesh.normals.values.insert(mesh.normals.values.end(), made.values.begin(), made.values.end());
  mesh.normals.indices.resize(groups.size(), Triangle{0});
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const bool has_own = glm::length(mesh.normals.values[mesh.normals.indices[i].x]) > 0;
    if (groups[i] != 0 && !has_own) mesh.normals.indices[i] = made.indices[i] + first;
  }
}

Mesh finish_mesh(ObjReader& obj) {
  Mesh& mesh = obj.mesh;
  const std::size_t vertex_count = obj.positions.size() - 1;
  if (obj.position_indices.largest > vertex_count)
    obj.scanner.fail(obj.position_indices.largest_at,
                     fmt::format("this index is past the end: the file has {} vertices", vertex_count));
  mark_absent(mesh.uvs, obj.uv_indices);
  mark_absent(mesh.normals, obj.normal_indices);
  if (std::set<std::string>& others = obj.model.not_drawn;
      mesh.triangles.empty() && !obj.draws_lines && others.size() == others.count("points")) {
    others.clear();
    make_cloud(mesh, obj.positions.size());
    mesh.triangles.erase(mesh.triangles.begin());
  }
  obj.model.has_byte_colors = scale_byte_colors(obj.colors);
  if (!obj.colors.empty()) mesh.colors.values.assign(obj.positions.size(), Vec3f{1});
  for (std::size_t i = 0; i < obj.colors.size(); ++i) mesh.colors.values[obj.colored[i]] = obj.colors[i];
  store_positions(mesh, obj.positions);
  mend_concave(mesh, obj.fans);
  if (!obj.smoothing_groups.empty()) add_smoothing_group_normals(mesh, std::move(obj.smoothing_groups));
  const bool has_point_normals = mesh.is_cloud && mesh.normals.values.size() == obj.positions.size();
  if (mesh.normals.indices.empty() && !has_point_normals) mesh.normals = {};
  if (mesh.uvs.indices.empty()) mesh.uvs = {};
  return std::move(mesh);
}

ObjReader read_statements(std::string_view text, const Path& file, bool draws_lines) {
  ObjReader obj{Scanner{text, file}, draws_lines};
  obj.scanner.require_text();
  // Room that is not used costs nothing, and a typical file needs about this much.
  const std::size_t vertices = text.size() / 100;
  reserve_large(obj.positions, vertices);
  reserve_large(obj.mesh.normals.values, vertices);
  for (std::vector<Triangle>* list : {&obj.mesh.triangles, &obj.mesh.normals.indices, &obj.mesh.uvs.indices})
    reserve_large(*list, 2 * vertices);
  while (obj.scanner.next_line()) {
    const std::string_view keyword = obj.scanner.word();
    read_statement(obj, keyword, keyword);
  }
  return obj;
}

}  // namespace

Model parse_obj(std::string_view text, const Path& file) {
  ObjReader obj = read_statements(text, file, false);
  // Beside faces, lines are nearly always edges that the author left loose, and that no renderer of theirs showed.
  if (obj.mesh.triangles.empty() && obj.model.not_drawn.contains("lines")) obj = read_statements(text, file, true);
  Mesh mesh = finish_mesh(obj);
  std::vector<std::string_view> used(obj.slots.size());
  for (const auto& [name, slot] : obj.slots) used[static_cast<std::size_t>(slot)] = name;
  add_obj_materials(obj.model, used, obj.libraries, obj.scanner, file);
  add_only_part(std::move(mesh), obj.model);
  obj.model.parts[0].is_lines = obj.draws_lines;
  thicken_lines(obj.model, file);
  return std::move(obj.model);
}

}  // namespace lambent
