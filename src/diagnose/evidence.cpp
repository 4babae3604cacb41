#include "diagnose/evidence.h"

#include <map>

#include "render/aovs.h"

namespace lambent {
namespace {

std::vector<PixelFacts> facts_of_pixels(const Stage& stage) {
  const std::vector<Aov> aovs =
      render_aovs(stage, std::array<std::string, 4>{"object_id", "material_id", "triangle_id", "depth"},
                  whole_image(stage.scene->image));
  return tabulated(aovs[0].planes[0].values.size(), [&](std::size_t i) {
    const auto id = [&](std::size_t k) { return static_cast<std::int32_t>(aovs[k].planes[0].values[i]); };
    return PixelFacts{id(0), id(1), id(2), aovs[3].planes[0].values[i]};
  });
}

Vec4f commonest_background(const Evidence& evidence) {
  std::map<std::array<float, 4>, int> tally;
  for (std::size_t i = 0; i < evidence.facts.size(); ++i) {
    const Vec4f& color = evidence.image.pixels[i];
    if (evidence.facts[i].object < 0 && counts(evidence.criteria.mask, i) && !glm::any(glm::isnan(color)))
      ++tally[{color.x, color.y, color.z, color.w}];
  }
  if (tally.empty()) {
    Guess empty = evidence.faithful;
    empty.lens.far = -1;
    return predict_pixels(evidence.predictor, empty, std::array{Pixel{0}})[0];
  }
  const auto& [r, g, b, a] = std::ranges::max_element(tally, {}, [](const auto& entry) { return entry.second; })->first;
  return {r, g, b, a};
}

double median_depth(std::span<const PixelFacts> facts) {
  std::vector<float> depths;
  for (const PixelFacts& one : facts) {
    if (one.object >= 0 && one.depth != 0) depths.push_back(std::abs(one.depth));
  }
  std::ranges::nth_element(depths, depths.begin() + std::ssize(depths) / 2);
  return depths.empty() ? 1 : depths[depths.size() / 2];
}

/// Ranked by the square of their wrong pixels over all of theirs: a small thing that is all wrong counts for more than
/// the floor on which it leaves a gap.
std::vector<std::size_t> worst_ids(const Evidence& evidence, std::int32_t PixelFacts::*id, std::size_t id_count) {
  constexpr std::size_t most = 4;
  std::vector<double> all(id_count);
  std::vector<double> wrong(id_count);
  for (const PixelFacts& facts : evidence.facts) {
    if (facts.*id >= 0) ++all[static_cast<std::size_t>(facts.*id)];
  }
  for (const std::size_t i : evidence.comparison.over) {
    if (evidence.facts[i].*id >= 0) ++wrong[static_cast<std::size_t>(evidence.facts[i].*id)];
  }
  std::vector<std::size_t> ids = indices_where(id_count, [&](std::size_t i) { return wrong[i] > 0; });
  std::ranges::stable_sort(ids, std::greater{}, [&](std::size_t i) { return wrong[i] * wrong[i] / all[i]; });
  ids.resize(std::min(ids.size(), most));
  return ids;
}

std::vector<float> mipmap_noise(const Evidence& evidence) {
  std::vector<float> noise(evidence.facts.size());
  if (!evidence.predictor.stage.has_mipmaps) return noise;
  const auto bound = [&](float sign) {
    const auto to_bound = [sign](Texture& map) { map.sampler.bound = Vec3f{sign}; };
    return picture_with(evidence, [&](Guess& guess) { change_maps(guess, all_maps, to_bound); }).pixels;
  };
  std::ranges::transform(bound(-1), bound(1), noise.begin(), [](const Vec4f& low, const Vec4f& high) {
    return std::min(error_between(low, high), 2.0F) / 2;
  });
  return noise;
}

}  // namespace

Evidence gather_evidence(const Predictor& predictor, const Guess& faithful, const Pairing& pictures,
                         const Criteria& criteria, const Comparison& comparison, ZoneMap map) {
  Evidence evidence{predictor, faithful,   pictures.reference, pictures.test,
                    criteria,  comparison, std::move(map),     facts_of_pixels(predictor.stage)};
  evidence.clear_color = commonest_background(evidence);
  evidence.typical_depth = median_depth(evidence.facts);
  const View view = view_of(faithful.scene.camera, aspect_of(faithful.scene.image));
  evidence.pixel_length =
      2 * glm::length(view.origin.per_y + view.direction.per_y * evidence.typical_depth) / pictures.test.height;
  evidence.fringes = shadow_fringes(predictor, faithful);
  evidence.noise = mipmap_noise(evidence);
  evidence.suspect_objects = worst_ids(evidence, &PixelFacts::object, faithful.scene.objects.size());
  evidence.suspect_materials = worst_ids(evidence, &PixelFacts::material, faithful.scene.materials.size());
  return evidence;
}

Comparison compare_guess(const Evidence& evidence, const Guess& guess, const Criteria& criteria) {
  const Comparison& before = evidence.comparison;
  const ComparedImage guessed = predict_picture(evidence.predictor, guess);
  Comparison after = compare(guessed, evidence.image, criteria);
  const std::ptrdiff_t mended = std::ranges::count_if(before.over, [&](std::size_t i) {
    return !is_over(after.errors[i], std::max(criteria.tolerance, 0.51 * before.errors[i]));
  });
  const auto draw = [&](const Scene& scene, std::span<const Pixel> pixels) {
    Guess moved = guess;
    moved.scene = scene;
    return predict_pixels(evidence.predictor, moved, pixels, true);
  };
  // The excuses take many more renders of each wrong pixel, and only mipmaps can save a guess that is wrong all over.
  const Leeway leeway = leeway_of(guess.scene, draw);
  const bool mends = 2 * mended > std::ssize(before.over) || criteria.max_pixels;
  if (mends && (after.over.size() <= guessed.pixels.size() / 8 || !leeway.mipmap_bounds.empty()))
    after = compare(guessed, evidence.image, criteria, leeway);
  after.match = after.match && mends;
  return after;
}

std::vector<Pixel> in_tile_order(std::span<const std::size_t> indices, int width) {
  std::vector<Pixel> pixels = pixel_numbers(width, indices);
  std::ranges::sort(pixels, {}, [](const Pixel& pixel) { return std::tuple{pixel.y / 32, pixel.x, pixel.y}; });
  return pixels;
}

PixelMask shadow_fringes(const Predictor& predictor, const Guess& guess, int reach) {
  if (!guess.scene.shading.shadows || std::ranges::none_of(guess.scene.lights, &Light::shadows)) return {};
  Guess marking = guess;
  steps_of(marking).draws_shadows = true;
  steps_of(marking).shadow_floor = 0;
  marking.scene.image.background = Color{0};
  marking.scene.image.samples = 1;
  marking.encodings.clear();
  marking.channels = {0, 1, 2};
  const ComparedImage marks = predict_picture(predictor, marking);
  PixelMask edges(marks.pixels.size());
  for (std::size_t i = 0; i < edges.size(); ++i) {
    for (const std::size_t next : {i + 1, i + static_cast<std::size_t>(marks.width)}) {
      const bool on_surfaces = next < edges.size() && marks.pixels[i].z > 0 && marks.pixels[next].z > 0;
      if (on_surfaces && std::abs(marks.pixels[i].x - marks.pixels[next].x) > one_level) edges[i] = edges[next] = true;
    }
  }
  // A texel of a usual shadow map, its filter and its bias together move an edge by up to a hundredth of the picture.
  PixelMask fringes =
      dilated(edges, {marks.width, marks.height}, reach * std::max(2, marks.height / 100), Brush::square);
  for (std::size_t i = 0; i < fringes.size(); ++i) fringes[i] = fringes[i] || marks.pixels[i].y > 0;
  return fringes;
}

}  // namespace lambent
