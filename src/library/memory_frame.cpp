#include "library/memory_frame.h"

#include "io/outputs.h"
#include "render/darkness.h"

namespace lambent {
namespace {

/// For a file format without alpha.
Image over_background(const Image& image, const ImageSettings& settings, const PixelFormat& format) {
  Image opaque = make_image(image.width, image.height, format);
  for (int i = 0; i < image.width * image.height; ++i) {
    const Pixel pixel{i % image.width, i / image.width};
    Vec4 value = stored_values(image, pixel);
    for (int c = 0; c < 3; ++c) {
      const double behind = std::min(settings.background[c], 1.0);
      value[c] = encode(std::lerp(behind, decode(value[c], settings.encoding), value.w), settings.encoding);
    }
    store_values(opaque, pixel, value);
  }
  return opaque;
}

}  // namespace

MemoryFrame render_to_memory(const OpenScene& scene, const OutputOptions& options, const Monitor& monitor) {
  const LoadedScene loaded = load_scene(scene, monitor);
  const ImageSettings& image = loaded.scene.image;
  const Region region = options.region ? parse_region(*options.region, image) : whole_image(image);
  const std::vector<std::string> names = resolve_aovs(loaded.scene, options.aovs);
  const std::array variants{
      Variant{&loaded.scene, format_for("frame.png", options.bit_depth, image.transparent).pixels},
      Variant{&loaded.scene, format_for("frame.exr", {}, image.transparent).pixels}};
  const Stage stage = build_stage(loaded.scene, scene, monitor);
  auto [frames, aovs] =
      render_with_aovs(stage, variants, names, {.region = region, .progress = labelled(monitor, "rendered")});
  if (region.size == whole_image(image).size) warn_of(explain_darkness(stage, frames.tally), monitor);
  MemoryFrame frame{std::move(frames.images[0]), std::move(frames.images[1]), std::move(aovs), image,
                    calibration_of(loaded.scene.camera, image, region)};
  protect_scene(frame.guard, loaded.findings);
  return frame;
}

void save_frame(const MemoryFrame& frame, const Path& file, OutputOptions options, const Monitor& monitor) {
  for (const Aov& aov : frame.aovs) options.aovs.push_back(aov.name);
  Guard guard = frame.guard;
  Output output = plan_output(frame.settings, file, options, guard);
  const FileType type = output.format.type;
  const Image& image = type == FileType::exr ? frame.linear : frame.pixels;
  if (type == FileType::png || type == FileType::tiff) output.format.pixels = image.format;
  if (output.format.pixels == image.format) return warn_of(write_frame(output, image, frame.aovs), monitor);
  warn_of(write_frame(output, over_background(image, frame.settings, output.format.pixels), frame.aovs), monitor);
}

}  // namespace lambent
