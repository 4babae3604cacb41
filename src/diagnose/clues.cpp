#include "diagnose/clues.h"

#include <fmt/core.h>

namespace lambent {
namespace {

/// A guess at the stage that goes wrong, and what was seen that suggests it.
using StageClue = std::optional<std::pair<PipelineStage, std::string>>;

/// Some pixels, and how many of them are wrong.
struct WrongTally {
  double all = 0;
  double wrong = 0;
};

WrongTally tally_in(const Evidence& evidence, Zone zone) {
  WrongTally tally;
  for (std::size_t i = 0; i < evidence.facts.size(); ++i)
    tally.all += counts(evidence.criteria.mask, i) && evidence.map.zones[i] == zone ? 1 : 0;
  for (const std::size_t i : evidence.comparison.over) tally.wrong += evidence.map.zones[i] == zone ? 1 : 0;
  return tally;
}

/// Whether, of two pixels inside surfaces, the one that should have more of channel `c` nearly always has no less.
bool keeps_order(const Evidence& evidence, int c) {
  std::vector<std::pair<float, float>> values;
  for (std::size_t i = 0; i < evidence.facts.size(); i += evidence.facts.size() / 100'000 * 2 + 1) {
    if (evidence.map.zones[i] == Zone::interior && counts(evidence.criteria.mask, i))
      values.emplace_back(evidence.reference.pixels[i][c], evidence.image.pixels[i][c]);
  }
  std::ranges::sort(values);
  std::size_t swapped = 0;
  for (std::size_t gap = values.size() / 100 + 1, i = gap; i < values.size(); ++i)
    swapped += values[i].second < values[i - gap].second - 2.5 * one_level ? 1U : 0U;
  return 100 * swapped <= values.size();
}

StageClue image_clue(const Evidence& evidence) {
  if (const WrongTally background = tally_in(evidence, Zone::background); background.wrong > 0.9 * background.all) {
    const bool is_mapped = has_background_image(evidence.faithful.scene.image);
    return {{is_mapped ? PipelineStage::texture : PipelineStage::image, "The background differs too."}};
  }
  if (is_blank(evidence))
    return {{PipelineStage::camera, "Nothing is drawn: check the matrices, culling and the depth test."}};
  const WrongTally interior = tally_in(evidence, Zone::interior);
  if (interior.wrong > 0.3 * interior.all && keeps_order(evidence, 0) && keeps_order(evidence, 1) &&
      keeps_order(evidence, 2))
    return {{PipelineStage::image, "Each level of the right picture has become one other level, whatever it shows."}};
  return std::nullopt;
}

StageClue geometry_clue(const Evidence& evidence, const LostFragments& fragments, const Clues& clues) {
  const WrongTally outlines = tally_in(evidence, Zone::silhouette);
  const auto few = static_cast<std::size_t>(5 + outlines.all / 100);
  // A surface may have the background's colour by chance, or because it is unlit.
  if (clues.extra > few || (clues.missing > few + clues.wrong_pixels / 20 && fragments.or_unlit < 0.9)) {
    const bool by_camera = fragments.lost < 0.9 && outlines.wrong > 0.6 * outlines.all;
    return {{by_camera ? PipelineStage::camera : PipelineStage::coverage,
             fmt::format("{} pixels of objects have the background's colour, and {} of the background have another.",
                         clues.missing, clues.extra)}};
  }
  if (fragments.lost > 0.6 && (fragments.or_unlit < 0.9 || fragments.in_whole_triangles > 0.9))
    return {{PipelineStage::coverage, "Most wrong pixels have the colour of what lies behind them."}};
  if (outlines.wrong > 0.9 * static_cast<double>(clues.wrong_pixels))
    return {{PipelineStage::coverage, "Nearly all wrong pixels lie on outlines."}};
  return std::nullopt;
}

/// Wrong lighting scales the pattern of a diffuse map, and a wrong lookup loses it. The pattern is what the reference
/// has over a picture without those maps, in steps of the logarithm from pixel to pixel.
StageClue texture_clue(const Evidence& evidence) {
  const ComparedImage plain = picture_with(evidence, [](Guess& guess) {
    for (Material& material : guess.scene.materials) material.maps[kd] = {};
  });
  double pattern = 0;
  double kept = 0;
  for (const std::size_t i : evidence.comparison.over) {
    if (i == 0 || evidence.map.zones[i] != Zone::interior) continue;
    const auto step_in = [&](const ComparedImage& picture) {
      return glm::log((glm::abs(Vec3{picture.pixels[i]}) + 0.02) / (glm::abs(Vec3{picture.pixels[i - 1]}) + 0.02));
    };
    const Vec3 right = step_in(evidence.reference) - step_in(plain);
    pattern += glm::dot(right, right);
    kept += glm::dot(right, step_in(evidence.image) - step_in(plain));
  }
  if (pattern < 1e-4 * static_cast<double>(evidence.comparison.over.size()) || kept > 0.5 * pattern)
    return std::nullopt;
  return {{PipelineStage::texture, "The wrong pixels lack most of the pattern of their textures."}};
}

/// Rules the stages out in their order.
StageClue first_wrong_stage(const Evidence& evidence, const ErrorPatterns& patterns, const Clues& clues) {
  if (StageClue clue = image_clue(evidence)) return clue;
  if (StageClue clue = geometry_clue(evidence, patterns.fragments, clues)) return clue;
  // Shadows fall on floors, which are often all that has a texture, so they are told apart first.
  const auto& [possible, reversed, darker, unshadowed, speckled, on_fringes] = patterns.shadows;
  if (possible > 0.9 && (reversed > 0.4 || speckled > 0.3 || on_fringes > 0.8 || unshadowed > 0.5))
    return {{PipelineStage::shadows, "The wrong pixels lie between their lit and their shadowed colour."}};
  if (StageClue clue = texture_clue(evidence)) return clue;
  return {{PipelineStage::lighting, "The colours inside surfaces differ."}};
}

}  // namespace

bool is_blank(const Evidence& evidence) {
  const auto is_uniform = [](const ComparedImage& picture) {
    return std::ranges::count(picture.pixels, picture.pixels[0]) == std::ssize(picture.pixels);
  };
  return is_uniform(evidence.image) && !is_uniform(evidence.reference);
}

Clues find_clues(const Evidence& evidence, const ErrorPatterns& patterns, Causes closest) {
  const Comparison& comparison = evidence.comparison;
  Clues clues{.closest = std::move(closest), .wrong_pixels = comparison.over.size()};
  for (const std::size_t i : comparison.over) {
    const bool shows_clear_color = looks_alike(evidence, evidence.image.pixels[i], evidence.clear_color);
    if (evidence.facts[i].object >= 0) {
      clues.missing += shows_clear_color ? 1 : 0;
    } else if (evidence.faithful.scene.image.samples == 1 || evidence.map.zones[i] == Zone::background) {
      clues.extra += shows_clear_color ? 0 : 1;
    }
  }
  if (clues.closest.empty()) {
    std::tie(clues.stage, clues.reason) = *first_wrong_stage(evidence, patterns, clues);
  } else {
    clues.stage = first_stage_of(clues.closest);
  }
  clues.breakdown = break_down(evidence.faithful.scene, evidence.map, comparison);
  if (clues.stage == PipelineStage::lighting) clues.lighting = find_lighting_clues(evidence);
  clues.size = {evidence.image.width, evidence.image.height};
  // Inside a surface, a shader's values are easiest to hold against the probe's.
  const auto worth = [&](std::size_t i) {
    return std::pair{evidence.map.zones[i] == Zone::interior, comparison.errors[i]};
  };
  clues.probe = comparison.over.empty() ? comparison.worst
                                        : pixel_number(clues.size.x, std::ranges::max(comparison.over, {}, worth));
  return clues;
}

}  // namespace lambent
