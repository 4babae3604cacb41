#include "io/scene/camera.h"

#include <fmt/core.h>

#include "core/text.h"
#include "io/document/numbers.h"
#include "io/scene/kinds.h"
#include "io/scene/transforms.h"
#include "scene/orbit.h"

namespace lambent {
namespace {

enum class CameraKind : std::uint8_t { perspective, orthographic, matrices, model };

CameraKind read_camera_kind(const Value& camera) {
  static const Kinds cameras{
      .key = "type",
      .kinds = {{"perspective", {"position", "look_at", "up", "orbit", "handedness", "near", "far", "fov_y", "fov_x"}},
                {"orthographic", {"position", "look_at", "up", "orbit", "handedness", "near", "far", "height"}},
                {"matrices", {"view", "projection", "clip_depth", "clip_y", "reversed_depth"}},
                {"model", {"object", "name"}}},
      .first_is_default = true};
  if (!camera) camera.fail_expecting(R"(a camera such as {"position": [0, 2, 6]} or {"orbit": {}})");
  return read_kind<CameraKind>(camera, cameras);
}

MatrixCamera read_matrix_camera(const Value& value, const Convention& convention, double aspect) {
  MatrixCamera camera{.view = read_affine_matrix(value["view"]), .projection = read_matrix(value["projection"])};
  camera.least_clip_depth =
      read_word<bool>(value["clip_depth"], {"-1..1", "0..1"}, convention.clip_depth_from_zero) ? 0 : -1;
  camera.clip_y_down = read_word<bool>(value["clip_y"], {"up", "down"}, convention.clip_y_down);
  if (value["reversed_depth"]) camera.reversed_depth = read_flag(value["reversed_depth"], false);
  if (glm::determinant(camera.view) == 0) value["view"].fail("this matrix has no inverse");
  value["projection"].blame([&] { view_of(camera, aspect); });
  return camera;
}

Perspective read_perspective(const Value& value) {
  if (value["fov_x"] && value["fov_y"]) {
    value["fov_x"].fail("give fov_x or fov_y, not both",
                        "pixels are square, so one follows from the other; null in --set removes a key");
  }
  constexpr Range angles{0, 180, true};
  if (value["fov_x"]) return {read_number(value["fov_x"], angles), ScreenAxis::x};
  return {read_number(value["fov_y"], angles, Perspective{}.fov), ScreenAxis::y};
}

std::vector<Object> framed_objects(const Value& names, const Contents& contents) {
  std::vector<Object> objects;
  if (!names) std::ranges::copy_if(contents.objects, std::back_inserter(objects), &Object::visible);
  for (const Value& name : names.elements()) {
    Words known;
    for (const NamedObjects& named : contents.names) {
      if (known.emplace_back(named.name) != read_text(name)) continue;
      for (std::size_t i = named.first; i < named.end; ++i) objects.push_back(contents.objects[i]);
    }
    if (std::ranges::count(known, read_text(name)) == 0)
      name.fail("no object has this name", suggest(read_text(name), known));
  }
  return objects;
}

LookAtCamera read_orbit(const Value& value, const LookAtCamera& camera, double aspect, const Contents& contents) {
  for (const std::string_view key : {"position", "look_at"}) {
    if (value[key])
      value[key].fail("orbit stands in place of position and look_at",
                      "remove one of them; null in --set removes a key");
  }
  const Value settings = value["orbit"];
  settings.expect_keys({"azimuth", "elevation", "margin", "objects"});
  Orbit orbit;
  orbit.azimuth = read_number(settings["azimuth"], any_number, orbit.azimuth);
  orbit.elevation = read_number(settings["elevation"], {-90, 90}, orbit.elevation);
  orbit.margin = read_number(settings["margin"], {-1, limits::magnitude, true}, orbit.margin);
  LookAtCamera framed = frame_objects(camera, orbit, framed_objects(settings["objects"], contents), aspect);
  if (value["height"]) framed.lens = camera.lens;
  return framed;
}

void read_aim(const Value& value, LookAtCamera& camera) {
  camera.position = read_vector(value["position"]);
  camera.look_at = read_vector(value["look_at"], 3, any_number, camera.look_at);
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

Camera read_camera(const Value& value, const Convention& convention, double aspect, const Contents& now,
                   const std::function<const Contents&()>& at_time_zero) {
  const CameraKind kind = read_camera_kind(value);
  if (kind == CameraKind::matrices) return read_matrix_camera(value, convention, aspect);
  if (kind == CameraKind::model) return read_model_camera(value, now.models);
  LookAtCamera camera;
  const bool parallel = kind == CameraKind::orthographic;
  if (parallel) {
    camera.lens =
        Orthographic{read_number(value["height"], positive, value["orbit"] ? std::optional{1.0} : std::nullopt)};
  } else {
    camera.lens = read_perspective(value);
  }
  camera.up = read_direction(value["up"], camera.up);
  camera.handedness = read_word<Handedness>(value["handedness"], {"right", "left"}, convention.handedness);
  camera.near = read_number(value["near"], parallel ? any_number : not_negative, camera.near);
  camera.far = read_number(value["far"], {camera.near, limits::magnitude, true}, camera.far);
  if (value["orbit"]) return read_orbit(value, camera, aspect, at_time_zero());
  read_aim(value, camera);
  return camera;
}

}  // namespace lambent
