#pragma once

#include <span>

#include "io/guard.h"
#include "io/image/aov_png.h"
#include "io/image/format.h"
#include "io/scene/read_scene.h"
#include "render/aovs.h"
#include "render/render.h"

namespace lambent {

inline constexpr double default_depth_scale = 0.001;

/// What decides a frame's files, besides the scene and the image's name.
struct OutputOptions {
  std::optional<int> bit_depth;
  std::vector<std::string> aovs;
  std::optional<std::string> region;
  bool aovs_as_png = false;
  std::optional<double> depth_scale;  ///< the length of one step in a PNG of depths
  std::vector<Path> aov_files;        ///< if not empty, a PNG's or an EXR's name for each of `aovs`
  double usual_depth_scale = default_depth_scale;
  bool is_name_given = true;  ///< the user chose the image's name, not Lambent
};

/// For "png" or "exr" in any letter case, whether it is the first. Throws InputError for another word.
bool is_png_format(std::string_view word);

/// The options, held against a scene.
struct Output {
  Destination file;
  FileFormat format;
  Encoding encoding;
  Region region;
  std::vector<std::string> aovs;
  std::vector<Destination> aov_files;  ///< one for each AOV, or none if they go into the image
  DepthScale depth_scale;
};

/// The options' own names, or STEM.NAME.exr or .png beside the image for each AOV. None if the AOVs go into the image.
std::vector<Path> aov_files_for(const Path& image, const OutputOptions& options);

/// Throws InputError if the options ask for AOVs in a form that cannot hold them, or give a scale that nothing uses.
void check_aov_options(const OutputOptions& options);

/// Throws InputError if the options do not suit the image, and what the guard throws. `options.aovs` are as
/// `resolve_aovs` gives them.
Output plan_output(const ImageSettings& image, const Path& file, const OutputOptions& options, Guard& guard);

/// The image, and then the files of its AOVs.
std::vector<Path> files_of(const Output& output);

struct RenderedFrame {
  Frame frame;
  std::vector<Aov> aovs;
  std::vector<Diagnostic> warnings;
};

RenderedFrame render_output(const Stage& stage, const Output& output, const Progress& progress = {});

/// Writes the image last. Returns warnings of values that were clamped. Throws SystemError, or, before it has
/// written anything, InputError for values that their file cannot hold.
std::vector<Diagnostic> write_frame(const Output& output, const Image& image, std::vector<Aov> aovs);

}  // namespace lambent
