#include "diagnose/diagnose.h"

#include <fmt/format.h>

#include "core/error.h"
#include "core/text.h"
#include "diagnose/framing.h"
#include "diagnose/search.h"

namespace lambent {
namespace {

std::string text_of_key(const Key& key, const Vec3& value) {
  if (key.kind == ParameterKind::word) return std::string{key.words.at(static_cast<std::size_t>(value.x))};
  if (key.kind == ParameterKind::flag) return value.x == 0 ? "false" : "true";
  if (key.kind == ParameterKind::pair) return fmt::format("[{:.6g},{:.6g}]", value.x, value.y);
  const bool is_number = key.kind == ParameterKind::number || key.kind == ParameterKind::integer;
  return is_number ? fmt::format("{:.6g}", value.x) : vector_text(value, 6);
}

/// Adds a set for each key that differs, or whose default does. `path` ends with its dot.
void add_sets(const std::string& path, const Keys& before, const Keys& after, Sets& sets) {
  const auto differ = [](const Field& a, const Field& b) { return a && b && a.get() != b.get(); };
  for (std::size_t i = 0; i < after.size() && before.size() == after.size(); ++i) {
    const Key& key = after[i];
    if (!differ(before[i].field, key.field) && !differ(before[i].follows, key.follows)) continue;
    const std::optional<Vec3> value = key.field.get();
    sets.push_back(fmt::format("{}{}={}", path, key.name, value ? text_of_key(key, *value) : "null"));
    if (!key.excludes.empty()) sets.push_back(fmt::format("{}{}=null", path, key.excludes));
  }
}

/// The assignments that turn one guess's scene into the other's, but for the camera and the objects.
Sets sets_between(Guess before, Guess after) {
  Sets sets;
  const auto add_encoding = [&](const std::string& path, Encoding from, Encoding to) {
    if (to != from) sets.push_back(path + "encoding=" + (to.is_srgb ? "srgb" : fmt::to_string(to.gamma)));
  };
  Scene& from = before.scene;
  Scene& to = after.scene;
  const Encoding output = after.encodings.empty() ? to.image.encoding : after.encodings[0];
  add_encoding("image.", from.image.encoding, output);
  add_sets("", keys_of(from), keys_of(to), sets);
  add_sets("image.", keys_of(from.image), keys_of(to.image), sets);
  add_sets("shading.", keys_of(from.shading), keys_of(to.shading), sets);
  for (std::size_t i = 0; i < to.lights.size(); ++i)
    add_sets(to.lights[i].path + '.', keys_of(from.lights[i]), keys_of(to.lights[i]), sets);
  for (std::size_t i = 0; i < to.materials.size(); ++i) {
    Material& material = to.materials[i];
    if (material.path.empty()) continue;
    add_sets(material.path + '.', linked_keys_of(from.materials[i]), linked_keys_of(material), sets);
    for (std::size_t kind = 0; kind < map_count; ++kind) {
      if (!material.maps[kind].image) continue;
      const std::string path = fmt::format("{}.{}.", material.path, coefficient_keys[kind].map);
      Sampler& right = from.materials[i].maps[kind].sampler;
      Sampler& wrong = material.maps[kind].sampler;
      add_sets(path, keys_of(right, kind), keys_of(wrong, kind), sets);
      add_encoding(path, map_encoding(right, kind, output), map_encoding(wrong, kind, to.image.texture_encoding));
      if (wrong.wrap_u != right.wrap_u)
        sets.push_back(fmt::format("{}wrap={}", path, wrap_words.at(static_cast<std::size_t>(wrong.wrap_u))));
    }
  }
  return sets;
}

/// A key cannot be removed if it is not there, and the file may have left it out. Gives the sets that do load.
std::optional<Scene> load_with(const Reload& reload, const Pixel& size, Sets& sets) {
  try {
    return reload(size, sets);
  } catch (const InputError&) {
    if (std::erase_if(sets, [](const std::string& set) { return set.ends_with("=null"); }) == 0) return std::nullopt;
    return load_with(reload, size, sets);
  }
}

/// Whether the scene with these assignments looks as the guess does.
bool sets_draw_guess(const Evidence& evidence, const Reload& reload, Sets& sets, const Guess& guess) {
  const std::optional<Scene> scene = load_with(reload, {evidence.image.width, evidence.image.height}, sets);
  if (!scene) return false;
  const Predictor& predictor = evidence.predictor;
  const PixelFormat format{predictor.type, evidence.faithful.scene.image.transparent ? Alpha::straight : Alpha::none};
  const Predictor of_sets{build_stage(*scene, predictor.bvhs, predictor.stage.stop), predictor.bvhs, predictor.type};
  return compare(predict_picture(predictor, guess), predict_picture(of_sets, faithful_guess(*scene, format)), {}).match;
}

/// Each cause has the sets that draw it alone, if they are seen to.
Causes checked_causes(const Evidence& evidence, const Reload& reload, const Choices& choices) {
  Causes causes = causes_of(evidence.faithful, choices);
  for (std::size_t i = 0; i < choices.size(); ++i) {
    Guess alone = evidence.faithful;
    Sets& sets = causes[i].sets = choices[i].form->make(alone, choices[i].value).sets;
    if (sets.empty()) sets = sets_between(evidence.faithful, alone);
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
  inner.reframed = {std::move(inner.pictures), std::move(inner.comparison), std::move(within.criteria.mask)};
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
