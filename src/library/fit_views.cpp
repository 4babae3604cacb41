#include "library/fit_job.h"

#include <fmt/core.h>

#include <climits>

#include "core/text.h"
#include "io/document/json.h"
#include "io/document/numbers.h"
#include "io/scene/read_transforms.h"
#include "scene/calibration.h"

namespace lambent {
namespace {

/// A frame's own value, or else that of all frames.
Value setting_of(const Value& frame, const Value& layout, std::string_view key) {
  return frame[key] ? frame[key] : layout[key];
}

/// Whether it is there, and is anything but null, false, 0 or a list of such.
bool is_in_effect(const Value& value) {
  if (const auto* number = value.get_if<double>()) return *number != 0;
  if (const auto* flag = value.get_if<bool>()) return *flag;
  if (const auto* array = value.get_if<SharedArray>()) {
    const Node lists = as_lists(**array, value.node().spot);
    return is_in_effect(Value{lists});
  }
  if (value.get_if<List>() != nullptr) return std::ranges::any_of(value.elements(), is_in_effect);
  return value && value.get_if<std::nullptr_t>() == nullptr;
}

/// For a frame, or the top of the file. Readers differ in which of the two overrules the other, so neither may have a
/// key with which nerfstudio, instant-ngp or COLMAP would cast other rays than a pinhole's.
void require_pinhole(const Value& lens) {
  struct Refusal {
    Words keys;
    std::string what;
    std::string fix = "undistort the pictures first";
  };
  static const std::vector<Refusal> refusals{
      {{"k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2", "s1", "s2", "s3", "s4", "sx1", "sy1", "distortion_params"},
       "a lens with distortion"},
      {{"is_fisheye", "ftheta_p0", "ftheta_p1", "ftheta_p2", "ftheta_p3", "ftheta_p4"}, "a fisheye lens"},
      {{"sk_x", "sk_y"}, "a skewed picture"},
      {{"latlong", "equirectangular"}, "a panorama", "cut perspective views out of it first"},
      {{"orthographic"}, "an orthographic view", "give the scene that camera, and fit one picture"},
      {{"rolling_shutter"}, "a camera that moves during its picture", "remove the key if it stands still"},
      {{"from_mitsuba", "normal_mts_args"},
       "a camera with Mitsuba's axes",
       "negate the matrices' first and third columns, and remove the key"}};
  for (const auto& [keys, what, fix] : refusals) {
    for (const std::string_view key : keys) {
      if (is_in_effect(lens[key])) lens[key].fail(what + " cannot be fitted", fix);
    }
  }
  const Words pinholes{"perspective", "pinhole", "simple_pinhole", "radial", "simple_radial", "opencv", "full_opencv"};
  for (const std::string_view key : {"camera_model", "camera_type"}) {
    if (is_in_effect(lens[key]) && std::ranges::count(pinholes, lower_case(read_text(lens[key]))) == 0)
      lens[key].fail("only a pinhole camera can be fitted", "undistort the pictures first");
  }
}

/// In pixels, along the axis x or y, if a frame or the top of the file gives it. The keys rank as in instant-ngp.
std::optional<double> read_focal_length(const Value& lens, const std::string& axis, double side) {
  const std::string degrees = axis + "_fov";
  const std::string pixels = "fl_" + axis;
  const std::string radians = "camera_angle_" + axis;
  if (!lens[degrees] && lens[pixels]) return read_number(lens[pixels], positive);
  const Value given = lens[degrees] ? lens[degrees] : lens[radians];
  if (!given) return std::nullopt;
  const double angle = read_number(given, positive) * (lens[degrees] ? pi / 180 : 1);
  if (angle >= pi) given.fail(lens[degrees] ? "must be below 180" : "must be below pi, since it is in radians");
  return side / 2 / std::tan(angle / 2);
}

/// The intrinsics are in pixels of `w` x `h`, with pixel centres at halves. The image may be that picture scaled.
MatrixCamera read_view_camera(const Value& frame, const Value& layout, const Image& image) {
  const auto setting = [&](std::string_view key) { return setting_of(frame, layout, key); };
  const Vec2 size{read_number(setting("w"), positive, image.width), read_number(setting("h"), positive, image.height)};
  if (std::abs(size.y * image.width / size.x - image.height) > 1.5) {
    frame.fail(fmt::format("its picture is {}x{}, which has not the shape of w x h, {}x{}", image.width, image.height,
                           size.x, size.y));
  }
  const auto focal_length = [&](const std::string& axis, double side) {
    const std::optional<double> own = read_focal_length(frame, axis, side);
    return own ? own : read_focal_length(layout, axis, side);
  };
  const std::optional<double> across = focal_length("x", size.x);
  const std::optional<double> down = focal_length("y", size.y);
  if (!across && !down) frame.fail("it has no focal length", "give camera_angle_x in radians, or fl_x in pixels");
  const Vec2 focal{across ? *across : *down, down ? *down : *across};
  const Vec2 middle{read_number(setting("cx"), any_number, size.x / 2),
                    read_number(setting("cy"), any_number, size.y / 2)};
  const Value pose = frame[frame["transform_matrix_start"] ? "transform_matrix_start" : "transform_matrix"];
  const Mat4 camera_to_world = read_affine_matrix(pose);
  if (glm::determinant(camera_to_world) == 0) pose.fail("this matrix has no inverse");
  const Pixel pixels{image.width, image.height};
  const Vec2 scale = Vec2{pixels} / size;
  return calibrated_camera({.size = pixels,
                            .focal = focal * scale,
                            .center = middle * scale - 0.5,
                            .world_to_camera = flip_y_and_z * glm::inverse(camera_to_world)},
                           0, infinity);
}

/// NeRF's synthetic scenes leave out the extension.
Path read_picture_path(const Value& value) {
  const Path file = read_path(value);
  const Path with_extension = file.string() + ".png";
  return !is_regular_file(file) && (exists(with_extension) || !file.has_extension()) ? with_extension : file;
}

/// Null if it is optional and left out.
std::shared_ptr<const Image> load_frame_picture(std::span<const std::optional<ImageInput>> given, std::size_t index,
                                                const Value& path, Guard& guard) {
  if (index < given.size() && given[index]) return load_image(*given[index], guard);
  if (!path) return nullptr;
  return path.blame([&] { return load_image(read_picture_path(path), guard); });
}

}  // namespace

FitTargets load_views(const ViewsInput& input, bool takes_view, Guard& guard, const Monitor& monitor) {
  constexpr std::size_t most_pixels = std::size_t{1} << 30U;
  const auto* file = std::get_if<Path>(&input);
  const Views views = file != nullptr ? Views{read_json_file(*file)} : std::get<Views>(input);
  if (file != nullptr) guard.protect(*file);
  const Value layout{views.layout};
  const std::vector<Value> frames = layout["frames"].elements();
  if (frames.empty()) layout["frames"].fail_expecting("a list of frames, each with a file_path");
  require_pinhole(layout);
  FitTargets found;
  std::vector<FitTarget>& targets = found.pictures;
  std::size_t pixels = 0;
  for (const Value& frame : frames) {
    if (monitor.stop.stop_requested()) throw Cancelled{};
    require_pinhole(frame);
    if (!frame["transform_matrix"] && !frame["transform_matrix_start"] && read_focal_length(layout, "x", 1))
      frame["transform_matrix"].fail_expecting("a matrix, since the file has a lens");
    const auto image = load_frame_picture(views.images, targets.size(), frame["file_path"], guard);
    if (!image) frame["file_path"].fail_expecting("the name of a picture");
    pixels += pixel_count(*image);
    if (pixels > most_pixels)
      frame.fail(fmt::format("the pictures pass the limit of {} pixels in all", most_pixels), "give fewer frames");
    const auto mask = load_frame_picture(views.masks, targets.size(), frame["mask_path"], guard);
    const auto view = static_cast<int>(targets.size());
    targets.push_back({image, mask ? frame.blame([&] { return mask_of(*mask, *image); }) : PixelMask{}});
    if (frame["transform_matrix"] || frame["transform_matrix_start"])
      targets.back().camera = read_view_camera(frame, layout, *image);
    if (takes_view && frame["view"])
      found.sets[view].emplace_back(fmt::format("variables.view={}", read_integer(frame["view"], 0, INT_MAX)),
                                    "--views");
    for (const Entry& entry : frame["set"].entries())
      entry.value.blame([&] { found.sets[view].emplace_back(std::string{entry.name}, entry.value.node()); });
    if (found.sets.contains(view)) targets.back().view = view;
  }
  return found;
}

}  // namespace lambent
