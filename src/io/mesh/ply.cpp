#include <bitset>
#include <utility>

#include "core/memory.h"
#include "io/mesh/companions.h"
#include "io/mesh/formats.h"
#include "io/mesh/ply_file.h"
#include "io/mesh/polygons.h"

namespace lambent {
namespace {

/// What a property means. The last three are lists or ignored.
enum Role : std::uint8_t { x, y, z, nx, ny, nz, red, green, blue, u, v, texture, corner_list, uv_list, unused };

Role role_of(const PlyProperty& property) {
  // The names that exporters give each role, in its order.
  static const std::array<std::vector<std::string_view>, unused> names{{
      {"x"},
      {"y"},
      {"z"},
      {"nx", "normal_x"},
      {"ny", "normal_y"},
      {"nz", "normal_z"},
      {"red", "r", "diffuse_red", "f_dc_0"},
      {"green", "g", "diffuse_green", "f_dc_1"},
      {"blue", "b", "diffuse_blue", "f_dc_2"},
      {"u", "s", "texture_u", "texture_s"},
      {"v", "t", "texture_v", "texture_t"},
      {"texnumber"},
      {"vertex_indices", "vertex_index"},
      {"texcoord"},
  }};
  const auto* found =
      std::ranges::find_if(names, [&](const auto& some) { return std::ranges::count(some, property.name) > 0; });
  const auto role = static_cast<Role>(found - names.begin());
  return (role >= corner_list) == property.count_type.has_value() ? role : unused;
}

/// How to read the rows of one element, and the row read last.
struct Row {
  struct Field : PlyProperty {
    Role role;
  };
  std::vector<Field> fields;
  std::bitset<unused + 1> has;
  std::optional<double> white;  ///< the value of a full colour channel, if colours are integers
  bool is_splat = false;        ///< its colour is the constant term of spherical harmonics
  std::array<double, corner_list> values{};
  std::vector<double> corners;
  std::vector<double> uvs;
};

Row row_of(const PlyElement& element, bool used) {
  Row row;
  for (const PlyProperty& property : element.properties) {
    const Role role = used && !row.has[role_of(property)] ? role_of(property) : unused;
    row.fields.push_back({property, role});
    row.has.set(role);
    if (role == red) row.is_splat = property.name == "f_dc_0";
    if (role == red && property.type < NumberType::float32)
      row.white = property.type == NumberType::uint16 ? 65535 : 255;
  }
  return row;
}

bool has_three(const Row& row, std::size_t first) { return row.has[first] && row.has[first + 1] && row.has[first + 2]; }
Vec3 three(const Row& row, std::size_t first) {
  return {row.values[first], row.values[first + 1], row.values[first + 2]};
}

void read_list(PlyBody& body, const Row::Field& field, Row& row) {
  const double count = body.next(*field.count_type);
  if (!(count >= 0 && count <= UINT32_MAX) || count != static_cast<std::uint32_t>(count)) {
    body.fail(fmt::format("a list cannot have {} values", count));
  }
  std::vector<double>& list = field.role == corner_list ? row.corners : row.uvs;
  if (field.role != unused) list.clear();
  for (auto left = static_cast<std::uint32_t>(count); left > 0; --left) {
    if (field.role == unused) {
      body.skip(field.type);
    } else {
      list.push_back(body.next(field.type));
    }
  }
}

void read_row(PlyBody& body, Row& row) {
  for (const Row::Field& field : row.fields) {
    if (field.count_type) {
      read_list(body, field, row);
    } else if (field.role == unused) {
      body.skip(field.type);
    } else {
      row.values[field.role] = body.next(field.type);
    }
  }
  body.end_row();
}

/// The mesh so far. Colours and uvs of faces are kept apart, since they win over those of vertices.
struct PlyMesh {
  std::size_t vertex_count = 0;
  std::size_t texture_count = 0;
  Mesh mesh;
  std::vector<Vec3> positions;
  Attribute<Vec3f> face_colors;
  Attribute<Vec2f> face_uvs;
  bool colors_are_floats = false;
  std::vector<Fan> fans;
  std::vector<std::uint32_t> corners;  ///< working space
  bool has_short_faces = false;
};

Vec3f color_in(const Row& row, PlyMesh& ply) {
  const double first_harmonic = 0.5 / std::sqrt(pi);
  if (row.is_splat) return glm::clamp(0.5 + first_harmonic * three(row, red), 0.0, 1.0);
  ply.colors_are_floats = !row.white;
  return glm::max(three(row, red), 0.0) / row.white.value_or(1);
}

void add_vertex(const Row& row, PlyMesh& ply) {
  ply.positions.push_back(three(row, x));
  if (has_three(row, nx)) ply.mesh.normals.values.push_back(unit_normal(three(row, nx)));
  if (has_three(row, red)) ply.mesh.colors.values.push_back(color_in(row, ply));
  if (row.has[u] && row.has[v]) ply.mesh.uvs.values.emplace_back(row.values[u], row.values[v]);
}

std::uint32_t checked_index(double index, std::size_t count, std::string_view noun, const PlyBody& body) {
  if (!(index >= 0 && index < static_cast<double>(count)) || index != static_cast<std::uint32_t>(index)) {
    body.fail(fmt::format("there is no {} {}: the file has {}, counted from 0", noun, index, count));
  }
  return static_cast<std::uint32_t>(index);
}

void add_face_uvs(const Row& row, PlyMesh& ply) {
  const Vec2f absent{row.uvs.empty() ? 0 : NAN};
  for (std::size_t i = 0; i < ply.corners.size(); ++i) {
    ply.corners[i] = static_cast<std::uint32_t>(ply.face_uvs.values.size());
    ply.face_uvs.values.push_back(2 * i + 1 < row.uvs.size() ? Vec2f{row.uvs[2 * i], row.uvs[2 * i + 1]} : absent);
  }
  add_fan(ply.face_uvs.indices, ply.corners);
}

void add_face(const Row& row, const PlyBody& body, PlyMesh& ply) {
  ply.corners.clear();
  for (const double index : row.corners) ply.corners.push_back(checked_index(index, ply.vertex_count, "vertex", body));
  if (ply.corners.size() < 3) {
    ply.has_short_faces = true;
    return;
  }
  if (const auto excess = add_polygon(ply.mesh, ply.corners, ply.fans)) body.fail(*excess);
  const std::size_t triangles = ply.mesh.triangles.size();
  if (has_three(row, red)) {
    ply.face_colors.indices.resize(triangles, Triangle{static_cast<std::uint32_t>(ply.face_colors.values.size())});
    ply.face_colors.values.push_back(color_in(row, ply));
  }
  if (row.has[uv_list]) add_face_uvs(row, ply);
  if (row.has[texture] && ply.texture_count > 1) {
    const auto slot = checked_index(std::max(row.values[texture], 0.0), ply.texture_count, "texture", body);
    ply.mesh.material_slots.resize(triangles, static_cast<std::int32_t>(slot));
  }
}

/// An index of -1 ends a strip and starts the next.
void add_strips(const Row& row, const PlyBody& body, PlyMesh& ply) {
  ply.corners.clear();
  for (const double index : row.corners) {
    if (index == -1) {
      ply.corners.clear();
      continue;
    }
    ply.corners.push_back(checked_index(index, ply.vertex_count, "vertex", body));
    const std::size_t n = ply.corners.size();
    if (n < 3) continue;
    const std::array corners{ply.corners[n - 2 - n % 2], ply.corners[n - 3 + n % 2], ply.corners[n - 1]};
    if (const auto excess = add_polygon(ply.mesh, corners, ply.fans)) body.fail(*excess);
  }
}

// Large files are mostly of two plain kinds of row. These take such rows in one go, and return how many; all else,
// faults too, is left to the general reader.

/// Floats x, y, z and perhaps nx, ny, nz.
std::size_t take_plain_vertices(PlyBody& body, const Row& row, std::size_t count, PlyMesh& ply) {
  const std::size_t floats = row.fields.size();
  for (std::size_t i = 0; i < floats; ++i) {
    if (row.fields[i].role != i || row.fields[i].type != NumberType::float32) return 0;
  }
  if (floats != 3 && floats != 6) return 0;
  return body.take_rows(count, floats * sizeof(float), [&](const char* bytes) {
    ply.positions.emplace_back(load_unaligned<Vec3f>(bytes));
    if (floats == 6) ply.mesh.normals.values.push_back(unit_normal(load_unaligned<Vec3f>(bytes + sizeof(Vec3f))));
    return true;
  });
}

/// A byte that is 3, and three indices of 32 bits.
std::size_t take_plain_triangles(PlyBody& body, const Row& row, std::size_t count, PlyMesh& ply) {
  if (row.fields.size() != 1 || row.fields[0].count_type != NumberType::uint8) return 0;
  if (row.fields[0].type != NumberType::int32 && row.fields[0].type != NumberType::uint32) return 0;
  const std::size_t vertex_count = std::min<std::size_t>(ply.vertex_count, INT32_MAX);
  return body.take_rows(std::min(count, limits::triangles), 1 + sizeof(Triangle), [&](const char* bytes) {
    const auto triangle = load_unaligned<Triangle>(bytes + 1);
    if (bytes[0] != 3 || std::max({triangle.x, triangle.y, triangle.z}) >= vertex_count) return false;
    ply.mesh.triangles.push_back(triangle);
    return true;
  });
}

/// Makes room for an element's rows, and returns how many it could take in one go.
std::size_t begin_element(PlyBody& body, const PlyElement& element, const Row& row, PlyMesh& ply) {
  if (element.name == "vertex") {
    reserve_large(ply.positions, element.count);
    if (has_three(row, nx)) reserve_large(ply.mesh.normals.values, element.count);
    return take_plain_vertices(body, row, element.count, ply);
  }
  if (element.name != "face") return 0;
  reserve_large(ply.mesh.triangles, element.count);
  return take_plain_triangles(body, row, element.count, ply);
}

void read_body(PlyBody body, const PlyHeader& header, PlyMesh& ply) {
  for (const PlyElement& element : header.elements) {
    const bool vertices = element.name == "vertex";
    const bool faces = element.name == "face";
    const bool strips = element.name == "tristrips";
    Row row = row_of(element, vertices || faces || strips);
    for (std::size_t i = begin_element(body, element, row, ply); i < element.count && !row.fields.empty(); ++i) {
      body.begin_row(element, i);
      read_row(body, row);
      if (vertices) add_vertex(row, ply);
      if (faces) add_face(row, body, ply);
      if (strips) add_strips(row, body, ply);
    }
  }
  body.end();
}

/// Checks that the elements which make the mesh have what it takes, and returns the number of vertices.
std::size_t survey(const PlyHeader& header, const Scanner& scanner, Model& model) {
  std::size_t vertex_count = 0;
  bool has_faces = false;
  for (const PlyElement& element : header.elements) {
    if (element.count == 0) continue;
    const Row row = row_of(element, true);
    if (element.name == "vertex") {
      if (!has_three(row, x)) scanner.fail(element.count_word, "vertices need the properties x, y and z");
      vertex_count = element.count;
    } else if (element.name == "face" || element.name == "tristrips") {
      if (!row.has[corner_list]) scanner.fail(element.count_word, "faces need the list vertex_indices or vertex_index");
      if (std::exchange(has_faces, true)) scanner.fail(element.count_word, "a file may have faces or strips, not both");
    } else if (element.name == "edge") {
      model.not_drawn.insert("edges");
    }
  }
  return vertex_count;
}

}  // namespace

Model parse_ply(std::string_view bytes, const Path& file) {
  Scanner scanner{bytes, file};
  const PlyHeader header = parse_ply_header(scanner, bytes);
  Model model;
  PlyMesh ply{.vertex_count = survey(header, scanner, model), .texture_count = header.textures.size()};
  read_body({scanner, bytes, header, file}, header, ply);
  if (ply.has_short_faces) model.not_drawn.insert("faces of fewer than 3 corners");
  Mesh& mesh = ply.mesh;
  if (!ply.face_colors.values.empty()) mesh.colors = std::move(ply.face_colors);
  if (!ply.face_uvs.values.empty()) mesh.uvs = std::move(ply.face_uvs);
  model.has_byte_colors = !ply.colors_are_floats || scale_byte_colors(mesh.colors.values);
  if (mesh.triangles.empty() && !ply.has_short_faces) make_cloud(mesh, ply.positions.size());
  store_positions(mesh, ply.positions);
  mend_concave(mesh, ply.fans);
  for (std::size_t i = 0; i < header.textures.size() && !mesh.is_cloud; ++i) {
    const std::string_view written = header.textures[i];
    MaterialDraft draft{{.name = path_from("", written).stem().string()}};
    draft.maps[kd] =
        find_map(written, std::array{file.parent_path()}, model.missed, [&] { return scanner.place(written); });
    draft.maps[kd]->may_be_cut_out = true;
    model.materials.push_back({std::move(draft)});
  }
  add_only_part(std::move(mesh), model);
  return model;
}

}  // namespace lambent
