#include "render/bounces.h"

#include "render/contacts.h"
#include "render/maps.h"
#include "render/planes.h"

namespace lambent {
namespace {

/// A surface as a ray finds it. Its normals are unit length, and point to the side that the ray came from.
struct Meeting {
  Vec3 direction;  ///< unit length
  Vec3 geometric;
  Vec3 normal;
  bool entering;
};

Meeting meeting_at(const Stage& stage, const TracedRays& traced, const SurfacePoints& contacts, std::size_t i) {
  const Vec3 direction = unit_or_zero(get(traced.rays.direction, i));
  const Vec3 outward = get(contacts.outward, i);
  const bool entering = glm::dot(outward, direction) <= 0;
  const Vec3 geometric = entering ? outward : -outward;
  Vec3 normal = unit_or_zero(mapped_normal(stage, traced, contacts, i));
  if (glm::dot(normal, geometric) < 0) normal = -normal;
  return {direction, geometric, glm::dot(normal, direction) < 0 ? normal : geometric, entering};
}

/// A smooth normal can send a ray to the wrong side of its triangle; it is folded back.
Vec3 kept_to(const Vec3& side, const Vec3& direction) {
  return glm::dot(side, direction) < 0 ? glm::reflect(direction, side) : direction;
}

/// The differential of the ray that `bend(direction, normal)` makes of ray `i`. The surface's curvature spreads it.
template <typename Bend>
RayDifferential bent_differential(const Stage& stage, const TracedRays& traced, std::size_t i, const Meeting& at,
                                  const Bend& bend) {
  RayDifferential differential = differential_of(stage, traced, i);
  for (RayStep& step : differential) {
    const Neighbour before = neighbour_of(stage, traced, i, step, -1);
    const Neighbour after = neighbour_of(stage, traced, i, step, 1);
    const Vec3 turn = (smooth_normal(stage, traced.hits, i, after) - smooth_normal(stage, traced.hits, i, before)) *
                      (at.entering ? 0.5 : -0.5);
    const Vec3 spread = bend(unit_or_zero(after.direction), unit_or_zero(at.normal + turn)) -
                        bend(unit_or_zero(before.direction), unit_or_zero(at.normal - turn));
    // A neighbour that is past the critical angle has no direction, and the footprint is then as wide as can be.
    step = {(after.position - before.position) / 2.0, std::isfinite(glm::length(spread)) ? spread / 2.0 : at.normal};
  }
  return differential;
}

void set_ray(Branch& branch, std::size_t i, const Vec3f& origin, const Vec3& direction) {
  put(branch.rays.origin, i, origin);
  put(branch.rays.direction, i, direction);
  branch.rays.near[i] = 0;
  branch.rays.far[i] = std::numeric_limits<float>::infinity();
  branch.bent[i] = true;
}

/// Drops the rays that weigh too little to show in a float, and the branch if none is left.
void add_branch(Branch& branch, std::vector<Branch>& branches) {
  bool any = false;
  for (std::size_t i = 0; i < block_size; ++i) {
    const bool counts = max_component(get(branch.weight, i)) > 0x1p-24 && branch.rays.near[i] < branch.rays.far[i];
    if (!counts) branch.rays.far[i] = -1;
    any = any || counts;
  }
  if (any) branches.push_back(branch);
}

}  // namespace

Branch camera_branch(const Rays& rays) {
  Branch branch{rays};
  for (std::size_t i = 0; i < block_size; ++i) put(branch.weight, i, Vec3f{1});
  return branch;
}

void branch_out(const Stage& stage, const TracedRays& traced, Branch& branch, std::vector<Branch>& branches) {
  SurfacePoints contacts{};
  make_contacts(stage, traced, contacts);
  Branch reflected{branch.rays, {}, branch.bent, branch.depth + 1, true};
  Branch through{branch.rays, {}, branch.bent, branch.depth + 1, branch.in_mirror};
  for (std::size_t i = 0; i < block_size && stage.has_mipmaps; ++i)
    through.differentials.push_back(differential_of(stage, traced, i));
  reflected.differentials = through.differentials;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (traced.hits.shape[i] == no_shape) continue;
    const Material& material = stage.scene->materials[static_cast<std::size_t>(contacts.shading.material[i])];
    const Vec3f weight = glm::min(get(branch.weight, i), 1e18F);
    const float opacity = opacity_at(stage, traced.hits, contacts, i);
    put(branch.weight, i, weight * opacity);
    if (opacity == 1 && material.mirror == Color{0}) continue;

    const Meeting at = meeting_at(stage, traced, contacts, i);
    const auto reflect = [](const Vec3& direction, const Vec3& normal) { return glm::reflect(direction, normal); };
    const auto refract = [&](const Vec3& direction, const Vec3& normal) {
      return glm::refract(direction, normal, at.entering ? 1 / material.ior : material.ior);
    };
    const Vec3 refracted = refract(at.direction, at.normal);
    const bool is_total = material.ior != 1 && !(glm::length(refracted) > 0);
    put(reflected.weight, i, weight * (Vec3f{glm::min(material.mirror, 1e18)} + (is_total ? 1 - opacity : 0)));
    put(through.weight, i, weight * (is_total ? 0 : 1 - opacity));
    set_ray(reflected, i, get(contacts.return_origin, i), kept_to(at.geometric, reflect(at.direction, at.normal)));
    if (stage.has_mipmaps) reflected.differentials[i] = bent_differential(stage, traced, i, at, reflect);
    if (material.ior == 1) {
      through.rays.near[i] = past_the_hit(traced, contacts, i);
    } else if (!is_total) {
      set_ray(through, i, get(contacts.shading.position, i) - Vec3f{at.geometric} * contacts.clearance[i],
              kept_to(-at.geometric, refracted));
      if (stage.has_mipmaps) through.differentials[i] = bent_differential(stage, traced, i, at, refract);
    }
  }
  if (branch.depth == stage.scene->shading.max_depth) return;
  add_branch(reflected, branches);
  add_branch(through, branches);
}

void weigh_points(const Branch& branch, ShadingPoints& points) {
  points.in_mirror = branch.in_mirror;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (points.material[i] == no_material) continue;
    put(points.weight, i, get(points.weight, i) * get(branch.weight, i));
    if (branch.bent[i]) put(points.to_eye, i, -get(branch.rays.direction, i));
  }
}

bool take_misses(const Branch& branch, const Hits& hits, ShadingPoints& points, Floats& coverage) {
  bool any = false;
  points.is_background = true;
  points.in_mirror = branch.in_mirror;
  for (std::size_t i = 0; i < block_size; ++i) {
    points.material[i] = no_material;
    if (branch.rays.far[i] < 0 || hits.shape[i] != no_shape) continue;
    if (!branch.in_mirror) {
      coverage[i] -= branch.weight.x[i];
      continue;
    }
    points.material[i] = 0;
    put(points.weight, i, get(branch.weight, i));
    any = true;
  }
  return any;
}

}  // namespace lambent
