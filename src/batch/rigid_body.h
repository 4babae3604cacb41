#pragma once

#include "io/scene/read_scene.h"

namespace lambent {

/// A scene's unit is taken for a metre.
inline constexpr double millimetres_per_unit = 1000;

/// All objects of one name, as a fixed shape with a pose. The shape has the axes of its file, the middle of its box at
/// the origin, and whatever scale, shear or mirror the scene gives it.
struct RigidBody {
  Mat4 to_world;
  Vec3 size;
};

/// Throws InputError if no object has that name.
RigidBody rigid_body(const LoadedScene& loaded, const std::string& name);

struct BodyMesh {
  std::string ply;  ///< binary and in millimetres, with a normal and a colour for each vertex
  double diameter;  ///< in the scene's units
};

BodyMesh body_mesh(const LoadedScene& loaded, const std::string& name);

/// So many points, spread evenly over the object "model", and then as many over all else that is visible.
std::vector<Vec3> scatter_points(const Scene& scene, int count);

/// The greatest distance between two of the points, which it rearranges.
double diameter_of(std::span<Vec3> points);

}  // namespace lambent
