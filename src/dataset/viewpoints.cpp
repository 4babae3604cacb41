#include "dataset/viewpoints.h"

#include <cmath>
#include <numeric>

#include "core/text.h"
#include "io/document/scope.h"
#include "io/options.h"

namespace lambent {
namespace {

constexpr double golden_angle = 2 * pi / (1 + std::numbers::phi);

/// -1 for each that is no number from 0 to a million.
std::vector<double> numbers_between_colons(const std::string& text) {
  std::vector<double> numbers;
  for (const std::string& part : split_outside_brackets(text, ':')) {
    const double number = parse_number<double>(part).value_or(-1);
    numbers.push_back(number >= 0 && number <= 1e6 ? number : -1);
  }
  return numbers;
}

}  // namespace

ViewCounts share_views(int views, const std::string& shares) {
  const std::vector<double> parts = numbers_between_colons(shares);
  const double sum = std::reduce(parts.begin(), parts.end());
  if (parts.size() != 3 || std::ranges::min(parts) < 0 || sum == 0)
    throw InputError{fmt::format("--split {}: expected the shares of train, val and test", shares),
                     "for example 8:1:1"};
  ViewCounts counts{};
  double before = 0;
  for (const Split split : {test, val, train}) {
    before += parts[split];
    counts.at(split) = static_cast<int>(std::lround(views * before / sum)) - total_of(counts);
    if (parts[split] > 0 && counts.at(split) == 0)
      throw InputError{fmt::format("--split {} leaves no view for {}", shares, split_words.at(split)), "raise --views"};
  }
  return counts;
}

// Every n-th view of the spiral would bunch up on one side. So a split takes one view from each band of heights: the
// nearest to a spiral of its own.
std::vector<Split> assign_splits(const ViewCounts& views, double turn) {
  std::vector splits(static_cast<std::size_t>(total_of(views)), train);
  std::vector<int> left(splits.size());
  std::iota(left.begin(), left.end(), 0);
  for (const Split split : {test, val}) {
    const int count = views.at(split);
    const auto band_start = [&](int band) { return left.begin() + band * std::ssize(left) / count; };
    for (int band = 0; band < count; ++band) {
      const auto nearness = [&](int view) {
        return std::cos((view - band) * golden_angle + (split == val ? turn + pi : turn));
      };
      const int nearest = *std::ranges::max_element(band_start(band), band_start(band + 1), {}, nearness);
      splits[static_cast<std::size_t>(nearest)] = split;
    }
    std::erase_if(left, [&](int view) { return splits[static_cast<std::size_t>(view)] == split; });
  }
  return splits;
}

std::optional<Vec2> parse_distances(const std::string& text) {
  if (lower_case(text) == "fit") return std::nullopt;
  const std::vector<double> ends = numbers_between_colons(text);
  if (!ends.empty() && ends.size() <= 2 && ends.front() >= 0.001 && ends.back() >= ends.front())
    return Vec2{ends.front(), ends.back()};
  throw InputError{fmt::format("--distance {}: expected a length from 0.001 to a million, NEAR:FAR, or fit", text),
                   "for example 2:4"};
}

double distance_for_unit_cube(double fov, double aspect) {
  const double radius = std::numbers::sqrt3 / 2;
  return radius / std::sin(std::atan(std::tan(glm::radians(fov) / 2) * std::min(aspect, 1.0)));
}

// Here and below, the keys of the random numbers are none that a scene is likely to use.
Vec3 view_direction(const Viewpoints& viewpoints, int index, std::optional<int> seed) {
  // The shift keeps clear of 0 and 1, which would put a camera on a pole.
  const double shift = seed ? std::lerp(0.05, 0.95, random_share(-pi, 0, *seed)) : 0.5;
  const double turn = seed ? 2 * pi * random_share(-2 * pi, 0, *seed) : 0;
  const double height = 1 - (viewpoints.upper_half ? 1 : 2) * (index + shift) / viewpoints.count;
  const double across = std::sqrt(1 - height * height);
  const double azimuth = turn + index * golden_angle;
  return {across * std::sin(azimuth), height, across * std::cos(azimuth)};
}

std::string view_camera(const Viewpoints& viewpoints, int index, std::optional<int> seed) {
  const Vec3 way = view_direction(viewpoints, index, seed);
  const std::string lens = fmt::format(R"("fov_y": {}, "handedness": "right")", viewpoints.fov);
  if (!viewpoints.distances) {
    return fmt::format(
        R"({{"orbit": {{"azimuth": {}, "elevation": {}, "margin": 0.05, "tight": true, "objects": ["model"]}}, {}}})",
        glm::degrees(std::atan2(way.x, way.z)), glm::degrees(std::asin(way.y)), lens);
  }
  // Steps of the square root of 2 fill the range evenly, and follow neither the height nor the azimuth.
  const double share = glm::fract(index * std::numbers::sqrt2 + (seed ? random_share(-3 * pi, 0, *seed) : 0.5));
  const Vec3 eye = way * std::lerp(viewpoints.distances->x, viewpoints.distances->y, share);
  return fmt::format(R"({{"position": [{}, {}, {}], {}}})", eye.x, eye.y, eye.z, lens);
}

}  // namespace lambent
