#include "io/scene/contents.h"

#include <fmt/core.h>

#include "core/text.h"
#include "io/document/numbers.h"
#include "io/scene/read_transforms.h"
#include "scene/calibration.h"
#include "scene/orbit.h"

namespace lambent {
namespace {

enum class CameraKind : std::uint8_t { perspective, orthographic, matrices, opencv, model };

Keys matrix_camera_keys(MatrixCamera& camera, bool& depth_from_zero) {
  return {required(other_key("view", "matrix", "From the world to the eye's space.")),
          required(other_key("projection", "matrix", "From there to clip space.")),
          word_key("clip_depth", depth_from_zero, {"-1..1", "0..1"}, "The depths of clip space."),
          word_key("clip_y", camera.clip_y_down, {"up", "down"}, "Down for Vulkan."),
          {"reversed_depth", ParameterKind::flag, camera.reversed_depth, "For an orthographic matrix; else inferred."}};
}

struct OpenCvCamera {
  Calibration calibration;
  double near = 0;
  double far = infinity;
};

Keys opencv_keys(OpenCvCamera& camera) {
  using enum ParameterKind;
  Calibration& lens = camera.calibration;
  return {required({"fx", number, lens.focal.x, "The focal length, in pixels.", positive}),
          required({"fy", number, lens.focal.y, "The focal length, in pixels.", positive}),
          required({"cx", number, lens.center.x, "The principal point's column."}),
          required({"cy", number, lens.center.y, "The principal point's row."}),
          {"skew", number, lens.skew, "The entry of the camera matrix between fx and cx."},
          other_key("world_to_camera", "matrix|pose", "A matrix, or the three rows of [R | t]."),
          {"width",
           integer,
           lens.size.x,
           "The size for which these hold; by default the image's.",
           {1, limits::image_side}},
          {"height",
           integer,
           lens.size.y,
           "The size for which these hold; by default the image's.",
           {1, limits::image_side}},
          {"near", number, camera.near, "The nearest depth in view.", not_negative},
          {"far", number, camera.far, "The farthest depth in view; it needs a near one.", positive}};
}

MatrixCamera read_matrix_camera(const Value& value, const Convention& convention, double aspect) {
  MatrixCamera camera{.view = read_affine_matrix(value["view"]),
                      .projection = read_matrix(value["projection"]),
                      .clip_y_down = convention.clip_y_down};
  bool depth_from_zero = convention.clip_depth_from_zero;
  read_keys(value, matrix_camera_keys(camera, depth_from_zero));
  camera.least_clip_depth = depth_from_zero ? 0 : -1;
  if (glm::determinant(camera.view) == 0) value["view"].fail("this matrix has no inverse");
  value["projection"].blame([&] { view_of(camera, aspect); });
  return camera;
}

/// A matrix, or the three rows of [R | t].
Mat4 read_pose_matrix(const Value& value) {
  if (!value) return Mat4{1};
  if (value.get_if<List>() == nullptr || value.elements().size() != 3) return read_affine_matrix(value);
  return read_matrix_rows(value.elements(), "a row of 4 numbers: three of the rotation and one of the translation");
}

MatrixCamera read_opencv_camera(const Value& value, const ImageSettings& image) {
  if (static_cast<bool>(value["width"]) != static_cast<bool>(value["height"]))
    value.fail("give both width and height, or neither");
  OpenCvCamera given{
      {.size = {image.width, image.height}, .world_to_camera = read_pose_matrix(value["world_to_camera"])}};
  read_keys(value, opencv_keys(given));
  const auto& [calibration, near, far] = given;
  if (glm::determinant(calibration.world_to_camera) == 0) value["world_to_camera"].fail("this matrix has no inverse");
  if (far <= near) value["far"].fail(fmt::format("must be above {}, not {}", near, far));
  if (value["far"] && near == 0) value["far"].fail("a far plane needs a near one", "set near to a number above 0");
  const MatrixCamera camera = calibrated_camera(calibration, near, far);
  value.blame([&] { view_of(camera, aspect_of(image)); });
  return camera;
}

std::vector<Object> framed_objects(const Value& names, const Contents& contents) {
  std::vector<Object> objects;
  if (!names) std::ranges::copy_if(contents.objects, std::back_inserter(objects), &Object::visible);
  for (const Value& name : names.elements()) {
    if (std::ranges::count(contents.names, read_text(name), &NamedObjects::name) == 0)
      name.fail("no object has this name", suggest(read_text(name), names_of(contents.names)));
    for (const auto& [own, first, end] : contents.names) {
      for (std::size_t i = first; i < end && own == read_text(name); ++i) objects.push_back(contents.objects[i]);
    }
  }
  return objects;
}

LookAtCamera read_orbit(const Value& value, const LookAtCamera& camera, double aspect, const Contents& contents,
                        const std::optional<Ground>& ground) {
  const Value settings = value["orbit"];
  Orbit orbit;
  read_object(settings, keys_of(orbit));
  orbit.tight = orbit.tight && value.scope()->moment().given == MomentGiven::not_at_all;
  LookAtCamera framed = frame_objects(camera, orbit, framed_objects(settings["objects"], contents), ground, aspect);
  if (value["height"]) framed.lens = camera.lens;
  return framed;
}

void check_aim(const Value& value, const LookAtCamera& camera) {
  const Vec3 forward = unit_or_zero(camera.look_at - camera.position);
  if (forward == Vec3{0})
    value["position"].fail("the camera is at the point that it looks at", "move it, or set look_at");
  if (glm::length(glm::cross(forward, camera.up)) < 1e-9) {
    value["up"].fail("up lies along the view, so it cannot say which way is up",
                     std::abs(forward.z) < 0.9 ? "give another, such as \"up\": [0, 0, -1]"
                                               : "give another, such as \"up\": [0, 1, 0]");
  }
}

LookAtCamera read_model_camera(const Value& value, std::span<const PlacedModel> models) {
  Words names;
  for (const PlacedModel& model : select_models(value["object"], models)) {
    for (const ModelCamera& candidate : model.model->cameras) {
      if (names.emplace_back(candidate.name) != read_text(value["name"], candidate.name)) continue;
      const LookAtCamera camera = transformed(candidate.camera, model.placement);
      if (!(glm::length(glm::cross(camera.look_at - camera.position, camera.up)) > 0))
        value.fail("this camera's transform squashes it");
      return camera;
    }
  }
  if (names.empty()) value["type"].fail("no model here has a camera", "they come from glTF and Collada files");
  value["name"].fail("no camera has this name", suggest(read_text(value["name"]), names));
}

}  // namespace

const Kinds& camera_kinds() {
  static LookAtCamera perspective;
  static LookAtCamera orthographic{.lens = Orthographic{}};
  static MatrixCamera matrices;
  static bool depth_from_zero = false;
  static OpenCvCamera opencv;
  static const Kinds kinds{"type",
                           {{"perspective", keys_of(perspective)},
                            {"orthographic", keys_of(orthographic)},
                            {"matrices", matrix_camera_keys(matrices, depth_from_zero)},
                            {"opencv", opencv_keys(opencv)},
                            {"model",
                             {other_key("object", "text", "The model that has the camera."),
                              other_key("name", "text", "By default its first.")}}},
                           true};
  return kinds;
}

Camera read_camera(const Value& value, const Convention& convention, const ImageSettings& image, const Contents& now,
                   const std::function<const Contents&()>& at_time_zero, const std::optional<Ground>& ground) {
  if (!value) value.fail_expecting(R"(a camera such as {"position": [0, 2, 6]} or {"orbit": {}})");
  const auto kind = static_cast<CameraKind>(read_kind_index(value, camera_kinds()));
  const double aspect = aspect_of(image);
  if (kind == CameraKind::opencv) return read_opencv_camera(value, image);
  if (kind == CameraKind::matrices) return read_matrix_camera(value, convention, aspect);
  if (kind == CameraKind::model) return read_model_camera(value, now.models);
  LookAtCamera camera{.handedness = convention.handedness,
                      .lens = Perspective{.axis = value["fov_x"] ? ScreenAxis::x : ScreenAxis::y}};
  if (kind == CameraKind::orthographic) {
    camera.lens = Orthographic{};
    if (!value["orbit"] && !value["height"]) value["height"].fail_expecting("a number");
  }
  read_keys(value, keys_of(camera));
  if (camera.far <= camera.near) value["far"].fail(fmt::format("must be above {}, not {}", camera.near, camera.far));
  if (value["orbit"]) return read_orbit(value, camera, aspect, at_time_zero(), ground);
  check_aim(value, camera);
  return camera;
}

}  // namespace lambent
