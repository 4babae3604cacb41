#include "library/fit_job.h"

#include <fmt/core.h>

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

void refuse_distortion(const Value& frame, const Value& layout) {
  for (const std::string_view key : {"k1", "k2", "k3", "k4", "p1", "p2"}) {
    const Value factor = setting_of(frame, layout, key);
    if (read_number(factor, any_number, 0) != 0)
      factor.fail("a lens with distortion cannot be rendered", "undistort the pictures first");
  }
  const Value model = setting_of(frame, layout, "camera_model");
  const std::string name = lower_case(read_text(model, ""));
  if (name.find("fisheye") != std::string::npos || name.find("equirect") != std::string::npos ||
      name.find("ortho") != std::string::npos)
    model.fail("only a pinhole camera can be rendered");
}

/// The intrinsics are in pixels of `w` x `h`, with pixel centres at halves. The image may be that picture scaled.
MatrixCamera read_view_camera(const Value& frame, const Value& layout, const Image& image) {
  const auto setting = [&](std::string_view key) { return setting_of(frame, layout, key); };
  const Vec2 size{read_number(setting("w"), positive, image.width), read_number(setting("h"), positive, image.height)};
  if (std::abs(size.y * image.width / size.x - image.height) > 1.5) {
    frame.fail(fmt::format("its picture is {}x{}, which has not the shape of w x h, {}x{}", image.width, image.height,
                           size.x, size.y));
  }
  const auto focal_length = [&](std::string_view length, std::string_view angle, double side) -> std::optional<double> {
    if (setting(length) && (frame[length] || !frame[angle])) return read_number(setting(length), positive);
    if (!setting(angle)) return std::nullopt;
    if (read_number(setting(angle), positive) >= pi) setting(angle).fail("must be below pi, since it is in radians");
    return side / 2 / std::tan(read_number(setting(angle)) / 2);
  };
  const std::optional<double> across = focal_length("fl_x", "camera_angle_x", size.x);
  const std::optional<double> down = focal_length("fl_y", "camera_angle_y", size.y);
  if (!across && !down) frame.fail("it has no focal length", "give camera_angle_x in radians, or fl_x in pixels");
  const Vec2 focal{across ? *across : *down, down ? *down : *across};
  const Vec2 middle{read_number(setting("cx"), any_number, size.x / 2),
                    read_number(setting("cy"), any_number, size.y / 2)};
  const Mat4 camera_to_world = read_affine_matrix(frame["transform_matrix"]);
  if (glm::determinant(camera_to_world) == 0) frame["transform_matrix"].fail("this matrix has no inverse");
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

std::vector<FitTarget> load_views(const ViewsInput& input, Guard& guard, const Monitor& monitor) {
  constexpr std::size_t most_pixels = std::size_t{1} << 30U;
  const auto* file = std::get_if<Path>(&input);
  const Views views = file != nullptr ? Views{read_json_file(*file)} : std::get<Views>(input);
  if (file != nullptr) guard.protect(*file);
  const Value layout{views.layout};
  const std::vector<Value> frames = layout["frames"].elements();
  if (frames.empty()) layout["frames"].fail_expecting("a list of frames, each with file_path and transform_matrix");
  std::vector<FitTarget> targets;
  std::size_t pixels = 0;
  for (const Value& frame : frames) {
    if (monitor.stop.stop_requested()) throw Cancelled{};
    refuse_distortion(frame, layout);
    const auto image = load_frame_picture(views.images, targets.size(), frame["file_path"], guard);
    if (!image) frame["file_path"].fail_expecting("the name of a picture");
    pixels += pixel_count(*image);
    if (pixels > most_pixels)
      frame.fail(fmt::format("the pictures pass the limit of {} pixels in all", most_pixels), "give fewer frames");
    const auto mask = load_frame_picture(views.masks, targets.size(), frame["mask_path"], guard);
    targets.push_back({image, mask ? frame.blame([&] { return mask_of(*mask, *image); }) : PixelMask{},
                       read_view_camera(frame, layout, *image)});
  }
  return targets;
}

}  // namespace lambent
