#include "compare/metrics.h"

#include <algorithm>

#include "core/parallel.h"

namespace lambent {
namespace {

/// A screen 0.7 m wide with 3840 pixels, seen from 0.7 m.
constexpr double pixels_a_degree = 3840 * pi / 180;

/// From linear sRGB to XYZ, over the XYZ of white.
const Mat3& to_relative_xyz() {
  static const Mat3 matrix = [] {
    Mat3 rows{0.4123908, 0.3575843, 0.1804808, 0.2126390, 0.7151687, 0.0721923, 0.0193308, 0.1191948, 0.9505322};
    for (int i = 0; i < 3; ++i) rows[i] /= rows[i].x + rows[i].y + rows[i].z;
    return glm::transpose(rows);
  }();
  return matrix;
}

/// The taps of four filters, from the most negative offset to the most positive.
using Kernel = std::vector<Vec4f>;

template <typename Weight>
Kernel kernel_of(double radius, const Weight& weight) {
  Kernel kernel;
  const int reach = static_cast<int>(std::ceil(radius));
  for (int x = -reach; x <= reach; ++x) kernel.emplace_back(weight(static_cast<double>(x)));
  return kernel;
}

/// Scales each filter's positive taps to a sum of 1, and its negative ones to -1.
Kernel balanced(Kernel kernel) {
  Vec4f positive{0};
  Vec4f negative{0};
  for (const Vec4f& tap : kernel) {
    positive += glm::max(tap, 0.0F);
    negative -= glm::min(tap, 0.0F);
  }
  for (Vec4f& tap : kernel) tap /= glm::mix(positive, negative, glm::lessThan(tap, Vec4f{0}));
  return kernel;
}

/// Past the border, the border repeats.
void convolve(std::vector<Vec4f>& values, const Pixel& size, const Pixel& axis, const Kernel& kernel) {
  std::vector<Vec4f> result(values.size(), Vec4f{0});
  const int radius = static_cast<int>(kernel.size() / 2);
  parallel_for(static_cast<std::size_t>(size.y), [&](std::size_t y) {
    Vec4f* sums = &result[pixel_index(size.x, {0, y})];
    for (std::size_t tap = 0; tap < kernel.size(); ++tap) {
      const Pixel shift = axis * (static_cast<int>(tap) - radius);
      const Vec4f* row = &values[pixel_index(size.x, {0, std::clamp(static_cast<int>(y) + shift.y, 0, size.y - 1)})];
      const Vec4f weight = kernel[tap];
      for (int x = 0; x < size.x; ++x) sums[x] += weight * row[std::clamp(x + shift.x, 0, size.x - 1)];
    }
  });
  values = std::move(result);
}

/// CIELAB, with the chroma scaled by lightness for the Hunt effect.
Vec3 hunt_lab(const Vec3& rgb) {
  constexpr double knee = 6.0 / 29;
  Vec3 f = to_relative_xyz() * glm::clamp(rgb, 0.0, 1.0);
  for (int c = 0; c < 3; ++c) f[c] = f[c] > knee * knee * knee ? std::cbrt(f[c]) : f[c] / (3 * knee * knee) + 4.0 / 29;
  const double lightness = 116 * f.y - 16;
  return {lightness, Vec2{500 * (f.x - f.y), 200 * (f.y - f.z)} * (lightness / 100)};
}

/// What the eye takes from each pixel.
struct Percept {
  std::vector<Vec4f> colors;    ///< Hunt-adjusted CIELAB after the contrast sensitivity filters
  std::vector<Vec4f> features;  ///< of luminance: the first derivative along x and y, then the second
};

/// `opponents` holds Y, X - Y, and Y - Z twice: blue-yellow sensitivity is the sum of two Gaussians.
std::vector<Vec4f> perceived_colors(std::vector<Vec4f> opponents, const Pixel& size) {
  const Vec4 spread{0.0047, 0.0053, 0.04, 0.025};
  const Kernel kernel = kernel_of(3 * std::sqrt(spread.z / 2) / pi * pixels_a_degree,
                                  [&](double x) { return glm::exp(-std::pow(pi * x / pixels_a_degree, 2) / spread); });
  Vec4 sums{0};
  for (const Vec4f& tap : kernel) sums += tap;
  const Vec4 mass = Vec4{0, 0, 34.1, 13.5} * glm::sqrt(pi / spread) * sums * sums;
  for (const Pixel axis : {Pixel{1, 0}, Pixel{0, 1}}) convolve(opponents, size, axis, balanced(kernel));
  const Mat3 to_rgb = glm::inverse(to_relative_xyz());
  for (Vec4f& value : opponents) {
    const double blue_yellow = glm::dot(Vec4{value}, mass) / (mass.z + mass.w);
    value = {hunt_lab(to_rgb * Vec3{value.x + value.y, value.x, value.x - blue_yellow}), 0};
  }
  return opponents;
}

std::vector<Vec4f> perceived_features(std::vector<Vec4f> luminances, const Pixel& size) {
  constexpr double deviation = 0.082 / 2 * pixels_a_degree;
  for (const Pixel axis : {Pixel{1, 0}, Pixel{0, 1}}) {
    convolve(luminances, size, axis, balanced(kernel_of(3 * deviation, [&](double offset) {
               const double x = offset / deviation;
               return (axis.x == 1 ? Vec4{-x, 1, x * x - 1, 1} : Vec4{1, -x, 1, x * x - 1}) * std::exp(-x * x / 2);
             })));
  }
  return luminances;
}

Percept perceive(const ComparedImage& picture) {
  std::vector<Vec4f> opponents;
  std::vector<Vec4f> luminances;
  for (const Vec4f& pixel : picture.pixels) {
    Vec3 rgb = glm::any(glm::isnan(pixel)) ? Vec3{0} : glm::clamp(Vec3{pixel}, 0.0, 1.0);
    if (!picture.is_float) rgb = decode(rgb, Encoding::srgb);
    const Vec3 xyz = to_relative_xyz() * rgb;
    opponents.emplace_back(xyz.y, xyz.x - xyz.y, xyz.y - xyz.z, xyz.y - xyz.z);
    luminances.emplace_back(xyz.y);
  }
  const Pixel size{picture.width, picture.height};
  return {perceived_colors(std::move(opponents), size), perceived_features(std::move(luminances), size)};
}

/// The HyAB distance, compressed, with 95% of the range given to the least 40% of distances.
double color_difference(const Vec3& a, const Vec3& b) {
  const auto distance = [](const Vec3& d) { return std::pow(std::abs(d.x) + std::hypot(d.y, d.z), 0.7); };
  static const double largest = distance(hunt_lab({0, 1, 0}) - hunt_lab({0, 0, 1}));
  const double share = distance(a - b) / largest;
  return share < 0.4 ? share * (0.95 / 0.4) : 0.95 + (share - 0.4) * (0.05 / 0.6);
}

double feature_difference(const Vec4& a, const Vec4& b) {
  const double edges = std::abs(glm::length(Vec2{a}) - glm::length(Vec2{b}));
  const double points = std::abs(glm::length(Vec2{a.z, a.w}) - glm::length(Vec2{b.z, b.w}));
  return std::sqrt(std::max(edges, points) / std::numbers::sqrt2);
}

}  // namespace

double mean_flip(const ComparedImage& reference, const ComparedImage& test, const PixelMask& mask) {
  std::array pictures{reference, test};
  for (std::size_t i = 0; i < test.pixels.size(); ++i) {
    if (!counts(mask, i)) pictures[1].pixels[i] = reference.pixels[i];  // or the filters would carry it in
  }
  std::array<Percept, 2> seen;
  parallel_for(2, [&](std::size_t k) { seen.at(k) = perceive(pictures.at(k)); });
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < test.pixels.size(); ++i) {
    if (!counts(mask, i)) continue;
    const double color = color_difference(seen[0].colors[i], seen[1].colors[i]);
    if (color > 0) sum += std::pow(color, 1 - feature_difference(seen[0].features[i], seen[1].features[i]));
    ++count;
  }
  return sum / count;
}

}  // namespace lambent
