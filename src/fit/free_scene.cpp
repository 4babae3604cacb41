#include "fit/free_scene.h"

namespace lambent {
namespace {

/// Two unit vectors at right angles to `direction` and to each other.
std::vector<Vec3> axes_across(const Vec3& direction) {
  const Vec3 along = unit_or_zero(direction);
  const Vec3 first = glm::normalize(glm::cross(along, Mat3{1}[largest_axis(-glm::abs(along))]));
  return {first, glm::cross(along, first)};
}

std::vector<Vec3> axes_of_value(const Parameter& parameter, const Vec3& start, const Camera& camera) {
  if (parameter.kind == ParameterKind::number) return {Vec3{1}};
  const bool is_direction = parameter.kind == ParameterKind::direction;
  if (is_direction && parameter.stale == Stale::hits) return {Vec3{camera_to_world(camera)[0]}};  // the camera's up
  if (is_direction) return axes_across(start);
  if (parameter.key == "look_at") return axes_across(Vec3{camera_to_world(camera)[2]});
  return {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
}

}  // namespace

std::vector<Vec3> starting_values(const FreeScene& free) {
  std::vector<Vec3> values(free.values.size());
  std::ranges::transform(free.values, values.begin(), &FreeValue::start);
  return values;
}

FreeValue free_value(std::string path, Parameter parameter, const Vec3& start, const Camera& camera) {
  parameter.field = nullptr;
  parameter.follows = nullptr;
  return {std::move(path), parameter, start, axes_of_value(parameter, start, camera)};
}

FreeScene free_rows(Scene scene, const std::function<Parameters(Scene&)>& rows_of,
                    const std::function<Parameters(Scene&)>& followers_of) {
  FreeScene free;
  for (const Parameter& row : rows_of(scene))
    free.values.push_back(free_value(std::string{row.key}, row, value_of(row), scene.camera));
  free.scene_with = [start = std::move(scene), rows_of, followers_of](std::span<const Vec3> values) {
    Scene changed = start;
    Parameters followers = followers_of ? followers_of(changed) : Parameters{};
    std::erase_if(followers, [](const Parameter& row) {
      return row.follows == nullptr || value_of(row) != numbers_at(row.follows, row.kind);
    });
    const Parameters rows = rows_of(changed);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      set_value(rows[i], values[i]);
      for (const Parameter& follower : followers) {
        if (follower.follows == rows[i].field) set_value(follower, values[i]);
      }
    }
    return changed;
  };
  return free;
}

FreeScene free_placement(Scene scene, std::vector<std::size_t> objects) {
  Bounds bounds;
  for (const std::size_t object : objects) extend(bounds, world_bounds(scene.objects[object]));
  const Vec3 middle = is_empty(bounds) ? Vec3{0} : center(bounds);
  FreeScene free;
  Vec3 unused;
  const Parameters rows = parameters_among(transform_step_keys(unused));
  for (const std::string key : {"scale", "rotate_x", "rotate_y", "rotate_z", "translate"})
    free.values.push_back(free_value(key, *std::ranges::find(rows, key, &Parameter::key), Vec3{0}, scene.camera));
  free.values[0].start = Vec3{1};
  free.values[0].axes = {Vec3{1}};
  free.scene_with = [start = std::move(scene), objects = std::move(objects), middle](std::span<const Vec3> values) {
    const Mat4 transform = translation(middle + values[4]) * rotation({0, 0, 1}, values[3].x) *
                           rotation({0, 1, 0}, values[2].x) * rotation({1, 0, 0}, values[1].x) * scaling(values[0]) *
                           translation(-middle);
    Scene moved = start;
    for (const std::size_t object : objects) {
      for (Mat4& placement : moved.objects[object].placements) placement = transform * placement;
    }
    return moved;
  };
  return free;
}

}  // namespace lambent
