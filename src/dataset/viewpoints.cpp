#include <cmath>

#include "dataset/dataset.h"
#include "io/document/scope.h"

namespace lambent {

double distance_for_unit_cube(double fov, double aspect) {
  const double radius = std::numbers::sqrt3 / 2;
  return radius / std::sin(std::atan(std::tan(glm::radians(fov) / 2) * std::min(aspect, 1.0)));
}

LookAtCamera viewpoint(const Viewpoints& viewpoints, int index, std::optional<int> seed) {
  constexpr double golden_angle = 2 * pi / (1 + std::numbers::phi);
  // The shift keeps clear of 0 and 1, which would put a camera on a pole. The keys are none that a scene is likely to
  // use.
  const double shift = seed ? std::lerp(0.05, 0.95, random_share(-pi, 0, *seed)) : 0.5;
  const double turn = seed ? 2 * pi * random_share(-2 * pi, 0, *seed) : 0;
  const double height = 1 - (viewpoints.upper_half ? 1 : 2) * (index + shift) / viewpoints.count;
  const double across = std::sqrt(1 - height * height);
  const double azimuth = turn + index * golden_angle;
  return {.position = Vec3{across * std::sin(azimuth), height, across * std::cos(azimuth)} * viewpoints.distance,
          .lens = Perspective{viewpoints.fov}};
}

}  // namespace lambent
