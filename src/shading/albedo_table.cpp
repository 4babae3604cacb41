#include "shading/albedo_table.h"

namespace lambent {
namespace {

double fifth_power(double x) { return x * x * (x * x) * x; }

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
        const double fresnel = fifth_power(1 - glm::dot(v, h));
        sum += Vec3{weight * (1 - fresnel), weight * fresnel, 0};
      }
      // For the sheen these are directions of light, spread by the cosine.
      const Vec3 l{outward * std::sqrt(share), std::sqrt(1 - share)};
      const double exponent = 1 / (roughness * roughness);
      const double sine2 = 1 - std::pow(glm::normalize(l + v).z, 2);
      sum.z += (exponent + 2) * std::pow(static_cast<float>(sine2), static_cast<float>(exponent / 2)) /
               (8 * (l.z + n_dot_v - l.z * n_dot_v));
    }
  }
  return sum / double{rings * spokes};
}

Vec3f integrate_diffuse_fresnel(double /*roughness*/, double n_dot_v) {
  constexpr int count = 512;
  double sum = 0;
  for (int k = 0; k < count; ++k) {
    const double share = (k + 0.5) / count;
    const double v_dot_l = std::sqrt(share * (1 - n_dot_v * n_dot_v)) * std::cos(2 * pi * std::numbers::phi * k) +
                           std::sqrt(1 - share) * n_dot_v;
    sum += fifth_power(1 - std::sqrt((1 + v_dot_l) / 2));
  }
  return Vec3{sum / count};
}

Texture table_of(const Pixel& size, Vec3f (*integrate)(double, double)) {
  Image image = make_image(size.x, size.y, {ChannelType::float32});
  for (int i = 0; i < size.x * size.y; ++i) {
    const Pixel cell{i % size.x, i / size.x};
    store_values(image, cell, {integrate((cell.x + 0.5) / size.x, 1 - (cell.y + 0.5) / size.y), 1});
  }
  return {std::make_shared<const Image>(std::move(image)), {.wrap_u = Wrap::clamp, .wrap_v = Wrap::clamp}};
}

}  // namespace

const Texture& albedo_table() {
  static const Texture table = table_of({16, 16}, integrate_albedos);
  return table;
}

const Texture& diffuse_fresnel_table() {
  static const Texture table = table_of({1, 32}, integrate_diffuse_fresnel);
  return table;
}

}  // namespace lambent
