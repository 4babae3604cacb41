#include "library/compare_job.h"

#include "compare/buffers.h"
#include "io/image/frame_files.h"
#include "io/image/image_file.h"
#include "io/scene/read_settings.h"
#include "render/aovs.h"
#include "render/darkness.h"

namespace lambent {
namespace {

std::optional<Encoding> encoding_option(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  Node root{Members{}};
  apply_override(root, {"encoding=" + *text, "--encoding"});
  return read_encoding(Value{root}["encoding"]);
}

/// A comparison on its way from the inputs to the verdict.
struct PendingComparison {
  CompareOptions options;
  Guard guard;
  JudgedImage reference;  ///< as it was read or rendered; without pixels for an AOV
  JudgedImage test;
  Criteria criteria;
  std::optional<Encoding> encoding;
  std::optional<Destination> report;
  std::optional<Destination> diff;
};

/// `aov` is the one that the test image holds, if any.
void load_test(const ImageInput& test, std::string_view aov, PendingComparison& pending) {
  const CompareOptions& options = pending.options;
  if (options.depth_scale && !options.aov) throw InputError{"--depth-scale needs --aov depth or --aov distance"};
  if (options.junit) throw InputError{"--junit is for folders of pictures"};
  pending.test = load_judged(test, pending.guard, aov);
  pending.encoding = encoding_option(options.encoding);
}

/// The name by which files know the AOV.
std::string one_aov(const OpenScene& scene, const std::string& aov) {
  const std::vector<std::string> names = resolve_aovs(load_scene(scene).scene, std::array{aov});
  if (names.size() != 1) throw InputError{"--aov " + aov + ": name one light, as in light.0"};
  return names[0];
}

void plan_criteria_and_outputs(PendingComparison& pending) {
  pending.criteria = criteria_for(pending.options.match, pending.test, pending.guard, pending.reference.rounding);
  pending.report = plan_report(pending.options.match.report, pending.guard);
  if (!pending.options.diff) return;
  format_for(*pending.options.diff, {}, false);
  pending.diff = pending.guard.given(*pending.options.diff, "--diff");
}

/// Two grey images of 16 bits may hold depths or ids, which fill only a small part of their range. So white is taken to
/// be their largest value.
void fit_tolerance_to_buffers(PendingComparison& pending, Pairing& pictures) {
  if (pending.options.match.tolerance || pending.reference.pixels->format.type != ChannelType::uint16 ||
      pending.test.pixels->format.type != ChannelType::uint16)
    return;
  float largest = 0;
  for (const ComparedImage* picture : {&pictures.reference, &pictures.test}) {
    for (const Vec4f& pixel : picture->pixels) {
      if (pixel.x != pixel.y || pixel.x != pixel.z) return;
      largest = std::max(largest, pixel.x);
    }
  }
  pending.criteria.tolerance *= largest;
  if (largest < 1)
    pictures.notes.emplace_back("both images are grey in 16 bits, so the tolerance is 1/255 of their largest value");
}

/// `stage` is what the reference was rendered from, if anything.
Verdict conclude(const PendingComparison& pending, Report report, Pairing pictures, const Stage* stage = nullptr,
                 const DrawPixels& draw = {}) {
  const CompareOptions& options = pending.options;
  check_tolerance(options.match, pictures);
  const ZoneMap zones = stage != nullptr ? map_zones(*stage) : ZoneMap{};
  Leeway leeway = stage != nullptr ? leeway_of(*stage->scene, draw, zones) : Leeway{};
  if (options.aov) leeway.mipmap_bounds.clear();
  const Comparison comparison = compare(pictures.reference, pictures.test, pending.criteria, leeway);
  if (!comparison.match && options.aov == "depth")
    pictures.notes.emplace_back(
        "depth is in scene units; for what a depth buffer holds, from 0 to 1, use --aov window_depth");
  if (!options.aov && pending.reference.further_channels + pending.test.further_channels > 0)
    pictures.notes.emplace_back("only colours are compared; for an EXR's further channels, give a scene and --aov");
  if (pending.criteria.shadow_slack > 0 && std::ranges::count(zones.shadow_edges, true) == 0)
    pictures.notes.emplace_back(
        "--shadow-slack excuses nothing, since no shadow is in view; a convention turns shading.shadows off");
  report.verdict = comparison.match ? "The images match." : "The images differ.";
  if (options.aov) report.conditions.push_back("--aov " + *options.aov);
  Verdict verdict{Json::object(), std::move(report)};
  add_comparison(pictures, comparison, pending.criteria, verdict);
  if (stage != nullptr) add_breakdown(break_down(*stage->scene, zones, comparison), verdict);
  if (pending.diff) write_picture(*pending.diff, heat_map(pictures.reference, comparison), Encoding::srgb);
  const StoredImages stored{pending.reference.pixels.get(), pending.test.pixels.get()};
  write_report(pending.report, verdict, pictures, comparison, stored);
  if (options.inspect) options.inspect(verdict.report, pictures, comparison, stored);
  return verdict;
}

}  // namespace

Verdict compare_with_scene(const OpenScene& scene, const ImageInput& test, const CompareOptions& options,
                           const Monitor& monitor) {
  const std::string aov = options.aov ? one_aov(scene, *options.aov) : "";
  PendingComparison pending{options};
  load_test(test, aov, pending);
  const Image& image = *pending.test.pixels;
  const LoadedScene loaded = load_scene(at_size_of(image, scene), monitor);
  protect_scene(pending.guard, loaded.findings);
  if (!options.aov) pending.options.match = with_defaults_of(loaded.scene, options.match);
  plan_criteria_and_outputs(pending);
  const Stage stage = build_stage(loaded.scene, scene, monitor);
  const Report inputs{scene.document.file.string(), name_of(test), conditions_of(options.match, scene.options)};
  if (options.aov) {
    BufferPairing buffers = pair_with_aov(stage, aov, image, options.depth_scale.value_or(default_depth_scale));
    pending.criteria.tolerance = options.match.tolerance.value_or(buffers.tolerance);
    if (!options.match.tolerance) pending.criteria.relative_tolerance = buffers.relative_tolerance;
    return conclude(pending, inputs, std::move(buffers.pictures), &stage, buffers.draw);
  }
  const bool alpha = loaded.scene.image.transparent && image.format.alpha != Alpha::none;
  const PixelFormat format{image.format.type, alpha ? Alpha::straight : Alpha::none};
  Frame frame = render(stage, {.format = format, .progress = labelled(monitor, "rendered")});
  warn_of(explain_darkness(stage, frame.tally), monitor);
  Pairing pictures = pair_up(frame.image, image, pending.encoding);
  const DrawPixels draw = pixel_renderer(stage, {.format = format}, pictures.reading);
  pending.reference.pixels = std::make_shared<const Image>(std::move(frame.image));
  return conclude(pending, inputs, std::move(pictures), &stage, draw);
}

Verdict compare_with_reference(const ImageInput& reference, const SceneOptions& scene_options, const ImageInput& test,
                               const CompareOptions& options, const Monitor& monitor) {
  const auto* file = std::get_if<Path>(&reference);
  if (std::error_code ignored; file != nullptr && is_directory(*file, ignored)) {
    if (is_directory(Path{name_of(test)}, ignored))
      return compare_suite(*file, scene_options, name_of(test), options, monitor);
    throw InputError{fmt::format("{} is a folder, and {} is not", file->string(), name_of(test))};
  }
  if (file != nullptr && (extension_of(*file) == ".json" || is_model_file(*file)))
    return compare_with_scene(open_with(*file, scene_options), test, options, monitor);
  if (changes_scene(scene_options))
    throw InputError{name_of(reference) + " is an image, so options that change a scene do not apply"};
  if (options.aov || options.match.shift || options.match.shadow_slack)
    throw InputError{name_of(reference) +
                     " is an image, and --aov, --shift and --shadow-slack need a scene for the reference"};
  PendingComparison pending{options};
  pending.reference = load_judged(reference, pending.guard);
  load_test(test, {}, pending);
  plan_criteria_and_outputs(pending);
  pending.criteria.shift = 0;
  Pairing pictures = pair_up(*pending.reference.pixels, *pending.test.pixels, pending.encoding);
  fit_tolerance_to_buffers(pending, pictures);
  return conclude(pending, {name_of(reference), name_of(test), conditions_of(options.match, {})}, std::move(pictures));
}

}  // namespace lambent
