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

/// As JSON: `point`, turned about the unit vector `up` through `pivot` by `degrees`, which is an expression.
std::string turned_point(const Vec3& point, const Vec3& pivot, const Vec3& up, const std::string& degrees) {
  const Vec3 sideways = glm::cross(up, point - pivot);
  const Vec3 outwards = glm::cross(sideways, up);
  const auto along = [&](int axis) {
    return fmt::format(R"x("= {1} + ({2}) * (cos(radians({0})) - 1) + ({3}) * sin(radians({0}))")x", degrees,
                       point[axis], outwards[axis], sideways[axis]);
  };
  return fmt::format("[{}, {}, {}]", along(0), along(1), along(2));
}

/// The assignments that turn the camera about its up. Suns and skies go with it, unless the sky is in view.
Strings turn_of(const Value& scene, const std::string& degrees) {
  const Value camera = scene["camera"];
  const Vec3 up = read_direction(camera["up"], LookAtCamera{}.up);
  Strings sets;
  const auto add_to_angle = [&](const std::string& path, const Value& value, double fallback) {
    sets.push_back(fmt::format(R"({}="= {} + {}")", path, read_number(value, any_number, fallback), degrees));
  };
  if (camera["orbit"]) {
    add_to_angle("camera.orbit.azimuth", camera["orbit"]["azimuth"], Orbit{}.azimuth);
  } else if (camera["position"]) {
    const Vec3 pivot = read_vector(camera["look_at"], 3, any_number, Vec3{0});
    sets.push_back("camera.position=" + turned_point(read_vector(camera["position"]), pivot, up, degrees));
  } else {
    camera.fail("a turntable needs a camera with an orbit or a position", R"(add --set 'camera={"orbit": {}}')");
  }
  for (int i = 0; const Value& light : scene["lights"].elements()) {
    const std::string path = fmt::format("lights.{}.", i++);
    if (light["position"] || read_text(light["space"], "") == "camera" || scene["image"]["background_map"]) continue;
    for (const std::string key : {"direction", "to_light"}) {
      if (light[key]) sets.push_back(path + key + '=' + turned_point(read_vector(light[key]), Vec3{0}, up, degrees));
    }
    if (light["map"] && up.y == 1) add_to_angle(path + "rotation", light["rotation"], 0);
  }
  return sets;
}

}  // namespace

Sequence plan_sequence(const SceneDocument& document, const std::optional<std::string>& frames, bool turntable) {
  const FrameRange given = parse_frame_range(frames.value_or("all"), document.animation);
  if (!turntable) return {given};
  Scope scope{document.root, {}};
  const Value scene{document.root, &scope};
  Sequence turn;
  const std::vector<Value> objects =
      document.model_animations.empty() ? std::vector<Value>{} : scene["objects"].elements();
  const auto played =
      objects.empty() ? std::nullopt : read_animation_choice(objects[0]["animation"], document.model_animations);
  if (played) turn.sets.emplace_back("objects.0.loop=true", "--turntable");
  const double cycle = played ? document.model_animations[*played].seconds : 0;
  const bool is_named = frames && (given.last > 0 || frames->ends_with('0'));  // "all" of a still scene names none
  const auto [first, last] = turn.frames = is_named ? given : usual_turn(document, scene, cycle);
  const std::string degrees = fmt::format("360 * (frame - {}) / {}", first, last - first + 1);
  for (const std::string& set : turn_of(scene, degrees)) turn.sets.emplace_back(set, "--turntable");
  return turn;
}

}  // namespace lambent
