#include "diagnose/clues.h"

#include <map>

namespace lambent {
namespace {

/// A pattern must hold for this share of the wrong pixels. The rest are strays, as on any rasterizer's edges.
constexpr double nearly_all = 0.95;

/// Fewer wrong pixels than this make no pattern.
constexpr std::size_t fewest_in_pattern = 12;

LostFragments measure_lost_fragments(const Evidence& evidence) {
  const auto with_winner = [&](Winner winner) {
    return picture_with(evidence, [winner](Guess& guess) { guess.fragment_tests.winner = winner; });
  };
  const ComparedImage& image = evidence.image;
  const std::array behind{with_winner(Winner::second_nearest), with_winner(Winner::farthest)};
  const ComparedImage unlit = picture_with(evidence, [](Guess& guess) {
    for (Light& light : guess.scene.lights) light.color = light.specular = Color{0};
  });
  const PixelMask wrong = wrong_pixels_of(evidence.comparison);
  const auto triangle_at = [&](std::size_t i) {
    return std::pair{evidence.facts[i].object, evidence.facts[i].triangle};
  };
  const double share = 1 / static_cast<double>(evidence.comparison.over.size());
  LostFragments found;
  std::map<std::pair<std::int32_t, std::int32_t>, glm::ivec2> by_triangle;  // lost pixels, and all
  for (const std::size_t i : evidence.comparison.over) {
    const auto shows = [&](const Vec4f& color) { return looks_alike(evidence, image.pixels[i], color); };
    if (evidence.facts[i].object < 0 ||
        !(shows(behind[0].pixels[i]) || shows(behind[1].pixels[i]) || shows(evidence.clear_color)))
      continue;
    int wrong_around = 0;
    bool by_other_triangle = false;
    bool by_other_object = false;
    for_each_neighbour({image.width, image.height}, pixel_number(image.width, i), [&](std::size_t other) {
      wrong_around += wrong[other] ? 1 : 0;
      by_other_triangle = by_other_triangle || triangle_at(other) != triangle_at(i);
      by_other_object = by_other_object || evidence.facts[other].object != evidence.facts[i].object;
    });
    found.lost += share;
    found.behind_is_surface += shows(evidence.clear_color) ? 0 : share;
    found.or_unlit += share * static_cast<double>(shows(unlit.pixels[i]) || shows({0, 0, 0, 1}));
    found.in_cracks += share * static_cast<double>(by_other_triangle && wrong_around <= 6);
    found.inside += share * static_cast<double>(!by_other_object);
    ++by_triangle[triangle_at(i)].x;
  }
  for (std::size_t i = 0; i < wrong.size() && found.lost > 0.5; ++i) {
    if (const auto entry = by_triangle.find(triangle_at(i)); entry != by_triangle.end()) ++entry->second.y;
  }
  for (const auto& [triangle, pixels] : by_triangle)
    found.in_whole_triangles +=
        triangle.second >= 0 && pixels.x >= 0.8 * pixels.y && pixels.y > 0 ? pixels.x * share : 0;
  return found;
}

ShadowErrors measure_shadow_errors(const Evidence& evidence) {
  if (evidence.fringes.empty()) return {};
  const PixelMask wide_fringes = shadow_fringes(evidence.predictor, evidence.faithful, 2);
  const ComparedImage& image = evidence.image;
  const ComparedImage lit = picture_with(evidence, [](Guess& guess) { guess.scene.shading.shadows = false; });
  const ComparedImage dark = picture_with(evidence, [](Guess& guess) {
    for (Light& light : guess.scene.lights) {
      if (light.shadows && has_one_direction(light)) light.color = light.specular = Color{0};
    }
  });
  // How much of the light that casts shadows is too much at a pixel.
  const auto excess = [&](std::size_t i) {
    const auto total = [i](const ComparedImage& picture) { return glm::dot(Vec3{picture.pixels[i]}, Vec3{1}); };
    return (total(image) - total(evidence.reference)) / std::max(total(lit) - total(dark), 24 * one_level);
  };
  const double share = 1 / static_cast<double>(evidence.comparison.over.size());
  ShadowErrors found;
  for (const std::size_t i : evidence.comparison.over) {
    const auto shows = [&](const Vec4f& color) {
      return !is_over(error_between(image.pixels[i], color), evidence.criteria.tolerance + evidence.noise[i]);
    };
    if (!shows(glm::min(glm::max(image.pixels[i], dark.pixels[i]), lit.pixels[i]))) continue;
    bool unlike_neighbour = false;
    for_each_neighbour({image.width, image.height}, pixel_number(image.width, i), [&](std::size_t other) {
      unlike_neighbour = unlike_neighbour || (evidence.facts[other].object == evidence.facts[i].object &&
                                              std::abs(excess(other) - excess(i)) > 0.2);
    });
    found.possible += share;
    found.reversed += shows(lit.pixels[i]) || shows(dark.pixels[i]) ? share : 0;
    found.darker += excess(i) < 0 ? share : 0;
    found.unshadowed += excess(i) > 0.5 && !evidence.fringes[i] ? share : 0;
    found.speckled += unlike_neighbour && !evidence.fringes[i] ? share : 0;
    found.on_fringes += wide_fringes[i] ? share : 0;
  }
  return found;
}

}  // namespace

ErrorPatterns measure_patterns(const Evidence& evidence) {
  if (evidence.comparison.over.size() < fewest_in_pattern) return {};
  return {measure_lost_fragments(evidence), measure_shadow_errors(evidence)};
}

std::optional<Cause> fine_pattern(const Evidence& evidence, const ErrorPatterns& patterns) {
  if (auto jpeg = jpeg_pattern(evidence.reference, evidence.image, evidence.comparison)) return jpeg;
  const auto& [fragments, shadows] = patterns;
  if (fragments.lost > nearly_all && fragments.in_cracks > 0.8 && fragments.inside > 0.25) {
    return cause_of("cracks", PipelineStage::coverage,
                    "There are cracks between triangles: pixels along their edges show what lies behind.",
                    "Loop over the bounding box up to and including its last pixel, and give a pixel that lies on "
                    "an edge to one of its triangles by the top-left rule.");
  }
  if (shadows.possible < nearly_all) return std::nullopt;
  if (shadows.speckled > 0.4 && shadows.darker > 0.8) {
    return cause_of("shadow-acne", PipelineStage::shadows,
                    "Lit surfaces shadow themselves in specks or stripes: shadow acne.",
                    "Add a bias that grows with the slope: lit = depth - bias <= texture(shadow_map, uv).r.");
  }
  if (shadows.on_fringes < nearly_all) return std::nullopt;
  return cause_of("shadow-edges", PipelineStage::shadows,
                  "Only the edges of shadows differ, and places where the light grazes a surface.",
                  "A shadow map's resolution, filter and bias do that. If it is close enough for you, excuse the "
                  "edges with --shadow-slack.");
}

std::optional<Cause> broad_pattern(const ErrorPatterns& patterns) {
  const auto& [fragments, shadows] = patterns;
  const bool are_lost = fragments.lost > nearly_all && fragments.or_unlit < 0.9;
  if (are_lost && fragments.in_whole_triangles > 0.9) {
    return cause_of("missing-triangles", PipelineStage::coverage,
                    "Some triangles are not drawn, and what lies behind them shows.",
                    "Check the draw call's count, the triangles' winding, and what becomes of those that cross the "
                    "edge of the view.");
  }
  if (are_lost && fragments.behind_is_surface > nearly_all) {
    return cause_of("depth-test", PipelineStage::coverage,
                    "Surfaces that should be hidden show through those in front.",
                    "Move the near plane out, use a depth buffer of 24 bits, and interpolate z / w on the screen.");
  }
  // Much else can put a light out, so some shadow must be lit as well.
  if (shadows.possible < nearly_all || shadows.reversed < 0.7 || shadows.unshadowed == 0) return std::nullopt;
  return cause_of("shadow-test", PipelineStage::shadows, "Shadows lie in the wrong places.",
                  "Check the light's matrix and that its frustum holds the scene, the step from -1..1 to 0..1, the "
                  "bias, and what is read outside the shadow map.");
}

}  // namespace lambent
