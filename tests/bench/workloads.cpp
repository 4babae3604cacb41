#include "bench/workloads.h"

#include <fmt/format.h>

#include <cmath>
#include <fstream>

#include "bench/measure.h"
#include "render/random_scenes.h"
#include "scene/shapes.h"

namespace lambent {
namespace {

template <typename Value>
void write_raw(std::ofstream& out, const Value& value) {
  out.write(reinterpret_cast<const char*>(&value), sizeof value);
}

void write_ply(std::ofstream& out, const Mesh& mesh) {
  out << "ply\nformat binary_little_endian 1.0\nelement vertex " << mesh.positions.size() << '\n';
  for (const char* name : {"x", "y", "z", "nx", "ny", "nz"}) out << "property float " << name << '\n';
  out << "element face " << mesh.triangles.size() << "\nproperty list uchar int vertex_indices\nend_header\n";
  for (std::size_t i = 0; i < mesh.positions.size(); ++i)
    write_raw(out, std::array{mesh.positions[i], mesh.normals.values[i]});
  for (const Triangle& triangle : mesh.triangles) {
    out.put(3);
    write_raw(out, triangle);
  }
}

void write_obj(std::ofstream& out, const Mesh& mesh, bool has_uvs) {
  for (const Vec3f& p : mesh.positions) out << fmt::format("v {:.6f} {:.6f} {:.6f}\n", p.x, p.y, p.z);
  for (const Vec3f& n : mesh.normals.values) out << fmt::format("vn {:.4f} {:.4f} {:.4f}\n", n.x, n.y, n.z);
  if (has_uvs) out << "vt 0 0\nvt 0.2 0\nvt 0 0.2\n";  // all triangles share them
  const char* face = has_uvs ? "f {0}/1/{0} {1}/2/{1} {2}/3/{2}\n" : "f {0}//{0} {1}//{1} {2}//{2}\n";
  for (const Triangle& t : mesh.triangles) out << fmt::format(fmt::runtime(face), t.x + 1, t.y + 1, t.z + 1);
}

std::string objects_text(const Workload& workload) {
  if (workload.model.empty()) {
    return R"({"shape": "sphere", "segments": 24, "radius": 1.5, "transform": [{"translate": [0, 1.5, 0]}]},
      {"shape": "box", "size": 2, "transform": [{"rotate_y": "= 30 + 90 * t"}, {"translate": [3.4, 1, 0]}], "instances": [[], [{"rotate_y": 170}]]})";
  }
  const int instances = std::min(workload.instances, sized(workload.instances));
  const int across = static_cast<int>(std::ceil(std::sqrt(instances)));
  const double spacing = instances == 1 ? 6 : 16.0 / across;
  std::vector<std::string> copies;
  for (int i = 0; i < instances; ++i) {
    const Vec2 at = (Vec2{i % across, i / across} - (across - 1) / 2.0) * spacing;
    copies.push_back(fmt::format(R"([{{"rotate_y": {}}}, {{"translate": [{}, 0, {}]}}])", i * 37 % 360, at.x, at.y));
  }
  return fmt::format(R"({{"shape": "mesh", "file": "{}", "instances": [{}],
      "transform": [{{"rotate_y": "= 90 * t"}}, {{"translate": [0, 1.1, 0]}}, {{"scale": {}}}]}})",
                     workload.model, fmt::join(copies, ","), spacing / 3);
}

std::string hall_text() {
  std::vector<std::string> places;
  for (int z = -12; z <= 6; z += 3) {
    for (const int x : {-8, -3, 3, 8}) places.push_back(fmt::format(R"([{{"translate": [{}, 0, {}]}}])", x, z));
  }
  const std::string copies = fmt::format("[{}]", fmt::join(places, ","));
  return fmt::format(R"(, {{"shape": "box", "size": [0.5, 18, 0.5], "instances": {0}}},
      {{"shape": "box", "size": [5, 0.3, 0.4], "transform": [{{"translate": [0, 9, 0]}}], "instances": {0}}},
      {{"shape": "box", "size": [26, 26, 28]}})",
                     copies);
}

}  // namespace

void write_tree(const Path& file, int leaves) {
  Random random{1};
  Mesh mesh = unit_box();
  for (Vec3f& p : mesh.positions) {
    mesh.normals.values.push_back(glm::normalize(p * Vec3f{1, 0, 1}));
    p = p * Vec3f{0.1, 1.1, 0.1} - Vec3f{0, 0.55, 0};
  }
  for (int i = 0; i < sized(leaves); ++i) {
    const Vec3 direction = unit_or_zero(random.vector(-1, 1));
    const Vec3 place = direction * random.between(0.3, 1.3) + Vec3{0, 0.9, 0};
    const auto first = static_cast<unsigned>(mesh.positions.size());
    for (int k = 0; k < 3; ++k) {
      mesh.positions.emplace_back(place + random.vector(-0.05, 0.05));
      mesh.normals.values.emplace_back(direction);
    }
    mesh.triangles.push_back(Triangle{0, 1, 2} + first);
  }
  std::ofstream out{file, std::ios::binary};
  write_obj(out, mesh, true);
  if (!out.flush()) throw SystemError{"cannot write " + file.string()};
}

void write_ball(const Path& file, int triangles) {
  Mesh mesh = unit_sphere(static_cast<int>(std::sqrt(sized(triangles))) + 2);
  for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
    const Vec3f direction = mesh.normals.values[i];
    const Vec3f wave = glm::sin(direction * 9.0F + 1.0F);
    const Vec3f slope =
        glm::cos(direction * 9.0F + 1.0F) * Vec3f{wave.y * wave.z, wave.z * wave.x, wave.x * wave.y} * 0.72F;
    const float radius = 1 + 0.08F * wave.x * wave.y * wave.z;
    mesh.positions[i] = direction * radius;
    mesh.normals.values[i] = glm::normalize(direction * (radius + glm::dot(slope, direction)) - slope);
  }
  std::ofstream out{file, std::ios::binary};
  if (extension_of(file) == ".ply") {
    write_ply(out, mesh);
  } else {
    write_obj(out, mesh, false);
  }
  if (!out.flush()) throw SystemError{"cannot write " + file.string()};
}

std::string scene_text(const Workload& workload) {
  std::vector<std::string> lights;
  for (int i = 0; i < workload.lights; ++i) {
    const double angle = 0.6 + 2 * pi * i / workload.lights;
    lights.push_back(
        fmt::format(R"({{"type": "point", "position": [{}, 11, {}], "attenuation": [0, 0, 1], "intensity": {}}})",
                    9 * std::cos(angle), 9 * std::sin(angle), 240.0 / workload.lights));
  }
  return fmt::format(
      R"({{"image": {{"width": {}, "height": {}}}, "camera": {{"position": [0, 6, 9], "look_at": [0, 1, 0], "fov_y": 40}},
    "ambient": 0.1, "lights": [{}], "objects": [{{"shape": "group", "material": {{"diffuse": 0.6, "specular": 0.3, "shininess": 50}},
      "objects": [{{"shape": "quad", "size": 80, "transform": [{{"rotate_x": -90}}]}}, {}]}}]}})",
      side(1920), side(1080), fmt::join(lights, ","), objects_text(workload) + (workload.indoors ? hall_text() : ""));
}

}  // namespace lambent
