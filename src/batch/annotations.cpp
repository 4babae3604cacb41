#include "batch/annotations.h"

#include "batch/rigid_body.h"

namespace lambent {
namespace {

std::span<const float> plane_of(const RenderedFrame& frame, const std::string& aov) {
  return std::ranges::find(frame.aovs, aov, &Aov::name)->planes[0].values;
}

/// The mask covers the region.
Extent extent_of(std::span<const float> mask, const Region& region) {
  std::size_t count = 0;
  Pixel low{INT_MAX};
  Pixel high{INT_MIN};
  for (int y = 0; y < region.size.y; ++y) {
    for (int x = 0; x < region.size.x; ++x) {
      if (mask[pixel_index(region.size.x, {x, y})] == 0) continue;
      ++count;
      low = glm::min(low, region.corner + Pixel{x, y});
      high = glm::max(high, region.corner + Pixel{x, y});
    }
  }
  return count == 0 ? Extent{} : Extent{count, {low.x, low.y}, {high.x, high.y}};
}

std::vector<std::uint32_t> run_lengths_of(std::span<const float> mask, const Pixel& size) {
  std::vector<std::uint32_t> runs{0};
  for (int x = 0; x < size.x; ++x) {
    for (int y = 0; y < size.y; ++y) {
      if ((mask[pixel_index(size.x, {x, y})] != 0) == (runs.size() % 2 == 1)) runs.push_back(0);
      ++runs.back();
    }
  }
  return runs;
}

/// Fills in what a sighting says of the label alone, and returns the PNG of its silhouette.
std::string measure_alone(Scene scene, const std::string& label, Calibration camera, std::span<const float> visible,
                          const std::function<Stage(const Scene&)>& build, Sighting& sighting) {
  const Pixel size = camera.size;
  camera.size *= 3;
  camera.center += size;
  std::erase_if(scene.objects, [&](const Object& object) { return object.name != label; });
  scene.camera = calibrated_camera(camera, 0, infinity);
  scene.image = {.width = camera.size.x, .height = camera.size.y};
  scene.ground.reset();
  std::vector<float> mask =
      std::move(render_aovs(build(scene), Strings{"mask"}, whole_image(scene.image))[0].planes[0].values);
  std::vector<std::uint16_t> levels;
  for (int i = 0; i < size.x * size.y; ++i) {
    // On an edge, the two cameras may round differently.
    float& hit = mask[pixel_index(camera.size.x, size + Pixel{i % size.x, i / size.x})];
    hit = std::max(hit, visible[levels.size()]);
    levels.push_back(hit != 0 ? 255 : 0);
  }
  sighting.whole = extent_of(mask, {-size, camera.size});
  sighting.count_in_frame = static_cast<std::size_t>(std::ranges::count(levels, 255));
  return encode_grey_png(size, 8, levels);
}

std::vector<SeenPoint> points_in_sight(std::span<const Vec3> points, const RenderedFrame& frame,
                                       const Calibration& camera) {
  constexpr double slack = 1.5;  // in widths of a pixel, since the depth is that of its centre
  const std::span<const float> depths = plane_of(frame, "depth");
  std::vector<SeenPoint> seen;
  for (std::size_t id = 0; id < points.size(); ++id) {
    const Vec3 ahead = transform_point(camera.world_to_camera, points[id]);
    const Vec2f place{Vec2{ahead} / ahead.z * camera.focal + camera.center};
    const Pixel pixel{glm::round(glm::clamp(place, -1.0F, 1e6F))};
    if (!(ahead.z > 0) || !contains(Region{.size = camera.size}, pixel) ||
        std::abs(depths[pixel_index(camera.size.x, pixel)] - ahead.z) > slack * ahead.z / camera.focal.x)
      continue;
    const Vec3f at{points[id]};
    const glm::ivec3 color{glm::round(stored_values(frame.frames.images[0], pixel) * 255.0)};
    seen.push_back({id, {at.x, at.y, at.z}, {place.x, place.y}, {color.r, color.g, color.b}});
  }
  return seen;
}

}  // namespace

std::vector<Path> files_of(const AnnotationRequest& request) {
  std::vector<Path> files = request.silhouettes;
  if (request.mesh) files.push_back(*request.mesh);
  return files;
}

std::pair<Annotations, Strings> annotate(const AnnotationRequest& request, const LoadedScene& loaded,
                                         const Calibration& camera, const RenderedFrame& frame,
                                         const std::function<Stage(const Scene&)>& build) {
  Annotations annotations;
  Strings files;
  for (const std::string& label : request.labels) {
    const std::span<const float> mask = plane_of(frame, "mask." + label);
    Sighting& sighting = annotations.sightings.emplace_back(Sighting{extent_of(mask, {.size = camera.size})});
    if (request.run_lengths) sighting.run_lengths = run_lengths_of(mask, camera.size);
    if (request.silhouettes.empty()) continue;
    files.push_back(measure_alone(loaded.scene, label, camera, mask, build, sighting));
    const RigidBody body = rigid_body(loaded, label);
    const Mat4 pose = camera.world_to_camera * body.to_world;
    for (int i = 0; i < 12; ++i) sighting.to_camera.at(static_cast<std::size_t>(i)) = pose[i % 4][i / 4] + 0.0;
    sighting.size = {body.size.x, body.size.y, body.size.z};
  }
  if (request.mesh) {
    BodyMesh mesh = body_mesh(loaded, request.labels.at(0));
    annotations.sightings[0].diameter = mesh.diameter;
    files.push_back(std::move(mesh.ply));
  }
  if (request.points > 0)
    annotations.points = points_in_sight(scatter_points(loaded.scene, request.points), frame, camera);
  return {std::move(annotations), std::move(files)};
}

}  // namespace lambent
