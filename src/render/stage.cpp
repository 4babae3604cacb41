#include "render/stage.h"

#include <algorithm>

#include "core/transform.h"
#include "render/ground.h"

namespace lambent {
namespace {

/// The depth at which camera rays begin. It is the eye's, 0, unless the scene lies far ahead, as through a long lens:
/// rays that begin near the scene spend their precision on it.
double starting_depth(const View& view, const Bounds& bounds) {
  constexpr double far_in_sizes = 16;
  const double before_eye = std::min(view.near, 0.0);  // only a parallel view sees behind its eye
  if (is_empty(bounds)) return before_eye;
  const double middle = glm::dot(center(bounds) - view.origin.middle, view.forward);
  const double radius = glm::length(half_size(bounds));
  const double before_scene = middle - 2 * radius;
  return middle > far_in_sizes * radius ? before_scene : std::max(before_eye, std::min(before_scene, 0.0));
}

/// The origin is where the rays begin. The scale makes the scene some 2^20 across, which leaves room in a float for
/// the fourth power of its largest length and of its smallest.
RenderSpace choose_space(const View& view, const Bounds& bounds, double start) {
  const Vec3 origin = view.origin.middle + view.direction.middle * start;
  const double reach = is_empty(bounds) ? 0 : max_component(glm::abs(center(bounds) - origin) + half_size(bounds));
  return {origin, 0x1p20 * normalizing_scale(reach)};
}

View in_render_space(View view, const RenderSpace& space, double start) {
  view.origin = {.per_x = (view.origin.per_x + view.direction.per_x * start) * space.scale,
                 .per_y = (view.origin.per_y + view.direction.per_y * start) * space.scale};
  view.near = std::max(view.near - start, 0.0) * space.scale;
  view.far = (view.far - start) * space.scale;
  return view;
}

bool has_mipmaps(const Material& material) {
  return std::ranges::any_of(material.maps, [](const Texture& map) { return needs_slopes(map.sampler); });
}

/// Sets what the stage knows of its scene's materials.
void survey_materials(Stage& stage) {
  const Scene& scene = *stage.scene;
  const auto any = [&](const auto& holds) { return std::ranges::any_of(scene.materials, holds); };
  stage.has_glass = any(is_glass);
  stage.has_bounces = has_bounces(scene);
  stage.has_holes = any(may_have_holes);
  stage.has_spheres_with_holes = std::ranges::any_of(scene.objects, [&](const Object& object) {
    return !object.mesh && may_have_holes(material_of(stage, object, 0));
  });
  stage.has_layers = any(is_translucent) || stage.has_spheres_with_holes;
  stage.has_mipmaps = any(has_mipmaps);
  stage.culls = any([&](const Material& material) { return back_faces_of(scene, material) == BackFaces::cull; });
}

}  // namespace

Stage build_stage(const Scene& scene, BvhCache& cache, std::stop_token stop) {
  const View view = view_of(scene.camera, aspect_of(scene.image));
  Bounds bounds;
  for (const Object& object : scene.objects) extend(bounds, loose_bounds(object));
  const double start = starting_depth(view, bounds);
  const RenderSpace space = choose_space(view, bounds, start);
  const Mat4 to_render = scaling(Vec3{space.scale}) * translation(-space.origin);
  Stage stage{.scene = &scene,
              .space = space,
              .view = in_render_space(view, space, start),
              .eye = transform_point(to_render, view.origin.middle),
              .start = start,
              .has_spheres = std::ranges::any_of(scene.objects, [](const Object& object) { return !object.mesh; }),
              .may_have_doubled_faces = std::ranges::any_of(scene.objects, &Object::may_have_doubled_faces),
              .stop = std::move(stop)};

  survey_materials(stage);
  std::vector<Shape> shapes;
  std::vector<Surface> surfaces;
  for (std::size_t i = 0; i < scene.objects.size(); ++i) {
    const Object& object = scene.objects[i];
    for (const Mat4& placement : object.placements) {
      const Mat4 transform = to_render * placement;
      shapes.push_back({object.mesh, glm::dmat4x3{transform}, object.visible, object.casts_shadows,
                        object.visible || stage.has_bounces});
      surfaces.push_back({i, glm::mat3{transform}, Vec3f{transform[3]}, normal_matrix(transform)});
    }
  }
  stage.surfaces = std::make_shared<const std::vector<Surface>>(std::move(surfaces));
  stage.bvh = cache.build(std::move(shapes));
  if (scene.ground) stage.ground = cast_ground_shadow(stage);
  return stage;
}

bool may_have_holes(const Material& material) {
  return material.maps[of_opacity].image || material.vertex_alpha || material.opacity == 0 ||
         material.opacity < material.alpha_cutoff;
}

Stage restage(Stage stage, const Scene& scene) {
  stage.scene = &scene;
  survey_materials(stage);
  stage.view = in_render_space(view_of(scene.camera, aspect_of(scene.image)), stage.space, stage.start);
  return stage;
}

}  // namespace lambent
