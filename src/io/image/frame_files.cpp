#include "io/image/frame_files.h"

#include <fmt/core.h>

#include "core/text.h"
#include "io/outputs.h"
#include "render/darkness.h"

namespace lambent {
namespace {

/// All frames are in memory when the file is written.
constexpr std::size_t animation_pixels = 4 * limits::image_pixels;

/// How a plane is called among the image's own channels.
std::string channel_name(const Aov& aov, const Plane& plane) {
  if (aov.name == "depth") return plane.name;
  return aov.planes.size() == 1 ? aov.name : aov.name + "." + plane.name;
}

}  // namespace

Options options_of(OutputOptions& options) {
  return {{"aov", options.aovs, "NAME,...", "Further channels, such as depth, normal, object_id, specular or lights"},
          {"aov_format",
           options.aovs_as_png,
           "FORMAT",
           "exr, or png for a file of whole numbers for each AOV",
           {},
           {"exr", "png"}},
          {"depth_scale", options.depth_scale, "LENGTH", "The length of one step in a PNG of depths; 0.001", {1e-30}},
          {"region", options.region, "X,Y,W,H", "Render only this part of the image"},
          bit_depth_option(options.bit_depth)};
}

std::vector<Path> aov_files_for(const Path& image, const OutputOptions& options) {
  if (!options.aov_files.empty() || (!options.aovs_as_png && extension_of(image) == ".exr")) return options.aov_files;
  std::vector<Path> files;
  for (const std::string& name : options.aovs)
    files.push_back(Path{image}.replace_extension(fmt::format(".{}.{}", name, options.aovs_as_png ? "png" : "exr")));
  return files;
}

void check_aov_options(const OutputOptions& options) {
  if (options.aovs_as_png && std::ranges::count(options.aovs, "position", lower_case) > 0)
    throw InputError{"a PNG cannot hold the AOV position", "write EXR, or find positions from depth and the camera"};
  if (options.depth_scale && !options.aovs_as_png && options.aov_files.empty())
    throw InputError{"--depth-scale is for depths in a PNG", "add --aov-format png"};
}

Output plan_output(const Scene& scene, OutputOptions options) {
  options.aovs = resolve_aovs(scene, options.aovs);
  const Region region = options.region ? parse_region(*options.region, scene.image) : whole_image(scene.image);
  return {std::move(options), scene.image, region, calibration_of(scene.camera, scene.image, region)};
}

void name_files(Output& output, const Path& image, Guard& guard) {
  const OutputOptions& options = output.options;
  check_aov_options(options);
  if (!options.aov_files.empty() && options.aov_files.size() != options.aovs.size())
    throw InputError{"each AOV needs a name of its own here", "name each once, and each light as light.NAME"};
  output.format = format_for(image, options.bit_depth, output.image.transparent);
  if (const int most = output.format.type == FileType::gif ? 65535 : 16383;
      can_animate(output.format.type) && std::max(output.region.size.x, output.region.size.y) > most)
    throw InputError{fmt::format("a {} file has at most {} pixels a side", extension_of(image), most)};
  output.files = {options.is_name_given ? guard.given(image, "the output") : guard.chosen(image, "the output")};
  for (const Path& file : aov_files_for(image, options)) output.files.push_back(guard.chosen(file, "the AOV"));
}

bool names_animation(const std::string& pattern) {
  return (extension_of(pattern) == ".gif" || extension_of(pattern) == ".webp") &&
         pattern.find("{frame") == std::string::npos;
}

void check_animation(const Output& output, int count) {
  if (!output.options.aovs.empty()) throw InputError{"an animated file cannot hold AOVs", "put {frame} in the name"};
  if (pixel_count(output.region) * static_cast<std::size_t>(count) > animation_pixels) {
    throw InputError{fmt::format("an animated file has a limit of {} pixels in all its frames", animation_pixels),
                     "give a smaller --size or fewer --frames, or write a file for each {frame}"};
  }
}

Output plan_later_frame(const Scene& scene, const Output& first) {
  Output output = plan_output(scene, first.options);
  if (output.region.size != first.region.size) throw InputError{"the frames of an animated file must have one size"};
  output.format = first.format;
  output.files = first.files;
  return output;
}

RenderedFrame render_output(const Stage& stage, const Output& output, const Progress& progress) {
  const bool is_transparent = output.image.transparent;
  std::vector variants{Variant{stage.scene, output.format.pixels}};
  if (output.files.empty()) {
    variants = {{stage.scene, format_for("frame.png", output.options.bit_depth, is_transparent).pixels},
                {stage.scene, format_for("frame.exr", {}, is_transparent).pixels}};
  }
  auto [frames, aovs] =
      render_with_aovs(stage, variants, output.options.aovs, {.region = output.region, .progress = progress});
  RenderedFrame rendered{std::move(frames), std::move(aovs)};
  if (output.region.size == whole_image(output.image).size)
    rendered.warnings = explain_darkness(stage, rendered.frames.tally);
  if (is_transparent && !output.files.empty() && output.format.pixels.alpha == Alpha::none) {
    rendered.warnings.push_back({.key = "image.transparent",
                                 .message = "this file format has no alpha, so the background is drawn",
                                 .fix = "write PNG, TIFF or EXR"});
  }
  return rendered;
}

std::vector<Diagnostic> write_frame(const Output& output, const Image& image, std::vector<Aov> aovs) {
  std::vector<Diagnostic> warnings;
  const std::span aov_files = std::span{output.files}.subspan(1);
  std::vector<std::string> pngs(aovs.size());
  for (std::size_t k = 0; k < aov_files.size(); ++k) {
    if (extension_of(aov_files[k].path()) == ".png") pngs[k] = encode_aov_png(aovs[k], output, warnings);
  }
  std::vector<Plane> planes;
  for (std::size_t k = 0; k < aovs.size(); ++k) {
    Aov& aov = aovs[k];
    if (aov_files.empty()) {
      for (Plane& plane : aov.planes)
        planes.push_back({channel_name(aov, plane), plane.exact, std::move(plane.values)});
    } else if (pngs[k].empty()) {
      write_image(aov_files[k], {image.width, image.height}, {FileType::exr}, Encoding::linear, aov.planes);
    } else {
      write_file(aov_files[k], pngs[k]);
    }
  }
  write_image(output.files[0], image, output.format, output.image.encoding, planes);
  return warnings;
}

}  // namespace lambent
