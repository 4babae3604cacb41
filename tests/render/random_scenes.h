#pragma once

#include <fmt/core.h>

#include <random>

#include "core/transform.h"
#include "scene/shapes.h"
#include "support/support.h"

namespace lambent {

/// Seeded numbers that are the same with any standard library.
class Random {
 public:
  explicit Random(int seed) : engine_{static_cast<unsigned>(seed)} {}
  double between(double low, double high) { return low + (high - low) * static_cast<double>(engine_()) / 0x1p32; }
  Vec3 vector(double low, double high) { return {between(low, high), between(low, high), between(low, high)}; }

  Mat4 turn() {
    const Vec3 axis = unit_or_zero(vector(-1, 1));
    return rotation(axis, between(0, 360));
  }

 private:
  std::mt19937 engine_;
};

inline Object object_of(const std::shared_ptr<const Mesh>& mesh, const Mat4& transform, std::int32_t material = 0) {
  return {.mesh = mesh, .placements = {mesh ? transform * mesh->from_stored : transform}, .materials = {material}};
}

/// A floor with boxes, spheres and meshes above it, under one light of each kind.
inline Scene random_scene(int seed) {
  Random random{seed};
  Scene scene = load(R"({"image": {"width": 96, "height": 72}, "camera": {"position": [1, 5, 9]},
    "lights": [{"type": "point", "position": [3, 6, 2], "attenuation": [0.5, 0.1, 0.02], "range": 11},
               {"type": "directional", "to_light": [-1, 1.2, 0.4], "color": [0.2, 0.3, 0.5]},
               {"type": "spot", "position": [-2, 7, 3], "direction": [0.2, -1, -0.4], "outer_angle": 30, "inner_angle": 15}],
    "objects": [{"shape": "quad", "size": 14, "transform": [{"rotate_x": -90}, {"translate": [0, -1, 0]}]}]})")
                    .scene;
  const std::array<std::shared_ptr<const Mesh>, 3> meshes{nullptr, std::make_shared<const Mesh>(unit_box()),
                                                          std::make_shared<const Mesh>(unit_sphere(12))};
  for (std::size_t i = 0; i < 9; ++i) {
    scene.materials.push_back({.colors = {random.vector(0.1, 0.6), Color{0}, random.vector(0, 0.5), Color{0}},
                               .shininess = random.between(1, 60),
                               .specular_model = i % 2 == 0 ? SpecularModel::blinn : SpecularModel::phong});
    const Mat4 place = translation(random.vector(-1, 1) * Vec3{3, 1, 3} + Vec3{0, 0.5, 0});
    const Mat4 turn = random.turn();
    scene.objects.push_back(
        object_of(meshes[i % 3], place * turn * scaling(random.vector(0.3, 1.2)), static_cast<std::int32_t>(i + 1)));
  }
  return scene;
}

/// The whole scene, camera and lights included, under a transform that keeps angles.
inline Scene moved(Scene scene, const Mat4& transform) {
  scene.camera = transformed(std::get<LookAtCamera>(scene.camera), transform);
  for (Light& light : scene.lights) light = transformed(light, transform);
  for (Object& object : scene.objects) {
    for (Mat4& placement : object.placements) placement = transform * placement;
  }
  return scene;
}

/// Any turn, a size from a billionth to a billion, and an offset of up to a million sizes.
inline Mat4 random_similarity(Random& random) {
  const Mat4 size = scaling(Vec3{std::pow(10, random.between(-9, 9))});
  const double distance = std::pow(10, random.between(0, 6));
  const Mat4 offset = translation(random.vector(-1, 1) * distance);
  return size * offset * random.turn();
}

}  // namespace lambent
