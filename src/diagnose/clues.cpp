#include "diagnose/clues.h"

#include <fmt/core.h>

#include <map>
#include <set>

namespace lambent {
namespace {

/// A stage that goes wrong, and what shows it.
using StageClue = std::optional<std::pair<PipelineStage, std::string>>;

/// Some pixels, and how many of them are wrong.
struct WrongTally {
  double all = 0;
  double wrong = 0;
};

double wrong_share(const WrongTally& tally) { return tally.all > 0 ? tally.wrong / tally.all : 0; }

template <typename Test>
WrongTally tally_where(const Evidence& evidence, const Test& test) {
  WrongTally tally;
  for (std::size_t i = 0; i < evidence.facts.size(); ++i)
    tally.all += counts(evidence.criteria.mask, i) && test(i) ? 1 : 0;
  for (const std::size_t i : evidence.comparison.over) tally.wrong += test(i) ? 1 : 0;
  return tally;
}

bool shows_texture(const Evidence& evidence, std::size_t i) {
  const std::int32_t material = evidence.facts[i].material;
  return material >= 0 && has_maps(evidence.faithful.scene.materials[static_cast<std::size_t>(material)]);
}

std::size_t level_of(float value) { return static_cast<std::size_t>(std::lround(255 * glm::clamp(value, 0.0F, 1.0F))); }

/// The share of surface pixels whose channel `c` is one function of the right value, whatever they show.
double share_on_one_curve(const Evidence& evidence, int c) {
  std::array<Vec2, 256> sums{};  // of the image's levels, and their count
  std::set<std::size_t> levels;
  std::vector<std::size_t> pixels;
  const std::size_t stride = evidence.facts.size() / 100'000 * 2 + 1;
  for (std::size_t i = 0; i < evidence.facts.size(); i += stride) {
    if (evidence.map.zones[i] != Zone::interior || !counts(evidence.criteria.mask, i)) continue;
    pixels.push_back(i);
    levels.insert(level_of(evidence.image.pixels[i][c]));
    sums[level_of(evidence.reference.pixels[i][c])] += Vec2{level_of(evidence.image.pixels[i][c]), 1};
  }
  if (levels.size() < 2) return 1;
  // A framebuffer with few bits has wide steps, and a value may fall on either side of one.
  const double slack =
      1.5 + static_cast<double>(*levels.rbegin() - *levels.begin()) / static_cast<double>(levels.size());
  const auto on_curve = std::ranges::count_if(pixels, [&](std::size_t i) {
    const Vec2& sum = sums[level_of(evidence.reference.pixels[i][c])];
    return std::abs(static_cast<double>(level_of(evidence.image.pixels[i][c])) - sum.x / sum.y) <= slack;
  });
  return static_cast<double>(on_curve) / static_cast<double>(pixels.size());
}

bool is_all_grey(const ComparedImage& picture) {
  return std::ranges::all_of(picture.pixels,
                             [](const Vec4f& color) { return color.x == color.y && color.y == color.z; });
}

/// Whether its pixels come in equal blocks of 2 x 2.
bool is_doubled(const ComparedImage& picture) {
  for (std::size_t i = 0; i < picture.pixels.size(); ++i) {
    if (picture.pixels[i] != picture.pixels[pixel_index(picture.width, pixel_number(picture.width, i) / 2 * 2)])
      return false;
  }
  return true;
}

/// An object in the wrong place is seldom within a few levels of the background.
bool has_noisy_background(const Evidence& evidence) {
  WrongTally faint;
  for (const std::size_t i : evidence.comparison.over) {
    if (evidence.map.zones[i] != Zone::background ||
        looks_alike(evidence, evidence.image.pixels[i], evidence.clear_color))
      continue;
    ++faint.all;
    faint.wrong += evidence.comparison.errors[i] < 8 * one_level ? 1 : 0;
  }
  return faint.all > 20 && wrong_share(faint) > 0.8;
}

StageClue image_clue(const Evidence& evidence) {
  const auto wrong_share_in = [&](Zone zone) {
    return wrong_share(tally_where(evidence, [&](std::size_t i) { return evidence.map.zones[i] == zone; }));
  };
  if (!is_blank(evidence) && is_all_grey(evidence.image) && !is_all_grey(evidence.reference))
    return {{PipelineStage::image, "The image has no colour."}};
  if (wrong_share_in(Zone::background) > 0.9)
    return {{PipelineStage::image, "The background differs too, and no lighting reaches that."}};
  if (is_blank(evidence)) {
    return {
        {PipelineStage::camera,
         "Nothing is drawn. Check that no matrix is transposed or out of order; then turn off culling and the depth "
         "test."}};
  }
  if (has_noisy_background(evidence))
    return {{PipelineStage::image, "The background has faint noise, as compression or dithering leaves."}};
  if (is_doubled(evidence.image) && !is_doubled(evidence.reference))
    return {{PipelineStage::image, "The picture was drawn at half the size, and enlarged."}};
  if (evidence.image.is_float || wrong_share_in(Zone::interior) < 0.3) return std::nullopt;
  for (int c = 0; c < 3; ++c) {
    if (share_on_one_curve(evidence, c) < 0.98) return std::nullopt;
  }
  return {{PipelineStage::image, "Each level of the right picture has become one other level, whatever it shows."}};
}

/// Of the wrong pixels, those that could come from a neighbour in the reference.
struct Displacement {
  double share = 0;
  double on_outlines = 0;  ///< a count: on strong steps at silhouettes
  double blended = 0;      ///< of those, the ones with a colour well between the two sides
};

Displacement measure_displacement(const Evidence& evidence) {
  const ComparedImage& reference = evidence.reference;
  Displacement found;
  for (const std::size_t i : evidence.comparison.over) {
    const Vec4f& color = evidence.image.pixels[i];
    Vec4f low = reference.pixels[i];
    Vec4f high = low;
    float nearest = 1;
    for_each_neighbour({reference.width, reference.height}, pixel_number(reference.width, i), [&](std::size_t other) {
      low = glm::min(low, reference.pixels[other]);
      high = glm::max(high, reference.pixels[other]);
      nearest = std::min(nearest, error_between(color, reference.pixels[other]));
    });
    if (error_between(color, glm::clamp(color, low, high)) > 3 * one_level) continue;
    found.share += 1 / static_cast<double>(evidence.comparison.over.size());
    const float span = error_between(low, high);
    if (evidence.map.zones[i] != Zone::silhouette || span < 32 * one_level || evidence.comparison.errors[i] < span / 8)
      continue;
    ++found.on_outlines;
    found.blended += nearest > span / 8 ? 1 : 0;
  }
  return found;
}

/// Whether every object that stands against the background has lost or gained some of its outline.
bool have_all_outlines_moved(const Evidence& evidence) {
  const PixelMask wrong = wrong_pixels_of(evidence.comparison);
  const ComparedImage& image = evidence.image;
  std::map<std::int32_t, WrongTally> outlines;
  for (std::size_t i = 1; i < wrong.size(); ++i) {
    const bool left_is_object = evidence.facts[i - 1].object >= 0;
    if (left_is_object == (evidence.facts[i].object >= 0) || i % static_cast<std::size_t>(image.width) == 0) continue;
    const std::size_t inner = left_is_object ? i - 1 : i;
    const std::size_t outer = left_is_object ? i : i - 1;
    WrongTally& tally = outlines[evidence.facts[inner].object];
    ++tally.all;
    tally.wrong += wrong[outer] || looks_alike(evidence, image.pixels[inner], evidence.clear_color) ? 1 : 0;
  }
  return std::ranges::all_of(
      outlines, [](const auto& entry) { return entry.second.all < 20 || wrong_share(entry.second) > 0.5; });
}

StageClue geometry_clue(const Evidence& evidence, const ErrorPatterns& patterns, std::size_t missing,
                        std::size_t extra) {
  const auto silhouettes = static_cast<double>(std::ranges::count(evidence.map.zones, Zone::silhouette));
  const Displacement displacement = measure_displacement(evidence);
  const bool outlines_differ = displacement.on_outlines > 5 + silhouettes / 100;
  if (displacement.share > 0.9 && outlines_differ && displacement.blended > 0.4 * displacement.on_outlines)
    return {{PipelineStage::image, "Edges are blended otherwise, as by another kind of anti-aliasing or by resizing."}};
  if (displacement.share > 0.9 && outlines_differ)
    return {{PipelineStage::coverage, "Edges lie up to a pixel from where they should."}};
  // On a black background, a surface that is lit wrongly can look missing.
  const bool may_be_unlit =
      extra <= 5 && max_component(Vec3{evidence.clear_color}) <= one_level && patterns.fragments.lost < 0.9;
  if (static_cast<double>(missing + extra) > 5 + silhouettes / 100 && !may_be_unlit) {
    const bool by_camera = patterns.fragments.lost < 0.9 && have_all_outlines_moved(evidence);
    return {{by_camera ? PipelineStage::camera : PipelineStage::coverage,
             fmt::format("{} pixels of objects show the background, and {} of the background show an object{}.",
                         missing, extra, by_camera ? "; every object has moved" : "")}};
  }
  if (patterns.fragments.lost > 0.6)
    return {{PipelineStage::coverage, "Most wrong pixels show a surface that should be hidden behind another."}};
  return std::nullopt;
}

/// Lighting changes a surface's colour by a factor that varies slowly, and a wrong texel does not.
double share_of_sudden_ratios(const Evidence& evidence) {
  const auto ratio_at = [&](std::size_t i) {
    return glm::log((Vec3{evidence.image.pixels[i]} + 0.05) / (Vec3{evidence.reference.pixels[i]} + 0.05));
  };
  WrongTally sudden;
  for (const std::size_t i : evidence.comparison.over) {
    if (i == 0 || evidence.map.zones[i] != Zone::interior) continue;
    ++sudden.all;
    sudden.wrong += max_component(glm::abs(ratio_at(i) - ratio_at(i - 1))) > 0.05 ? 1 : 0;
  }
  return wrong_share(sudden);
}

StageClue texture_clue(const Evidence& evidence) {
  const auto inside = [&](bool textured) {
    return tally_where(evidence, [&](std::size_t i) {
      return evidence.map.zones[i] == Zone::interior && shows_texture(evidence, i) == textured;
    });
  };
  const WrongTally textured = inside(true);
  const WrongTally plain = inside(false);
  if (textured.wrong == 0) return std::nullopt;
  if (plain.all > 100 && wrong_share(plain) < wrong_share(textured) / 20)
    return {{PipelineStage::texture, "Surfaces with a texture differ, and those without one are right."}};
  if (plain.all <= 100 && share_of_sudden_ratios(evidence) > 0.1)
    return {{PipelineStage::texture, "The error changes from texel to texel, which an error in lighting would not."}};
  return std::nullopt;
}

StageClue shadow_clue(const Evidence& evidence, const ShadowErrors& shadows) {
  if (shadows.possible > 0.9 && (shadows.reversed > 0.4 || shadows.speckled > 0.3 || shadows.on_fringes > 0.8))
    return {{PipelineStage::shadows, "The wrong pixels look as another outcome of the shadow test would."}};
  const PixelMask& fringes = evidence.fringes;
  if (fringes.empty()) return std::nullopt;
  const ComparedImage lit = picture_with(evidence, [](Guess& guess) { guess.scene.shading.shadows = false; });
  const WrongTally in_light = tally_where(evidence, [&](std::size_t i) {
    return evidence.facts[i].object >= 0 && !fringes[i] && lit.pixels[i] == evidence.reference.pixels[i];
  });
  const WrongTally in_shadow = tally_where(evidence, [&](std::size_t i) {
    return !fringes[i] && !looks_alike(evidence, lit.pixels[i], evidence.reference.pixels[i]);
  });
  if (wrong_share(in_shadow) > 0.3 && wrong_share(in_light) < wrong_share(in_shadow) / 5)
    return {{PipelineStage::shadows, "What lies in shadow differs, and what is lit is right."}};
  return std::nullopt;
}

/// Rules the stages out in their order.
StageClue first_wrong_stage(const Evidence& evidence, const ErrorPatterns& patterns, const Clues& clues) {
  if (StageClue clue = image_clue(evidence)) return clue;
  if (StageClue clue = geometry_clue(evidence, patterns, clues.missing, clues.extra)) return clue;
  // Shadows fall on floors, which are often all that has a texture, so they are told apart first.
  if (StageClue clue = shadow_clue(evidence, patterns.shadows)) return clue;
  if (StageClue clue = texture_clue(evidence)) return clue;
  return {{PipelineStage::lighting, "Every surface is in its place, and has the wrong colour."}};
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
