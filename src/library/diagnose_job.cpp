#include "library/compare_job.h"

#include <fmt/format.h>

#include "core/text.h"
#include "diagnose/diagnose.h"
#include "image/array.h"

namespace lambent {
namespace {

/// With the options that make it look at the same scene.
std::string probe_command(const OpenScene& scene, const Clues& clues) {
  SceneOptions options = scene.options;
  options.size = fmt::format("{}x{}", clues.size.x, clues.size.y);
  std::erase_if(options.sets, std::mem_fn(&Override::is_handed_over));
  std::string text =
      fmt::format("lambent probe {} {} {}", shell_quoted(scene.document.file.string()), clues.probe.x, clues.probe.y);
  for (const std::string& word : arguments_for(options_of(options))) text += ' ' + shell_quoted(word);
  return text;
}

/// The search needs finite numbers. Infinity in half floats stands for whatever is too bright for them.
Image with_infinity_capped(const Image& image) {
  return painted_image(image.width, image.height, image.format, [&](const Pixel& pixel) {
    const Vec4 stored = stored_values(image, pixel);
    return glm::mix(stored, glm::sign(stored) * double{largest_half}, glm::isinf(stored));
  });
}

}  // namespace

Verdict diagnose_image(const OpenScene& scene, const ImageInput& image, const MatchOptions& given,
                       const Monitor& monitor) {
  Guard guard;
  const JudgedImage judged = load_judged(image, guard);
  const auto pixels = judged.rounding >= half_rounding
                          ? std::make_shared<const Image>(with_infinity_capped(*judged.pixels))
                          : judged.pixels;
  require_finite(*pixels, name_of(image));
  const auto changed = [&](const Pixel& size, std::span<const std::string> sets) {
    return with_options(scene, {.sets = {sets.begin(), sets.end()}, .size = fmt::format("{}x{}", size.x, size.y)});
  };
  const LoadedScene loaded = load_scene(changed({pixels->width, pixels->height}, {}), monitor);
  protect_scene(guard, loaded.findings);
  const MatchOptions options = with_defaults_of(loaded.scene, given);
  const Criteria criteria = criteria_for(options, judged, guard);
  const std::optional<Destination> report = plan_report(options.report, guard);

  const Reload reload = [&](const Pixel& size, auto sets) { return load_scene(changed(size, sets)).scene; };
  const Diagnosis diagnosis =
      diagnose(*pixels, {criteria, reload, whole_image(load_scene(scene).scene.image).size,
                         scene.options.size.has_value(), labelled(monitor, "searched"), monitor.stop});
  check_tolerance(options, diagnosis.pictures);
  const Report inputs{scene.document.file.string(), name_of(image), conditions_of(options, scene.options)};
  Verdict verdict = verdict_of(diagnosis, criteria, inputs, probe_command(scene, diagnosis.clues));
  if (const auto& shown = diagnosis.reframed) {
    verdict.report.mask = shown->mask;
    verdict.report.conditions.emplace_back(
        "the pictures are shown lined up, and the figures are of the image as given");
    write_report(report, verdict, shown->pictures, shown->comparison);
  } else {
    write_report(report, verdict, diagnosis.pictures, diagnosis.comparison);
  }
  return verdict;
}

}  // namespace lambent
