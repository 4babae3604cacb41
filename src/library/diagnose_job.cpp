#include "library/diagnose_job.h"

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
std::shared_ptr<const Image> finite_pixels(const JudgedImage& image, const std::string& name) {
  std::shared_ptr<const Image> pixels = image.pixels;
  if (image.rounding >= half_rounding) {
    Image capped = make_image(pixels->width, pixels->height, pixels->format);
    const auto* first = pixel_at<float>(*pixels, 0, 0);
    std::transform(first, first + pixel_count(capped) * channel_count(capped.format), pixel_at<float>(capped, 0, 0),
                   [](float value) { return std::isinf(value) ? std::copysign(largest_half, value) : value; });
    pixels = std::make_shared<const Image>(std::move(capped));
  }
  require_finite(*pixels, name);
  return pixels;
}

}  // namespace

Verdict diagnose_image(const OpenScene& scene, const ImageInput& image, const MatchOptions& options,
                       const Monitor& monitor) {
  Guard guard;
  const JudgedImage judged = load_judged(image, guard);
  const std::shared_ptr<const Image> pixels = finite_pixels(judged, name_of(image));
  const Criteria criteria = criteria_for(options, judged, guard);
  const OpenScene sized = with_options(scene, {.size = fmt::format("{}x{}", pixels->width, pixels->height)});
  const LoadedScene loaded = load_scene(sized, monitor);
  protect_scene(guard, loaded.findings);
  const std::optional<Destination> report = plan_report(options.report, guard);

  const auto with_sets = [&](std::span<const std::string> assignments) {
    SceneOptions more;
    for (const std::string& assignment : assignments) more.sets.emplace_back(assignment);
    return load_scene(with_options(sized, more)).scene;
  };
  const ImageSettings own = load_scene(scene).scene.image;
  const Diagnosis diagnosis = diagnose(loaded.scene, *pixels,
                                       {criteria, with_sets, Pixel{own.width, own.height},
                                        scene.options.size.has_value(), labelled(monitor, "searched"), monitor.stop});
  check_tolerance(options, diagnosis.pictures);
  const Report inputs{scene.document.file.string(), name_of(image), conditions_of(options, scene.options)};
  Verdict verdict = verdict_of(diagnosis, criteria, inputs, probe_command(scene, diagnosis.clues));
  write_report(report, verdict, diagnosis.pictures, diagnosis.comparison);
  return verdict;
}

}  // namespace lambent
