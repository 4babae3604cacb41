#include "diagnose/diagnose.h"

#include <fmt/core.h>

#include "core/error.h"
#include "diagnose/framing.h"
#include "diagnose/search.h"

namespace lambent {
namespace {

/// A key cannot be removed if it is not there, and the file may have left it out. Gives the sets that do load.
std::optional<Scene> load_with(const Reload& reload, const Pixel& size, std::vector<std::string>& sets) {
  for (const bool with_removals : {true, false}) {
    if (!with_removals) std::erase_if(sets, [](const std::string& set) { return set.ends_with("=null"); });
    try {
      return reload(size, sets);
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

/// Whether the scene with these assignments looks as the guess does, on a grid of pixels.
bool sets_draw_guess(const Evidence& evidence, const Reload& reload, std::vector<std::string>& sets,
                     const Guess& guess) {
  const Pixel size{evidence.image.width, evidence.image.height};
  const std::optional<Scene> scene = load_with(reload, size, sets);
  if (!scene) return false;
  constexpr int side = 96;
  std::vector<Pixel> grid;
  grid.reserve(std::size_t{side} * side);
  for (int i = 0; i < side * side; ++i) grid.push_back(Pixel{i % side, i / side} * size / side);
  const Predictor& predictor = evidence.predictor;
  const PixelFormat format{predictor.type, evidence.faithful.scene.image.transparent ? Alpha::straight : Alpha::none};
  const std::vector<Vec4f> wanted = predict_pixels(predictor, guess, grid);
  const std::vector<Vec4f> drawn = predict_pixels({build_stage(*scene, predictor.bvhs), predictor.bvhs, predictor.type},
                                                  faithful_guess(*scene, format), grid);
  int wrong = 0;
  for (std::size_t i = 0; i < grid.size(); ++i) wrong += error_between(wanted[i], drawn[i]) > one_level / 2 ? 1 : 0;
  return wrong <= 3;
}

/// Each cause has the sets that draw it alone, if they are seen to.
Causes checked_causes(const Evidence& evidence, const Reload& reload, const Choices& choices) {
  Causes causes = causes_of(evidence.faithful, choices);
  for (std::size_t i = 0; i < choices.size(); ++i) {
    Guess alone = evidence.faithful;
    std::vector<std::string>& sets = causes[i].sets = choices[i].form->make(alone, choices[i].value).sets;
    if (!sets.empty() && !sets_draw_guess(evidence, reload, sets, alone)) sets.clear();
  }
  return causes;
}

/// The mistakes that the image has besides being a JPEG, if the search's best guess shows that it is one.
Causes under_jpeg(const Evidence& evidence, const Reload& reload, const Choices& best) {
  if (best.empty()) return {};
  const ComparedImage guessed = predict_picture(evidence.predictor, guess_of(evidence.faithful, best));
  const auto jpeg = jpeg_pattern(guessed, evidence.image, compare(guessed, evidence.image, evidence.criteria));
  if (!jpeg) return {};
  Causes causes = checked_causes(evidence, reload, best);
  causes.push_back(*jpeg);
  return causes;
}

/// Finds the causes, or else the clues. The cheap and the certain come first: one mistake, a pattern, wrong values, and
/// then mixtures.
void explain(const Evidence& evidence, const DiagnosisSettings& settings, Diagnosis& diagnosis) {
  if (is_blank(evidence) || evidence.comparison.over.empty()) {
    diagnosis.clues = find_clues(evidence, {}, {});
    return;
  }
  const std::vector<Mistake> mistakes = mistakes_for(evidence);
  ErrorPatterns patterns;
  Causes& causes = diagnosis.causes;
  const SearchResult found = search_mistakes(evidence, mistakes, settings.progress, [&](const Choices& nearest) {
    patterns = measure_patterns(evidence);
    const std::optional<Cause> fine = fine_pattern(evidence, patterns);
    causes = fine ? Causes{*fine} : under_jpeg(evidence, settings.reload, nearest);
    return causes.empty();
  });
  for (const Choices& choices : found.matching)
    (causes.empty() ? causes : diagnosis.alternatives.emplace_back()) =
        checked_causes(evidence, settings.reload, choices);
  if (const std::optional<Cause> broad = broad_pattern(patterns); broad && causes.empty()) causes = {*broad};
  if (!causes.empty()) return;
  const bool is_close = 4 * found.closest_over < evidence.comparison.over.size();
  diagnosis.clues =
      find_clues(evidence, patterns, checked_causes(evidence, settings.reload, is_close ? found.closest : Choices{}));
  diagnosis.clues.closest_over = found.closest_over;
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
    const Scene scene = settings.reload(tried, {});
    const ComparedImage wanted = predict_picture({build_stage(scene, bvhs, settings.stop), bvhs, image.format.type},
                                                 faithful_guess(scene, image.format));
    if (std::optional<Reframing> found = find_in_screenshot(wanted, image, pictures, settings.criteria.mask))
      return found;
  }
  if (!settings.must_find_own_size) return std::nullopt;
  throw InputError{fmt::format("the sizes differ: --size is {}x{}, and no such picture is in the image of {}x{}", own.x,
                               own.y, size.x, size.y),
                   "leave --size out: the scene is rendered at the image's size"};
}

Diagnosis diagnose_picture(const Image& image, const DiagnosisSettings& settings, BvhCache& bvhs, bool is_reframed) {
  const Scene scene = settings.reload({image.width, image.height}, {});
  const Predictor predictor{build_stage(scene, bvhs, settings.stop), bvhs, image.format.type};
  const Guess faithful = faithful_guess(scene, image.format);
  const bool alpha = faithful.scene.image.transparent;
  const RenderSettings rendering{.format = {image.format.type, alpha ? Alpha::straight : Alpha::none}};
  Diagnosis diagnosis{{as_compared(render(predictor.stage, rendering).image, alpha), as_compared(image, alpha)}};
  const Pairing& pictures = diagnosis.pictures;
  if (!alpha && image.format.alpha != Alpha::none && as_compared(image, true).pixels != pictures.test.pixels)
    diagnosis.pictures.notes.emplace_back("the scene is not transparent, so the image's alpha is ignored");
  ZoneMap map = map_zones(predictor.stage);
  const Leeway leeway = leeway_of(scene, pixel_renderer(predictor.stage, rendering, {}), map);
  diagnosis.comparison = compare(pictures.reference, pictures.test, settings.criteria, leeway);
  diagnosis.explained = diagnosis.comparison.match;
  if (diagnosis.explained) return diagnosis;

  std::optional<Reframing> reframing = is_reframed ? std::nullopt : search_screenshot(image, pictures, settings, bvhs);
  if (!is_reframed && !reframing) reframing = undo_row_padding(image, pictures, settings.criteria.mask);
  if (!reframing) {
    explain(gather_evidence(predictor, faithful, pictures, settings.criteria, diagnosis.comparison, std::move(map)),
            settings, diagnosis);
    diagnosis.explained = !diagnosis.causes.empty();
    diagnosis.stage = diagnosis.explained ? first_stage_of(diagnosis.causes) : diagnosis.clues.stage;
    return diagnosis;
  }

  // The picture that was taken out is diagnosed in its turn. The figures stay those of the image as it was given.
  DiagnosisSettings within = settings;
  within.criteria.mask = std::move(reframing->mask);
  Diagnosis inner = diagnose_picture(reframing->picture, within, bvhs, true);
  inner.causes.insert(inner.causes.begin(), reframing->cause);
  for (Causes& causes : inner.alternatives) causes.insert(causes.begin(), reframing->cause);
  inner.stage = PipelineStage::image;
  inner.pictures = std::move(diagnosis.pictures);
  inner.comparison = std::move(diagnosis.comparison);
  return inner;
}

}  // namespace

Diagnosis diagnose(const Image& image, const DiagnosisSettings& settings) {
  BvhCache bvhs;
  return diagnose_picture(image, settings, bvhs, false);
}

}  // namespace lambent
