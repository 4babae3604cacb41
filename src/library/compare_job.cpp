#include "library/compare_job.h"

#include "compare/buffers.h"
#include "compare/leeway.h"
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
  apply_override(root, {"encoding=" + *text, "--encoding"}, [](auto, auto) { return std::nullopt; });
  return read_encoding(Value{root}["encoding"]);
}

/// A comparison whose reference is yet to be made.
struct PendingComparison {
  std::string test_name;
  std::shared_ptr<const Image> test;
  std::optional<Encoding> encoding;
  Criteria criteria;
  Guard guard;
  std::optional<Destination> report;
  std::optional<Destination> diff;
};

/// `aov` is the one that the test image holds, if any.
PendingComparison prepare(const ImageInput& test, const CompareOptions& options, std::string_view aov, Guard guard = {},
                          double reference_rounding = 0) {
  if (options.depth_scale && !options.aov) throw InputError{"--depth-scale needs --aov depth or --aov distance"};
  const JudgedImage image = load_judged(test, guard, aov);
  Criteria criteria = criteria_for(options.match, image, guard, reference_rounding);
  return {name_of(test), image.pixels, encoding_option(options.encoding), std::move(criteria), std::move(guard)};
}

/// The name by which files know the AOV.
std::string one_aov(const OpenScene& scene, const std::string& aov) {
  const std::vector<std::string> names = resolve_aovs(load_scene(scene).scene, std::array{aov});
  if (names.size() != 1) throw InputError{"--aov " + aov + ": name one light, as in light.0"};
  return names[0];
}

void plan_outputs(const CompareOptions& options, PendingComparison& pending) {
  pending.report = plan_report(options.match.report, pending.guard);
  if (!options.diff) return;
  format_for(*options.diff, {}, false);
  pending.diff = pending.guard.given(*options.diff, "--diff");
}

/// What the image is held against.
struct PairedReference {
  std::string name;
  Pairing pictures;
  ShiftedPixels shifted;
  const Stage* stage = nullptr;        ///< what it was rendered from, if anything
  std::shared_ptr<const Image> image;  ///< as it was read or rendered; null for an AOV
  SceneOptions scene_options;
};

PairedReference pair_colors(const Stage& stage, const PendingComparison& pending, const Monitor& monitor) {
  const PixelFormat& format = pending.test->format;
  const bool alpha = stage.scene->image.transparent && format.alpha != Alpha::none;
  const PixelFormat rendered{format.type, alpha ? Alpha::straight : Alpha::none};
  Frame reference = render(stage, {.format = rendered, .progress = labelled(monitor, "rendered")});
  warn_of(explain_darkness(stage, reference.tally), monitor);
  Pairing pictures = pair_up(reference.image, *pending.test, pending.encoding);
  ShiftedPixels shifted = shifted_renders(stage, {.format = rendered}, pictures.reading);
  return {.pictures = std::move(pictures),
          .shifted = std::move(shifted),
          .stage = &stage,
          .image = std::make_shared<const Image>(std::move(reference.image))};
}

/// Also gives `pending` the tolerance that suits the AOV, unless the options have one.
PairedReference pair_buffers(const Stage& stage, const std::string& aov, const CompareOptions& options,
                             PendingComparison& pending) {
  BufferPairing buffers = pair_with_aov(stage, aov, *pending.test, options.depth_scale.value_or(default_depth_scale));
  if (!options.match.tolerance) {
    pending.criteria.tolerance = buffers.tolerance;
    pending.criteria.relative_tolerance = buffers.relative_tolerance;
  }
  return {.pictures = std::move(buffers.pictures), .shifted = std::move(buffers.shifted), .stage = &stage};
}

Verdict conclude(const PendingComparison& pending, PairedReference reference, const CompareOptions& options) {
  check_tolerance(options.match, reference.pictures);
  const ZoneMap zones = reference.stage != nullptr ? map_zones(*reference.stage) : ZoneMap{};
  Leeway leeway = leeway_of(zones);
  leeway.shifted = reference.shifted;
  Pairing& pictures = reference.pictures;
  const Comparison comparison = compare(pictures.reference, pictures.test, pending.criteria, leeway);
  if (!comparison.match && options.aov == "depth")
    pictures.notes.emplace_back(
        "depth is in scene units; for what a depth buffer holds, from 0 to 1, use --aov window_depth");
  if (pending.criteria.shadow_slack > 0 && std::ranges::count(zones.shadow_edges, true) == 0)
    pictures.notes.emplace_back(
        "--shadow-slack excuses nothing, since no shadow is in view; a convention turns shading.shadows off");
  Verdict verdict{Json::object(),
                  {reference.name, pending.test_name, comparison.match,
                   comparison.match ? "The images match." : "The images differ.", pending.criteria.tolerance}};
  verdict.report.conditions = conditions_of(options.match, reference.scene_options);
  if (options.aov) verdict.report.conditions.push_back("--aov " + *options.aov);
  add_comparison(pictures, comparison, pending.criteria, verdict);
  if (reference.stage != nullptr) add_breakdown(break_down(*reference.stage->scene, zones, comparison), verdict);
  if (pending.diff) write_picture(*pending.diff, heat_map(pictures.reference, comparison), Encoding::srgb);
  write_report(pending.report, verdict, pictures, comparison, {reference.image.get(), pending.test.get()});
  return verdict;
}

}  // namespace

Verdict compare_with_scene(const OpenScene& scene, const ImageInput& test, const CompareOptions& options,
                           const Monitor& monitor) {
  const std::string aov = options.aov ? one_aov(scene, *options.aov) : "";
  PendingComparison pending = prepare(test, options, aov);
  const LoadedScene loaded = load_scene(at_size_of(*pending.test, scene), monitor);
  protect_scene(pending.guard, loaded.findings);
  plan_outputs(options, pending);
  const Stage stage = build_stage(loaded.scene, scene, monitor);
  PairedReference reference =
      options.aov ? pair_buffers(stage, aov, options, pending) : pair_colors(stage, pending, monitor);
  reference.name = scene.document.file.string();
  reference.scene_options = scene.options;
  return conclude(pending, std::move(reference), options);
}

Verdict compare_with_reference(const ImageInput& reference, const SceneOptions& scene_options, const ImageInput& test,
                               const CompareOptions& options, const Monitor& monitor) {
  const auto* file = std::get_if<Path>(&reference);
  if (file != nullptr && (extension_of(*file) == ".json" || is_model_file(*file)))
    return compare_with_scene(open_with(*file, scene_options), test, options, monitor);
  if (changes_scene(scene_options))
    throw InputError{name_of(reference) + " is an image, so options that change a scene do not apply"};
  if (options.aov || options.match.shift || options.match.shadow_slack)
    throw InputError{name_of(reference) +
                     " is an image, and --aov, --shift and --shadow-slack need a scene for the reference"};
  Guard guard;
  const auto [image, rounding] = load_judged(reference, guard);
  PendingComparison pending = prepare(test, options, {}, std::move(guard), rounding);
  pending.criteria.shift = 0;
  plan_outputs(options, pending);
  return conclude(
      pending,
      {.name = name_of(reference), .pictures = pair_up(*image, *pending.test, pending.encoding), .image = image},
      options);
}

}  // namespace lambent
