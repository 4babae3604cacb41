#include "shading/albedo_table.h"

#include <array>

namespace lambent {
namespace {

constexpr int table_side = 16;

/// By the midpoint rule over halfway vectors. They are spread as GGX's D is, which for a roughness of 1 is the cosine.
Vec3f integrate_albedos(double roughness, double n_dot_v) {
  constexpr int rings = 96;
  constexpr int spokes = 16;  // over one side of the plane of V
  const Vec3 v{std::sqrt(1 - n_dot_v * n_dot_v), 0, n_dot_v};
  const double a2 = std::pow(roughness, 4);
  const auto root = [&](double cosine) { return std::sqrt(a2 + (1 - a2) * cosine * cosine); };
  Vec3 sum{0};
  for (int spoke = 0; spoke < spokes; ++spoke) {
    const Vec2 outward{std::cos(pi * (spoke + 0.5) / spokes), std::sin(pi * (spoke + 0.5) / spokes)};
    for (int ring = 0; ring < rings; ++ring) {
      const double share = (ring + 0.5) / rings;
      const double z2 = (1 - share) / (1 + (a2 - 1) * share);
      const Vec3 h{outward * std::sqrt(1 - z2), std::sqrt(z2)};
      if (const double n_dot_l = glm::reflect(-v, h).z; n_dot_l > 0) {
        const double weight =
            2 * n_dot_l * glm::dot(v, h) / (h.z * (n_dot_l * root(n_dot_v) + n_dot_v * root(n_dot_l)));
        const double fresnel = std::pow(1 - glm::dot(v, h), 5);
        sum += Vec3{weight * (1 - fresnel), weight * fresnel, 0};
      }
      // For the sheen these are directions of light, spread by the cosine.
      const Vec3 l{outward * std::sqrt(share), std::sqrt(1 - share)};
      const double exponent = 1 / (roughness * roughness);
      const double sine2 = 1 - std::pow(glm::normalize(l + v).z, 2);
      sum.z += (exponent + 2) * std::pow(sine2, exponent / 2) / (8 * (l.z + n_dot_v - l.z * n_dot_v));
    }
  }
  return sum / double{rings * spokes};
}

}  // namespace

Albedos albedos_at(float roughness, float n_dot_v) {
  static const auto table = [] {
    std::array<std::array<Vec3f, table_side>, table_side> cells{};
    for (std::size_t y = 0; y < table_side; ++y) {
      for (std::size_t x = 0; x < table_side; ++x)
        cells[y][x] =
            integrate_albedos((static_cast<double>(x) + 0.5) / table_side, (static_cast<double>(y) + 0.5) / table_side);
    }
    return cells;
  }();
  // In this order, std::max turns the NaN of an idle lane into 0.
  const auto place = [](float value) {
    return std::min(std::max(0.0F, value * table_side - 0.5F), table_side - 1.001F);
  };
  const Vec2f at{place(roughness), place(n_dot_v)};
  const glm::vec<2, std::size_t> cell{at};
  const auto across = [&](std::size_t y) { return glm::mix(table[y][cell.x], table[y][cell.x + 1], glm::fract(at.x)); };
  const Vec3f value = glm::mix(across(cell.y), across(cell.y + 1), glm::fract(at.y));
  return {value.x, value.y, value.z};
}

}  // namespace lambent
