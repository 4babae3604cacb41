#include "io/image/frame_files.h"

#include <fmt/core.h>

#include "core/text.h"
#include "io/image/image_file.h"
#include "io/outputs.h"
#include "render/darkness.h"

namespace lambent {
namespace {

/// How a plane is called among the image's own channels.
std::string channel_name(const Aov& aov, const Plane& plane) {
  if (aov.name == "depth") return plane.name;
  return aov.planes.size() == 1 ? aov.name : aov.name + "." + plane.name;
}

}  // namespace

bool is_png_format(std::string_view word) {
  if (!equal_ignoring_case(word, "png") && !equal_ignoring_case(word, "exr"))
    throw InputError{fmt::format("--aov-format {}: expected png or exr", word)};
  return equal_ignoring_case(word, "png");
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

Output plan_output(const ImageSettings& image, const Path& file, const OutputOptions& options, Guard& guard) {
  check_aov_options(options);
  if (!options.aov_files.empty() && options.aov_files.size() != options.aovs.size())
    throw InputError{"each AOV needs a name of its own here", "name each once, and each light as light.NAME"};
  const FileFormat format = format_for(file, options.bit_depth, image.transparent);
  Output output{options.is_name_given ? guard.given(file, "the output") : guard.chosen(file, "the output"),
                format,
                image.encoding,
                options.region ? parse_region(*options.region, image) : whole_image(image),
                options.aovs,
                {},
                {options.depth_scale.value_or(options.usual_depth_scale), options.depth_scale.has_value()}};
  for (const Path& one : aov_files_for(file, options)) output.aov_files.push_back(guard.chosen(one, "the AOV"));
  return output;
}

std::vector<Path> files_of(const Output& output) {
  std::vector files{output.file.path()};
  for (const Destination& file : output.aov_files) files.push_back(file.path());
  return files;
}

RenderedFrame render_output(const Stage& stage, const Output& output, const Progress& progress) {
  auto [frames, aovs] = render_with_aovs(stage, std::array{Variant{stage.scene, output.format.pixels}}, output.aovs,
                                         {.region = output.region, .progress = progress});
  RenderedFrame rendered{{std::move(frames.images[0]), frames.tally}, std::move(aovs)};
  if (output.region.size == whole_image(stage.scene->image).size)
    rendered.warnings = explain_darkness(stage, rendered.frame.tally);
  if (stage.scene->image.transparent && output.format.pixels.alpha == Alpha::none) {
    rendered.warnings.push_back({.key = "image.transparent",
                                 .message = "this file format has no alpha, so the background is drawn",
                                 .fix = "write PNG, TIFF or EXR"});
  }
  return rendered;
}

std::vector<Diagnostic> write_frame(const Output& output, const Image& image, std::vector<Aov> aovs) {
  std::vector<Diagnostic> warnings;
  const Pixel size{image.width, image.height};
  std::vector<std::string> pngs(aovs.size());
  for (std::size_t k = 0; k < output.aov_files.size(); ++k) {
    if (extension_of(output.aov_files[k].path()) == ".png")
      pngs[k] = encode_aov_png(aovs[k], size, output.depth_scale, output.encoding, warnings);
  }
  std::vector<Plane> planes;
  for (std::size_t k = 0; k < aovs.size(); ++k) {
    Aov& aov = aovs[k];
    if (output.aov_files.empty()) {
      for (Plane& plane : aov.planes)
        planes.push_back({channel_name(aov, plane), plane.exact, std::move(plane.values)});
    } else if (pngs[k].empty()) {
      write_image(output.aov_files[k], {size.x, size.y}, {FileType::exr}, Encoding::linear, aov.planes);
    } else {
      write_file(output.aov_files[k], pngs[k]);
    }
  }
  write_image(output.file, image, output.format, output.encoding, planes);
  return warnings;
}

}  // namespace lambent
