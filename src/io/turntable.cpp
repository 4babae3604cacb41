#include <fmt/core.h>

#include "io/document/numbers.h"
#include "io/document/scope.h"
#include "io/outputs.h"
#include "io/scene/read_meshes.h"
#include "scene/orbit.h"

namespace lambent {
namespace {

/// The scene's animation, or else four seconds. A model's own animation fills at least those with whole repeats.
FrameRange usual_turn(const SceneDocument& document, const Value& scene, double cycle) {
  constexpr double usual_seconds = 4;
  if (scene["animation"]["frames"] && document.animation.frames > 1) return {0, document.animation.frames - 1};
  const double seconds = cycle > 0 ? cycle * std::ceil(usual_seconds / cycle) : usual_seconds;
  return {0, static_cast<int>(std::clamp<double>(std::round(seconds * document.animation.fps), 1, limits::frames)) - 1};
}

/// The assignment that turns the camera by `degrees`, an expression: about its up, and the point that it looks at.
std::string turn_of(const Value& camera, const std::string& degrees) {
  if (camera["orbit"]) {
    const double azimuth = read_number(camera["orbit"]["azimuth"], any_number, Orbit{}.azimuth);
    return fmt::format(R"(camera.orbit.azimuth="= {} + {}")", azimuth, degrees);
  }
  if (!camera["position"])
    camera.fail("a turntable needs a camera with an orbit or a position", R"(add --set 'camera={"orbit": {}}')");
  const Vec3 eye = read_vector(camera["position"]);
  const Vec3 up = read_direction(camera["up"], LookAtCamera{}.up);
  const Vec3 sideways = glm::cross(up, eye - read_vector(camera["look_at"], 3, any_number, Vec3{0}));
  const Vec3 outwards = glm::cross(sideways, up);
  const auto along = [&](int axis) {
    return fmt::format(R"x("= {1} + ({2}) * (cos(radians({0})) - 1) + ({3}) * sin(radians({0}))")x", degrees, eye[axis],
                       outwards[axis], sideways[axis]);
  };
  return fmt::format("camera.position=[{}, {}, {}]", along(0), along(1), along(2));
}

}  // namespace

Sequence plan_turntable(const SceneDocument& document, const std::optional<FrameRange>& frames) {
  Scope scope{document.root, {}};
  const Value scene{document.root, &scope};
  Sequence turn;
  const std::vector<Value> objects =
      document.model_animations.empty() ? std::vector<Value>{} : scene["objects"].elements();
  const auto played =
      objects.empty() ? std::nullopt : read_animation_choice(objects[0]["animation"], document.model_animations);
  if (played) turn.sets.emplace_back("objects.0.loop=true", "--turntable");
  const double cycle = played ? document.model_animations[*played].seconds : 0;
  const auto [first, last] = turn.frames = frames && frames->last > 0 ? *frames : usual_turn(document, scene, cycle);
  const std::string degrees = fmt::format("360 * (frame - {}) / {}", first, last - first + 1);
  turn.sets.emplace_back(turn_of(scene["camera"], degrees), "--turntable");
  return turn;
}

}  // namespace lambent
