#include "library/render_job.h"

#include <fmt/core.h>

#include <deque>
#include <future>
#include <utility>

#include "compare/compared_image.h"
#include "core/parallel.h"
#include "core/stopwatch.h"
#include "io/image/image_file.h"
#include "io/material_library.h"
#include "io/outputs.h"
#include "io/scene/write_camera.h"

namespace lambent {
namespace {

template <typename Number>
void add_to(Json& sum, Number more) {
  sum = sum.get<Number>() + more;
}

/// The scene's stem, unless that or the name of an AOV beside it is taken.
Path default_name(const std::string& stem, const std::string& extension, const OutputOptions& options,
                  const Guard& guard) {
  const auto is_free = [&](const Path& name) {
    return guard.is_free(name) &&
           std::ranges::all_of(aov_files_for(name, options), [&](const Path& aov) { return guard.is_free(aov); });
  };
  return is_free(stem + extension) ? Path{stem + extension} : first_free_name(stem + "-render", extension, is_free);
}

/// Refuses what is wrong with the output's name before anything is loaded.
void check_output_name(const std::string& pattern, const OutputOptions& options, int count) {
  format_for(fill_frame(pattern, 0), options.bit_depth, false);
  if (count > 1 && !names_animation(pattern) && fill_frame(pattern, 0) == fill_frame(pattern, 1))
    throw InputError{fmt::format("every frame would overwrite {}", pattern),
                     "put {frame} or {frame:04} in the name, or end it in .gif or .webp"};
}

/// Which frames there are, and where they go.
struct FramePlan {
  bool is_sequence;  ///< else it is the scene's one moment
  int first;
  int count;
  std::string pattern;
  bool is_one_file;
};

/// A turntable changes the scene.
FramePlan plan_frames(OpenScene& scene, const RenderOptions& options, const Monitor& monitor) {
  FramePlan plan{options.frames || options.turntable,
                 static_cast<int>(std::clamp(std::round(moment_of(scene).frame), -1e9, 1e9)), 1,
                 options.output.value_or(options.turntable ? "turn.gif" : "{frame}.png")};
  if (plan.is_sequence) {
    const auto [frames, sets] = plan_sequence(scene.document, options.frames, options.turntable);
    scene.document = with_overrides(std::move(scene.document), sets);
    plan = {true, frames.first, frames.last - frames.first + 1, plan.pattern, names_animation(plan.pattern)};
  }
  check_output_name(plan.pattern, options.image, plan.count);
  if (plan.is_one_file && plan.count == 1)
    monitor.warn({.message = "the animation has only one frame", .fix = "give --frames FIRST:LAST"});
  return plan;
}

/// For a frame that begins a file. `stem` is the scene's.
Output plan_file(const Scene& scene, std::string stem, const FramePlan& plan, int frame, const RenderOptions& options,
                 Guard& guard) {
  Output output = plan_output(scene, options.image);
  if (plan.is_sequence && !plan.is_one_file) stem += fmt::format("-{:04}", frame);
  name_files(output,
             options.output ? Path{fill_frame(plan.pattern, frame)}
                            : default_name(stem, extension_of(plan.pattern), output.options, guard),
             guard);
  if (plan.is_one_file) check_animation(output, plan.count);
  return output;
}

void note_output(const Output& output, bool begins_file, bool is_sequence, Json& stats) {
  if (begins_file) stats["files"].push_back(output.files[0].path().string());
  if (!stats.contains("camera")) stats["camera"] = camera_json(output.camera);
  if (is_sequence) stats["cameras"].push_back(camera_json(output.camera));
  if (output.options.aovs_as_png && std::ranges::any_of(output.options.aovs, is_length))
    stats["depth_scale"] = output.options.depth_scale.value_or(default_depth_scale);
}

struct WrittenFrame {
  Path file;
  std::vector<Diagnostic> misfits;
  double seconds;
};

/// Waits for the `earlier` frame first, if there is one, and lets go of it.
WrittenFrame write_after(std::shared_future<WrittenFrame>&& earlier, const Output& output, RenderedFrame rendered) {
  if (earlier.valid()) std::exchange(earlier, {}).wait();
  const Stopwatch watch;
  return {output.files[0].path(), write_frame(output, rendered.frames.images[0], std::move(rendered.aovs)),
          watch.seconds()};
}

/// How many frames may wait to be written. A simple one renders faster than one thread compresses it.
std::size_t backlog_for(const Region& frame) {
  constexpr std::size_t most_pixels = 1U << 22U;
  constexpr std::size_t most_frames = 16;
  return std::clamp<std::size_t>(most_pixels / pixel_count(frame), 1, most_frames);
}

LoadedScene load_noting_inputs(const OpenScene& scene, const Moment& moment, std::set<Path>& inputs) {
  LoadedScene loaded{.findings = {.files = {scene.document.file}}};
  try {
    loaded.scene =
        read_scene(scene.document, moment, scene.caches->assets, scene.options.allow_missing, loaded.findings);
  } catch (const InputError&) {
    inputs = input_paths(loaded.findings);
    throw;
  }
  inputs = input_paths(loaded.findings);
  scene.caches->assets.trim(0);
  return loaded;
}

/// In a format of 8 bits. If that has no alpha, the background shows through.
Image converted(const Image& image, const ImageSettings& settings, const PixelFormat& format) {
  return painted_image(image.width, image.height, format, [&](const Pixel& pixel) {
    const Vec4 value = stored_values(image, pixel);
    if (format.alpha != Alpha::none) return value;
    const Color mixed = glm::mix(glm::min(settings.background, 1.0), decode(value, settings.encoding), value.w);
    return Vec4{encode(mixed, settings.encoding), 1};
  });
}

}  // namespace

Options file_options(RenderOptions& options) {
  return {{"output", options.output, "FILE",
           "A .png, .exr, .tif, .jpg, .ppm, .gif or .webp; by default named after the scene"},
          {"frames", options.frames, "A:B",
           "Frames A to B, or all; fills {frame} or {frame:04} in FILE, or animates a GIF or WebP"},
          turntable_option(options.turntable)};
}

Json render_files(OpenScene scene, const RenderOptions& options, const Monitor& monitor,
                  const std::function<void(const Path&)>& written, std::set<Path>& inputs) {
  const Stopwatch total;
  const FramePlan plan = plan_frames(scene, options, monitor);
  const Animation& animation = scene.document.animation;
  const int count = plan.count;
  const bool needs_module =
      extension_of(plan.pattern) != ".png" || (!options.image.aovs.empty() && !options.image.aovs_as_png);

  // Frames are written while the next ones render, and the image module loads while the first one does.
  Json stats{{"seconds", {{"load", scene.seconds_to_open}, {"build", 0}, {"render", 0}, {"write", 0}}},
             {"rays", {{"camera", 0}, {"shadow", 0}}},
             {"frames", count},
             {"threads", thread_count()}};
  Stopwatch phase;
  Guard guard;
  std::optional<Destination> stats_file;
  const std::future<void> loading = needs_module ? load_image_module_in_background() : std::future<void>{};
  std::deque<std::shared_future<WrittenFrame>> writing;
  const auto finish_writing = [&](std::size_t most_left) {
    for (; writing.size() > most_left; writing.pop_front()) {
      const WrittenFrame frame = writing.front().get();
      add_to(stats["seconds"]["write"], frame.seconds);
      warn_of(frame.misfits, monitor);
      written(frame.file);
    }
  };
  Output output;
  std::vector<Image> frames;  // of an animated file
  for (int done = 0; done < count; ++done) {
    const int number = plan.first + done;
    const LoadedScene loaded =
        load_noting_inputs(scene, plan.is_sequence ? moment_of_frame(animation, number) : moment_of(scene), inputs);
    if (done == 0) protect_scene(guard, loaded.findings);  // a pick's pattern covers the files of later frames
    const bool begins_file = done == 0 || !plan.is_one_file;
    output = begins_file ? plan_file(loaded.scene, scene_stem(scene.document.file), plan, number, options, guard)
                         : plan_later_frame(loaded.scene, output);
    if (done == 0 && options.stats) stats_file = guard.given(*options.stats, "--stats");
    warn_of(loaded.findings.warnings, monitor);
    add_to(stats["seconds"]["load"], phase.lap());

    const Stage stage = build_stage(loaded.scene, scene, monitor);
    add_to(stats["seconds"]["build"], phase.lap());

    const std::string label = count > 1 ? fmt::format("frame {} of {}", done + 1, count) : "rendered";
    RenderedFrame rendered =
        render_output(stage, output, [&](double share) { monitor.progress((done + share) / count, label); });
    add_to(stats["seconds"]["render"], phase.lap());
    add_to(stats["rays"]["camera"], rendered.frames.tally.camera_rays);
    add_to(stats["rays"]["shadow"], shadow_ray_count(rendered.frames.tally));
    warn_of(rendered.warnings, monitor);

    stats["bvh_builds"] = scene.caches->bvhs.trees_built();
    note_output(output, begins_file, plan.is_sequence, stats);
    if (plan.is_one_file) {
      frames.push_back(std::move(rendered.frames.images[0]));
      continue;
    }
    finish_writing(backlog_for(output.region) - 1);
    // No more frames are written at a time than there are threads.
    std::shared_future<WrittenFrame> earlier;
    if (writing.size() >= thread_count()) earlier = writing[writing.size() - thread_count()];
    writing.emplace_back(std::async(std::launch::async, write_after, std::move(earlier), output, std::move(rendered)));
    phase.lap();
  }
  finish_writing(0);
  if (plan.is_one_file) {
    write_animation(output.files[0], frames, output.format.type, animation.fps);
    add_to(stats["seconds"]["write"], phase.lap());
    written(output.files[0].path());
  }
  stats["seconds"]["total"] = scene.seconds_to_open + total.seconds();
  if (stats_file) write_file(*stats_file, to_text(stats));
  return stats;
}

MemoryFrame render_to_memory(const OpenScene& scene, const OutputOptions& options, const Monitor& monitor) {
  if (options.bit_depth > 16) throw InputError{"bit_depth: must be 8 or 16", "a frame always has floats too"};
  const LoadedScene loaded = load_scene(scene, monitor);
  const Output output = plan_output(loaded.scene, options);
  auto [frames, aovs, warnings] =
      render_output(build_stage(loaded.scene, scene, monitor), output, labelled(monitor, "rendered"));
  warn_of(warnings, monitor);
  MemoryFrame frame{output, std::move(frames.images[0]), std::move(frames.images[1]), std::move(aovs)};
  protect_scene(frame.guard, loaded.findings);
  return frame;
}

void save_frame(const MemoryFrame& frame, const Path& file, const OutputOptions& options, const Monitor& monitor) {
  Output output = frame.output;
  output.options = options;
  output.options.bit_depth.reset();  // it is that of the pixels, not of an EXR or a JPEG
  Guard guard = frame.guard;
  name_files(output, file, guard);
  const FileType type = output.format.type;
  const Image& image = type == FileType::exr ? frame.linear : frame.pixels;
  if (type == FileType::png || type == FileType::tiff) output.format.pixels = image.format;
  if (output.format.pixels == image.format) return warn_of(write_frame(output, image, frame.aovs), monitor);
  warn_of(write_frame(output, converted(image, output.image, output.format.pixels), frame.aovs), monitor);
}

}  // namespace lambent
