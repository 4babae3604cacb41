#include "shading/albedo_table.h"

namespace lambent {
namespace {

double fifth_power(double x) { return x * x * (x * x) * x; }

/// By the midpoint rule over the unit disk. `integrand` takes a unit vector outwards and the squared radius, and is the
/// same on both sides of the plane of V.
template <typename Integrand>
Vec3 mean_over_disk(const Integrand& integrand) {
  constexpr int rings = 96;
  constexpr int spokes = 16;
  Vec3 sum{0};
  for (int spoke = 0; spoke < spokes; ++spoke) {
    const Vec2 outward{std::cos(pi * (spoke + 0.5) / spokes), std::sin(pi * (spoke + 0.5) / spokes)};
    for (int ring = 0; ring < rings; ++ring) sum += integrand(outward, (ring + 0.5) / rings);
  }
  return sum / double{rings * spokes};
}

/// Halfway vectors are spread as GGX's D is, and the directions of the diffuse light by the cosine.
Vec3 integrate_ggx(double roughness, const Vec3& v) {
  const double a2 = std::pow(roughness, 4);
  const auto root = [&](double cosine) { return std::sqrt(a2 + (1 - a2) * cosine * cosine); };
  return mean_over_disk([&](const Vec2& outward, double share) {
    const double z2 = (1 - share) / (1 + (a2 - 1) * share);
    const Vec3 h{outward * std::sqrt(1 - z2), std::sqrt(z2)};
    const double n_dot_l = std::max(glm::reflect(-v, h).z, 0.0);
    const double weight = 2 * n_dot_l * glm::dot(v, h) / (h.z * (n_dot_l * root(v.z) + v.z * root(n_dot_l)));
    const double fresnel = fifth_power(1 - glm::dot(v, h));
    const double v_dot_l = glm::dot(v, {outward * std::sqrt(share), std::sqrt(1 - share)});
    return Vec3{weight * (1 - fresnel), weight * fresnel, fifth_power(1 - std::sqrt((1 + v_dot_l) / 2))};
  });
}

Vec3 integrate_sheen(double roughness, const Vec3& v) {
  const double exponent = 1 / (roughness * roughness);
  return mean_over_disk([&](const Vec2& outward, double share) {
    const Vec3 l{outward * std::sqrt(share), std::sqrt(1 - share)};
    const double sine2 = 1 - std::pow(glm::normalize(l + v).z, 2);
    return Vec3{(exponent + 2) * std::pow(static_cast<float>(sine2), static_cast<float>(exponent / 2)) /
                (8 * (l.z + v.z - l.z * v.z))};
  });
}

Texture table_of(Vec3 (*integrate)(double roughness, const Vec3& v)) {
  constexpr int side = 16;
  Image image = make_image(side, side, {ChannelType::float32});
  for (int i = 0; i < side * side; ++i) {
    const Pixel cell{i % side, i / side};
    const double n_dot_v = 1 - (cell.y + 0.5) / side;
    store_values(image, cell, {integrate((cell.x + 0.5) / side, {std::sqrt(1 - n_dot_v * n_dot_v), 0, n_dot_v}), 1});
  }
  return {std::make_shared<const Image>(std::move(image)), {.wrap_u = Wrap::clamp, .wrap_v = Wrap::clamp}};
}

}  // namespace

const Texture& ggx_table() {
  static const Texture table = table_of(integrate_ggx);
  return table;
}

const Texture& sheen_table() {
  static const Texture table = table_of(integrate_sheen);
  return table;
}

}  // namespace lambent
