#pragma once

#include "io/image/image_file.h"
#include "io/options.h"
#include "io/scene/read_scene.h"
#include "render/aovs.h"
#include "scene/calibration.h"

namespace lambent {

inline constexpr double default_depth_scale = 0.001;

/// What decides a frame's files, besides the scene and the image's name.
struct OutputOptions {
  std::optional<int> bit_depth;
  std::vector<std::string> aovs;
  std::optional<std::string> region;
  bool aovs_as_png = false;
  std::optional<double> depth_scale;
  std::vector<Path> aov_files;  ///< if not empty, a PNG's or an EXR's name for each of `aovs`
  double usual_depth_scale = default_depth_scale;
  bool is_name_given = true;  ///< the user chose the image's name, not Lambent
};

inline Option bit_depth_option(std::optional<int>& bits) {
  return {"bit_depth", bits, "N", "Bits a channel: 8, 16 (half floats in an EXR) or 32", {8, 32}};
}

inline Option turntable_option(bool& turntable) {
  return excluding({"frame", "time"},
                   {"turntable", turntable, "", "The camera goes once round; by default in 4 seconds"});
}

Options options_of(OutputOptions& options);

/// The options' own names, or STEM.NAME.exr or .png beside the image for each AOV. None if the AOVs go into the image.
std::vector<Path> aov_files_for(const Path& image, const OutputOptions& options);

/// Throws InputError if the options ask for AOVs in a form that cannot hold them, or give a scale that nothing uses.
void check_aov_options(const OutputOptions& options);

// Commands, batches and programs all make a frame by the four steps below. A program's frame gets its files last.

/// The options, held against a scene.
struct Output {
  OutputOptions options;  ///< its `aovs` are as `resolve_aovs` gives them
  ImageSettings image;
  Region region;
  Calibration camera;
  FileFormat format{};
  std::vector<Destination> files;  ///< the image, then one for each AOV unless those go into the image
};

/// Throws InputError if the options do not suit the scene.
Output plan_output(const Scene& scene, OutputOptions options);

/// Gives the output its format and its files. Throws InputError if they cannot hold it, and what the guard throws.
void name_files(Output& output, const Path& image, Guard& guard);

/// Whether all frames of a sequence go into one file: a GIF or WebP whose name has no {frame}.
bool names_animation(const std::string& pattern);

/// Throws InputError unless so many frames like this one can go into its file.
void check_animation(const Output& output, int count);

/// In place of `plan_output` and `name_files`, for a later frame of the animated file that `first` began.
Output plan_later_frame(const Scene& scene, const Output& first);

struct RenderedFrame {
  Frames frames;  ///< the image of the file; if there is none yet, that of a PNG and that of an EXR
  std::vector<Aov> aovs;
  std::vector<Diagnostic> warnings;
};

RenderedFrame render_output(const Stage& stage, const Output& output, const Progress& progress = {});

/// Whether a PNG of this AOV counts in steps of the depth scale.
inline bool is_length(std::string_view aov) { return aov == "depth" || aov == "distance"; }

/// The bytes of a PNG with an AOV in whole numbers, as docs/aovs.md describes. Throws InputError for values that do
/// not fit; only lengths past a scale that the user has given are clamped, with a warning.
std::string encode_aov_png(const Aov& aov, const Output& output, std::vector<Diagnostic>& warnings);

/// Writes the image last. Returns warnings of values that were clamped. Throws SystemError, or, before it has
/// written anything, InputError for values that their file cannot hold.
std::vector<Diagnostic> write_frame(const Output& output, const Image& image, std::vector<Aov> aovs);

}  // namespace lambent
