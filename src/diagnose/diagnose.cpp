#include "diagnose/diagnose.h"

#include <fmt/core.h>

#include "compare/leeway.h"
#include "core/error.h"
#include "diagnose/framing.h"
#include "diagnose/jpeg.h"
#include "diagnose/search.h"

namespace lambent {
namespace {

/// A key cannot be removed if it is not there, and the file may have left it out. Gives the sets that do load.
std::optional<Scene> load_with(const Reload& reload, std::vector<std::string>& sets) {
  for (const bool with_removals : {true, false}) {
    if (!with_removals) std::erase_if(sets, [](const std::string& set) { return set.ends_with("=null"); });
    try {
      return reload(sets);
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

/// Whether the scene with these assignments looks as the guess does, on a grid of pixels.
bool sets_draw_guess(const Evidence& evidence, const Reload& reload, std::vector<std::string>& sets,
                     const Guess& guess) {
  const std::optional<Scene> scene = load_with(reload, sets);
  if (!scene) return false;
  constexpr int side = 96;
  std::vector<Pixel> grid;
  grid.reserve(std::size_t{side} * side);
  for (int i = 0; i < side * side; ++i)
    grid.push_back(Pixel{i % side, i / side} * Pixel{scene->image.width, scene->image.height} / side);
  const Predictor& predictor = evidence.predictor;
  const PixelFormat format{predictor.type, evidence.faithful.scene.image.transparent ? Alpha::straight : Alpha::none};
  const std::vector<Vec4f> wanted = predict_pixels(predictor, guess, grid);
  const std::vector<Vec4f> drawn = predict_pixels({build_stage(*scene, predictor.bvhs), predictor.bvhs, predictor.type},
                                                  faithful_guess(*scene, format), grid);
  int wrong = 0;
  for (std::size_t i = 0; i < grid.size(); ++i) wrong += error_between(wanted[i], drawn[i]) > one_level / 2 ? 1 : 0;
  return wrong <= 3;
}

Causes causes_of(const Evidence& evidence, const Reload& reload, const Choices& choices) {
  Causes causes;
  Guess so_far = evidence.faithful;
  for (const Choice& choice : choices) {
    Finding finding = choice.form->make(so_far, choice.value);
    Guess alone = evidence.faithful;
    finding.sets = choice.form->make(alone, choice.value).sets;
    if (!finding.sets.empty() && !sets_draw_guess(evidence, reload, finding.sets, alone)) finding.sets.clear();
    if (finding.fix.empty()) finding.fix = choice.mistake->fix;
    causes.push_back({choice.mistake->id, finding.stage.value_or(choice.mistake->stage), std::move(finding)});
  }
  return causes;
}

PipelineStage first_stage_of(const Causes& causes) { return std::ranges::min(causes, {}, &Cause::stage).stage; }

/// The worst wrong pixel inside a surface, where a shader's values are easiest to hold against the probe's.
Pixel pixel_to_probe(const Evidence& evidence) {
  const Comparison& comparison = evidence.comparison;
  if (comparison.over.empty()) return comparison.worst;
  return pixel_number(evidence.image.width, std::ranges::max(comparison.over, {}, [&](std::size_t i) {
                        return std::pair{evidence.map.zones[i] == Zone::interior, comparison.errors[i]};
                      }));
}

void add_clues(const Evidence& evidence, const ErrorPatterns& patterns, Diagnosis& diagnosis) {
  Clues& clues = diagnosis.clues;
  if (clues.closest.empty()) {
    const StageVerdict verdict = first_wrong_stage(evidence, patterns);
    std::tie(diagnosis.stage, clues.reason) = std::tie(verdict.stage, verdict.reason);
  } else {
    diagnosis.stage = first_stage_of(clues.closest);
  }
  clues.wrong_pixels = evidence.comparison.over.size();
  clues.coverage = count_coverage_errors(evidence);
  clues.breakdown = break_down(evidence.faithful.scene, evidence.map, evidence.comparison);
  if (diagnosis.stage == PipelineStage::lighting) clues.lighting = find_lighting_clues(evidence);
  clues.probe = pixel_to_probe(evidence);
  clues.size = {evidence.image.width, evidence.image.height};
}

/// The mistakes that the image has besides being a JPEG, if the search's best guess shows that it is one.
std::optional<Causes> under_jpeg(const Evidence& evidence, const Reload& reload, const Choices& best) {
  if (best.empty()) return std::nullopt;
  const Picture guessed = predict_picture(evidence.predictor, guess_of(evidence.faithful, best));
  if (!is_jpeg_of(guessed, evidence.image, compare(guessed, evidence.image, evidence.criteria))) return std::nullopt;
  Causes causes = causes_of(evidence, reload, best);
  causes.push_back(jpeg_cause());
  return causes;
}

/// The cheap and the certain come first: one mistake, a pattern, wrong values, and then mixtures.
void explain(const Evidence& evidence, const DiagnosisSettings& settings, Diagnosis& diagnosis) {
  if (is_blank(evidence) || evidence.comparison.over.empty()) return add_clues(evidence, {}, diagnosis);
  const auto done = [&](double share) {
    if (settings.progress) settings.progress(share);
    return false;
  };
  const auto settle = [&](Causes causes) {
    diagnosis.explained = true;
    diagnosis.stage = first_stage_of(causes);
    diagnosis.causes = std::move(causes);
  };
  done(0.05);
  MistakeSearch search{evidence};
  const SearchResult& found = search.result();
  if (!search.try_singles()) {
    const ErrorPatterns patterns = measure_patterns(evidence);
    if (const std::optional<Cause> cause = fine_pattern(evidence, patterns)) return settle({*cause});
    if (const auto causes = under_jpeg(evidence, settings.reload, found.best_single)) return settle(*causes);
    if (!(done(0.15) || search.try_values() || done(0.35) || search.try_pairs() || done(0.65) ||
          search.try_values_with_best_single() || done(0.8) || search.try_triples())) {
      if (const std::optional<Cause> cause = broad_pattern(patterns)) return settle({*cause});
      if (4 * found.closest_over < evidence.comparison.over.size()) {
        diagnosis.clues.closest = causes_of(evidence, settings.reload, found.closest);
        diagnosis.clues.closest_over = found.closest_over;
      }
      return add_clues(evidence, patterns, diagnosis);
    }
  }
  settle(causes_of(evidence, settings.reload, found.matching[0]));
  for (const Choices& choices : std::span{found.matching}.subspan(1))
    diagnosis.alternatives.push_back(causes_of(evidence, settings.reload, choices));
}

/// The same scene at another size.
Reload resized(const Reload& reload, const Pixel& size) {
  return [reload, size](std::span<const std::string> sets) {
    std::vector all{fmt::format("image.width={}", size.x), fmt::format("image.height={}", size.y)};
    all.insert(all.end(), sets.begin(), sets.end());
    return reload(all);
  };
}

/// A dense display doubles a window's pixels.
std::optional<Reframing> search_screenshot(const Image& image, const Pairing& pictures,
                                           const DiagnosisSettings& settings, BvhCache& bvhs) {
  const Pixel size{image.width, image.height};
  const Pixel own = settings.own_size.value_or(size);
  if (own == size) return std::nullopt;
  for (const Pixel& tried : {own, own * 2}) {
    const bool fits = glm::all(glm::lessThanEqual(tried, size));
    if (tried == size || !(fits || (tried == own && glm::all(glm::greaterThanEqual(tried, size))))) continue;
    const Scene scene = resized(settings.reload, tried)({});
    const Picture wanted = predict_picture({build_stage(scene, bvhs, settings.stop), bvhs, image.format.type},
                                           faithful_guess(scene, image.format));
    if (std::optional<Reframing> found = find_in_screenshot(wanted, image, pictures, settings.criteria.mask))
      return found;
  }
  if (!settings.must_find_own_size) return std::nullopt;
  throw InputError{fmt::format("the sizes differ: --size is {}x{}, and no such picture is in the image of {}x{}", own.x,
                               own.y, size.x, size.y),
                   "leave --size out: the scene is rendered at the image's size"};
}

Diagnosis diagnose_picture(const Scene& scene, const Image& image, const DiagnosisSettings& settings, BvhCache& bvhs,
                           bool is_reframed);

/// The figures stay those of the image as it was given.
void explain_reframed(Reframing reframing, DiagnosisSettings settings, BvhCache& bvhs, Diagnosis& diagnosis) {
  settings.criteria.mask = std::move(reframing.mask);
  settings.reload = resized(settings.reload, {reframing.picture.width, reframing.picture.height});
  Diagnosis inner = diagnose_picture(settings.reload({}), reframing.picture, settings, bvhs, true);
  inner.causes.insert(inner.causes.begin(), reframing.cause);
  for (Causes& causes : inner.alternatives) causes.insert(causes.begin(), reframing.cause);
  inner.stage = PipelineStage::image;
  inner.pictures = std::move(diagnosis.pictures);
  inner.comparison = std::move(diagnosis.comparison);
  diagnosis = std::move(inner);
}

Diagnosis diagnose_picture(const Scene& scene, const Image& image, const DiagnosisSettings& settings, BvhCache& bvhs,
                           bool is_reframed) {
  const Predictor predictor{build_stage(scene, bvhs, settings.stop), bvhs, image.format.type};
  const Guess faithful = faithful_guess(scene, image.format);
  const bool alpha = faithful.scene.image.transparent;
  const RenderSettings rendering{.format = {image.format.type, alpha ? Alpha::straight : Alpha::none}};
  Diagnosis diagnosis{{picture_of(render(predictor.stage, rendering).image, alpha), picture_of(image, alpha)}};
  const Pairing& pictures = diagnosis.pictures;
  if (!alpha && image.format.alpha != Alpha::none && picture_of(image, true).pixels != pictures.test.pixels)
    diagnosis.pictures.notes.emplace_back("the scene is not transparent, so the image's alpha is ignored");
  ZoneMap map = map_zones(predictor.stage);
  Leeway leeway = leeway_of(map);
  leeway.shifted = shifted_renders(predictor.stage, rendering, {});
  diagnosis.comparison = compare(pictures.reference, pictures.test, settings.criteria, leeway);
  diagnosis.explained = diagnosis.comparison.match;
  if (diagnosis.explained) return diagnosis;

  if (!is_reframed) {
    std::optional<Reframing> reframing = search_screenshot(image, pictures, settings, bvhs);
    if (!reframing) reframing = undo_row_padding(image, pictures, settings.criteria.mask);
    if (reframing) {
      explain_reframed(std::move(*reframing), settings, bvhs, diagnosis);
      return diagnosis;
    }
  }
  explain(gather_evidence(predictor, faithful, pictures, settings.criteria, diagnosis.comparison, std::move(map)),
          settings, diagnosis);
  return diagnosis;
}

}  // namespace

Diagnosis diagnose(const Scene& scene, const Image& image, const DiagnosisSettings& settings) {
  BvhCache bvhs;
  return diagnose_picture(scene, image, settings, bvhs, false);
}

}  // namespace lambent
