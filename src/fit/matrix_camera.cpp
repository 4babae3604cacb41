#include "fit/matrix_camera.h"

#include "core/text.h"
#include "io/scene/write_camera.h"
#include "scene/calibration.h"

namespace lambent {
namespace {

LookAtCamera stand_in_camera(const Scene& scene) {
  const View view = view_of(scene.camera, aspect_of(scene.image));
  const Mat4 pose = camera_to_world(scene.camera);
  Bounds bounds{Vec3{0}, Vec3{0}};
  for (const Object& object : scene.objects) extend(bounds, loose_bounds(object));
  const Vec3 eye{pose[3]};
  const double distance = std::max(glm::distance(eye, center(bounds)), glm::length(half_size(bounds)) / 4);
  LookAtCamera camera{eye, eye + view.forward * distance, Vec3{pose[1]}};
  if (view.parallel) camera.lens = Orthographic{2 * glm::length(view.origin.per_y)};
  if (!view.parallel) camera.lens = Perspective{2 * glm::degrees(std::atan(glm::length(view.direction.per_y)))};
  return camera;
}

/// To the digits of single precision, and in the form in which the document has that key: rows, or 16 numbers.
Json matrix_like(const Node* written, Mat4 matrix) {
  for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = to_digits(matrix[i / 4][i % 4], 9);
  const List* list = written != nullptr ? std::get_if<List>(&written->value) : nullptr;
  if (list != nullptr && list->size() == 16) return std::vector(&matrix[0].x, &matrix[0].x + 16);
  Json rows = rows_json(matrix);
  if (list != nullptr && list->size() == 3) rows.erase(3);
  return rows;
}

}  // namespace

std::vector<SceneValue> stand_in_camera_values(const Node& root, const Scene& scene) {
  if (!std::holds_alternative<MatrixCamera>(scene.camera)) return {};
  const Node* written = find_member(root, "camera");
  if (find_member(*written, "view") == nullptr && find_member(*written, "fx") == nullptr) return {};
  LookAtCamera camera = stand_in_camera(scene);
  std::vector<SceneValue> values;
  for (Key key : parameters_of(camera)) {
    if (key.name == "near" || key.name == "far") continue;
    const Json value = json_of(key);
    key.field = {};
    values.push_back(
        {Owner::camera, 0, "", "camera." + std::string{key.name}, std::string{key.name}, value, key, true});
  }
  return values;
}

Changes with_camera_matrices(const Node& root, const Scene& start, Changes changes) {
  const auto* matrices = std::get_if<MatrixCamera>(&start.camera);
  if (matrices == nullptr) return changes;
  const LookAtCamera before = stand_in_camera(start);
  LookAtCamera after = before;
  for (const Key& key : parameters_of(after)) {
    if (const auto change = changes.extract("camera." + std::string{key.name}))
      key.field.set(numbers_of(change.mapped()));
  }
  const Node& written = *find_member(root, "camera");
  const bool is_opencv = find_member(written, "view") == nullptr;
  const auto put = [&](const std::string& key, const Mat4& matrix) {
    changes["camera." + key] = matrix_like(find_member(written, key), matrix);
  };
  if (camera_to_world(after) != camera_to_world(before)) {
    const Mat4 view = matrices->view * camera_to_world(before) * glm::inverse(camera_to_world(after));
    put(is_opencv ? "world_to_camera" : "view", is_opencv ? flip_y_and_z * view : view);
  }
  const double zoom = half_extent(before, 1).y / half_extent(after, 1).y;
  if (zoom == 1) return changes;
  if (!is_opencv) put("projection", matrices->projection * scaling({zoom, zoom, 1}));
  for (const std::string key : {"fx", "fy"}) {
    if (const auto* focal = member_if<double>(written, key)) changes["camera." + key] = to_digits(*focal * zoom, 9);
  }
  return changes;
}

}  // namespace lambent
