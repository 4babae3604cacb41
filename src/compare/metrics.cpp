#include "compare/metrics.h"

#include <algorithm>
#include <array>
#include <utility>

namespace lambent {
namespace {

bool has_steep_colors(const ComparedImage& picture, const Pixel& pixel) {
  Vec4f low{std::numeric_limits<float>::infinity()};
  Vec4f high = -low;
  for_each_neighbour({picture.width, picture.height}, pixel, [&](std::size_t neighbour) {
    low = glm::min(low, picture.pixels[neighbour]);
    high = glm::max(high, picture.pixels[neighbour]);
  });
  return is_over(error_between(low, high), 6 * one_level);
}

/// Either of two images may be the flawed one, and a flaw must not count as its own edge.
bool is_on_edge(const ComparedImage& reference, const ComparedImage& test, const Leeway& leeway, const Pixel& pixel) {
  if (!leeway.edges.empty()) return leeway.edges[pixel_index(test.width, pixel)];
  return has_steep_colors(reference, pixel) && (leeway.shifted || has_steep_colors(test, pixel));
}

double tolerance_at(const Criteria& criteria, const Vec4f& reference) {
  const double size = max_component(glm::abs(Vec3{reference}));
  return criteria.tolerance + (std::isfinite(size) ? criteria.relative_tolerance * size : 0);
}

/// Whether two values differ by more than the tolerance and their rounding together.
bool is_past_rounding(const Criteria& criteria, Vec4f reference, Vec4f test) {
  if (glm::any(glm::isnan(reference)) || glm::any(glm::isnan(test))) return true;
  if (criteria.rounding >= half_rounding) {
    reference = glm::clamp(reference, -largest_half, largest_half);
    test = glm::clamp(test, -largest_half, largest_half);
  }
  const Vec4f size = glm::min(glm::max(glm::abs(reference), glm::abs(test)), std::numeric_limits<float>::max());
  const Vec4f error = glm::mix(glm::abs(reference - test), Vec4f{0}, glm::equal(reference, test));
  const Vec4f left = glm::max(error - size * static_cast<float>(criteria.rounding), 0.0F);
  return is_over(error_between(left, Vec4f{0}), tolerance_at(criteria, reference));
}

/// A wrong pixel, and the range of the values that a right picture has been found to have there.
struct PixelRange {
  std::size_t pixel;
  Vec4f low;
  Vec4f high;
};

/// Moves the pixels that have an excuse out of `result.over`.
void excuse(const ComparedImage& reference, const ComparedImage& test, const Criteria& criteria, const Leeway& leeway,
            Comparison& result) {
  std::vector<PixelRange> suspects;
  for (const std::size_t i : result.over) suspects.push_back({i, reference.pixels[i], reference.pixels[i]});
  const auto widen = [&](const ShiftedPixels& draw, const Vec2& step, std::vector<std::size_t>& excused) {
    if (suspects.empty()) return;
    const auto pixels = pixel_numbers(test.width, list_of(suspects, &PixelRange::pixel));
    for (std::size_t k = 0; const Vec4f& value : draw(step * criteria.shift, pixels)) {
      PixelRange& suspect = suspects[k++];
      suspect = {suspect.pixel, glm::min(suspect.low, value), glm::max(suspect.high, value)};
      const Vec4f& shown = test.pixels[suspect.pixel];
      if (!is_past_rounding(criteria, glm::clamp(shown, suspect.low, suspect.high), shown))
        excused.push_back(std::exchange(suspect.pixel, SIZE_MAX));
    }
    std::erase_if(suspects, [](const PixelRange& suspect) { return suspect.pixel == SIZE_MAX; });
  };
  std::vector<Vec2> steps{{-1, -1}, {1, 1}, {1, -1}, {-1, 1}, {0, -1}, {-1, 0}, {1, 0}, {0, 1}};
  if (criteria.shift == 0 || !leeway.shifted) steps.clear();
  const std::span bounds = criteria.tolerance > 0 ? leeway.mipmap_bounds : std::span<const ShiftedPixels>{};
  for (const ShiftedPixels& bound : bounds) widen(bound, Vec2{0}, result.excused_by_mipmaps);
  for (const Vec2& step : steps) widen(leeway.shifted, step, result.excused_by_shift);
  // Both at once take many renders, and cannot save a picture that is wrong in a large part.
  steps.resize(suspects.size() < test.pixels.size() / 32 ? steps.size() / 2 : 0);
  for (const Vec2& step : steps) {
    for (const ShiftedPixels& bound : bounds) widen(bound, step, result.excused_by_mipmaps);
  }
  PixelMask band;
  if (const double slack = criteria.shadow_slack; slack > 0)
    band = dilated(leeway.shadow_edges, {test.width, test.height}, std::max(slack - 1, 0.0), Brush::disc);
  result.over.clear();
  for (const auto& [pixel, low, high] : suspects) {
    const bool in_band = !band.empty() && band[pixel] && !std::ranges::binary_search(result.nans, pixel);
    (in_band ? result.excused_by_shadow_slack : result.over).push_back(pixel);
  }
}

std::size_t largest_blob(const Comparison& comparison, const Pixel& size) {
  PixelMask left = wrong_pixels_of(comparison);
  std::vector<std::size_t> blob;
  const auto take = [&](std::size_t i) {
    if (left[i]) blob.push_back(i);
    left[i] = false;
  };
  std::size_t largest = 0;
  for (const std::size_t first : comparison.over) {
    blob.clear();
    take(first);
    for (std::size_t next = 0; next < blob.size();) for_each_neighbour(size, pixel_number(size.x, blob[next++]), take);
    largest = std::max(largest, blob.size());
  }
  return largest;
}

/// A line or a blob is a flaw wherever it lies, and so is a good part of a tiny picture.
bool are_scattered(const Comparison& comparison) {
  constexpr std::size_t most_together = 5;
  constexpr std::size_t pixels_for_each = 25;
  return comparison.largest_blob <= most_together && comparison.over.size() <= comparison.pixels / pixels_for_each;
}

constexpr std::size_t most_strays_off_edges = 3;

/// Whether the wrong pixels are few enough to be samples that a rasterizer's rounding let fall on an edge's other side.
bool are_strays(const Comparison& comparison) {
  constexpr std::size_t edge_pixels_for_each = 200;
  return comparison.over.size() - comparison.wrong_on_edges <= most_strays_off_edges &&
         comparison.wrong_on_edges <= comparison.edge_pixels / edge_pixels_for_each;
}

/// The same once shifts have excused most of them. What is left of a right picture comes from corners that were snapped
/// in different directions. It is scattered, and faint inside surfaces: on SwiftShader, 1 in 1,000 of the edge pixels
/// and up to 6 levels.
bool are_strays_after_shifts(const Comparison& comparison, const PixelMask& edges, const ComparedImage& reference,
                             const Criteria& criteria) {
  constexpr std::size_t edge_pixels_for_each = 400;
  constexpr double faint_in_tolerances = 8;
  const auto is_glaring = [&](std::size_t i) {
    return !edges[i] &&
           is_over(comparison.errors[i], faint_in_tolerances * tolerance_at(criteria, reference.pixels[i]));
  };
  return comparison.over.size() <= most_strays_off_edges + comparison.edge_pixels / edge_pixels_for_each &&
         std::cmp_less_equal(std::ranges::count_if(comparison.over, is_glaring), most_strays_off_edges);
}

}  // namespace

Comparison compare(const ComparedImage& reference, const ComparedImage& test, const Criteria& criteria,
                   const Leeway& leeway) {
  Comparison result{.errors = std::vector<float>(test.pixels.size())};
  PixelMask edges(test.pixels.size());
  for (std::size_t i = 0; i < test.pixels.size(); ++i) {
    if (!counts(criteria.mask, i)) continue;
    const Pixel pixel = pixel_number(test.width, i);
    result.errors[i] = error_between(reference.pixels[i], test.pixels[i]);
    const double error = result.errors[i];
    ++result.pixels;
    if (const Vec3 difference = Vec3{test.pixels[i]} - Vec3{reference.pixels[i]};
        std::isfinite(glm::dot(difference, difference))) {
      result.rmse += glm::dot(difference, difference);
      result.bias += difference.x + difference.y + difference.z;
    } else if (glm::any(glm::isnan(test.pixels[i])) || glm::any(glm::isnan(reference.pixels[i]))) {
      result.nans.push_back(i);
    }
    if (error > result.max_error) std::tie(result.max_error, result.worst) = std::pair{error, pixel};
    edges[i] = is_on_edge(reference, test, leeway, pixel);
    result.edge_pixels += edges[i] ? 1U : 0U;
    if (!is_over(error, tolerance_at(criteria, reference.pixels[i]))) continue;
    const bool is_rounded = criteria.rounding > 0 && !is_past_rounding(criteria, reference.pixels[i], test.pixels[i]);
    (is_rounded ? result.excused_by_rounding : result.over).push_back(i);
    result.over_on_edges += edges[i] ? 1U : 0U;
  }
  const double values = 3 * static_cast<double>(result.pixels);
  result.bias /= values;
  result.rmse = std::sqrt(result.rmse / values);
  result.psnr = -20 * std::log10(result.rmse);
  excuse(reference, test, criteria, leeway, result);
  for (const std::size_t i : result.over) result.wrong_on_edges += edges[i] ? 1U : 0U;
  result.largest_blob = largest_blob(result, {test.width, test.height});
  result.only_strays =
      are_scattered(result) &&
      (leeway.shifted ? are_strays_after_shifts(result, edges, reference, criteria) : are_strays(result));
  result.match =
      result.nans.empty() && (criteria.max_pixels ? result.over.size() <= *criteria.max_pixels : result.only_strays);
  return result;
}

PixelMask wrong_pixels_of(const Comparison& comparison) {
  PixelMask wrong(comparison.errors.size());
  for (const std::size_t i : comparison.over) wrong[i] = true;
  return wrong;
}

std::vector<std::size_t> all_over(const Comparison& comparison) {
  std::vector<std::size_t> pixels = comparison.over;
  for (const auto* excused : {&comparison.excused_by_rounding, &comparison.excused_by_shift,
                              &comparison.excused_by_mipmaps, &comparison.excused_by_shadow_slack})
    pixels.insert(pixels.end(), excused->begin(), excused->end());
  return pixels;
}

Region region_around(std::span<const Pixel> pixels) {
  if (pixels.empty()) return {};
  const auto [left, right] = std::ranges::minmax(pixels, {}, [](const Pixel& pixel) { return pixel.x; });
  const auto [top, bottom] = std::ranges::minmax(pixels, {}, [](const Pixel& pixel) { return pixel.y; });
  return {{left.x, top.y}, {right.x - left.x + 1, bottom.y - top.y + 1}};
}

Region region_over(const Comparison& comparison, int width) {
  return region_around(pixel_numbers(width, comparison.over));
}

Vec3 heat_color(double error) {
  constexpr std::array<Vec3, 5> ramp{{{70, 50, 200}, {160, 40, 190}, {240, 50, 60}, {255, 165, 20}, {255, 255, 190}}};
  const double step = std::clamp(std::log2(error / one_level) / 2, 0.0, 3.999);
  const auto lower = static_cast<std::size_t>(step);
  return glm::mix(ramp.at(lower), ramp.at(lower + 1), glm::fract(step));
}

Image heat_map(const ComparedImage& reference, const Comparison& comparison) {
  Image map = painted_image(reference.width, reference.height, {}, [&](const Pixel& pixel) {
    const double brightest = max_component(reference.pixels[pixel_index(reference.width, pixel)]);
    return Vec4{brightest > 0 ? 48 * one_level * std::min(brightest, 1.0) : 0};
  });
  for (const std::size_t i : comparison.over)
    store_values(map, pixel_number(map.width, i), {heat_color(comparison.errors[i]) * one_level, 1});
  return map;
}

}  // namespace lambent
