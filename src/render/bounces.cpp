#include "render/bounces.h"

#include "render/contacts.h"
#include "render/fans.h"
#include "render/glass.h"
#include "render/ground.h"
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

Meeting meeting_at(const TracedRays& traced, const SurfacePoints& contacts, std::size_t i) {
  const Vec3 direction = unit_or_zero(get(traced.rays.direction, i));
  const Vec3 outward = get(contacts.outward, i);
  const bool entering = glm::dot(outward, direction) <= 0;
  const Vec3 geometric = entering ? outward : -outward;
  Vec3 normal = unit_or_zero(get(contacts.shading.normal, i));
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

/// The branches that the hits of one branch send on.
struct Onward {
  Branch reflected;
  Branch through;
  Branch blended;  ///< through surfaces that send on no other ray
  std::optional<Branch> off_glass;
  std::optional<Branch> through_glass;
};

/// One ray at its hit.
struct Bounce {
  const Stage& stage;
  const TracedRays& traced;
  const SurfacePoints& contacts;
  std::size_t i;
  Meeting at;
};

void reflect_into(Branch& branch, const Bounce& bounce, const Vec3f& weight) {
  const auto& [stage, traced, contacts, i, at] = bounce;
  const auto reflect = [](const Vec3& direction, const Vec3& normal) { return glm::reflect(direction, normal); };
  put(branch.weight, i, weight);
  set_ray(branch, i, get(contacts.return_origin, i), kept_to(at.geometric, reflect(at.direction, at.normal)));
  if (stage.has_mipmaps) branch.differentials[i] = bent_differential(stage, traced, i, at, reflect);
}

/// Sends the ray on with the direction that `bend(direction, normal)` gives, or straight on if there is no `bend`.
void pass_into(Branch& branch, const Bounce& bounce, const Vec3f& weight,
               const std::function<Vec3(const Vec3&, const Vec3&)>& bend) {
  const auto& [stage, traced, contacts, i, at] = bounce;
  put(branch.weight, i, weight);
  if (!bend) {
    branch.rays.near[i] = past_the_hit(traced, contacts, i);
    return;
  }
  set_ray(branch, i, get(contacts.shading.position, i) - Vec3f{at.geometric} * contacts.clearance[i],
          kept_to(-at.geometric, bend(at.direction, at.normal)));
  if (stage.has_mipmaps) branch.differentials[i] = bent_differential(stage, traced, i, at, bend);
}

auto refraction(const Meeting& at, double ior) {
  return [ratio = at.entering ? 1 / ior : ior](const Vec3& direction, const Vec3& normal) {
    return glm::refract(direction, normal, ratio);
  };
}

bool is_total_reflection(const Meeting& at, double ior) {
  return !(glm::length(refraction(at, ior)(at.direction, at.normal)) > 0);
}

/// Shares a ray between what GGX glass reflects and what it lets through. Only a ray that has not been reflected yet is
/// reflected off the outside, and inside only past the critical angle; else the rays would double at each surface.
void split_at_glass(Bounce bounce, const Material& material, const Vec3f& weight, Onward& onward) {
  const std::size_t i = bounce.i;
  const Glass glass = glass_at(bounce.stage, bounce.traced, bounce.contacts, i);
  const bool is_rough = glass.roughness > least_roughness;
  const bool is_solid = material.pbr.thickness > 0;
  Meeting& at = bounce.at;
  const Vec3 plane = at.normal;
  if (is_rough)
    at.normal =
        microfacet_normal(plane, at.direction, glass.roughness, hash_of(get(bounce.contacts.shading.position, i)));
  const Vec3f share = weight * static_cast<float>(glass.share);
  if (is_solid && is_total_reflection(at, material.ior))
    return reflect_into(onward.reflected, bounce, get(onward.reflected.weight, i) + share);
  Branch& through = *onward.through_glass;
  if (is_solid) through.volumes[i] = at.entering ? &material.pbr : nullptr;
  if (is_solid && !at.entering) return pass_into(through, bounce, share, refraction(at, material.ior));
  const Color fresnel = glass_fresnel(material, -glm::dot(at.direction, at.normal));
  if (!through.in_mirror) reflect_into(*onward.off_glass, bounce, share * Vec3f{fresnel});
  const Vec3f passed = share * Vec3f{glass.color * (1 - max_component(fresnel))};
  if (is_solid) return pass_into(through, bounce, passed, refraction(at, material.ior));
  if (!is_rough) return pass_into(through, bounce, passed, nullptr);
  // A thin wall scatters as its reflection does, mirrored to the other side.
  pass_into(through, bounce, passed, [&](const Vec3& direction, const Vec3& normal) {
    return glm::reflect(glm::reflect(direction, normal), plane);
  });
}

/// They have no rays that weigh anything yet.
Onward onward_from(const Stage& stage, const TracedRays& traced, const Branch& branch) {
  Onward onward{.through = branch};
  Branch& through = onward.through;
  through.weight = {};
  ++through.depth;
  through.differentials.clear();
  for (std::size_t i = 0; i < block_size && stage.has_mipmaps; ++i)
    through.differentials.push_back(differential_of(stage, traced, i));
  onward.reflected = onward.blended = through;
  ++onward.blended.blended_hits;
  onward.reflected.in_mirror = onward.reflected.sees_background = true;
  if (!stage.has_glass) return onward;
  onward.off_glass = onward.reflected;
  onward.off_glass->sees_background = !has_environment(*stage.scene);
  onward.through_glass = through;
  onward.through_glass->behind_glass = true;
  onward.through_glass->volumes.resize(block_size);
  return onward;
}

/// Adds those of the onward branches that the limits on depth allow.
void send_on(const Stage& stage, const Branch& branch, Onward& onward, std::vector<Branch>& branches) {
  if (branch.blended_hits < limits::layers) add_branch(onward.blended, branches);
  if (branch.depth - branch.blended_hits == stage.scene->shading.max_depth) {
    // Rays that solid glass has trapped would come out in the end, so the background is nearer the truth than black.
    if (branch.volumes.empty() || !onward.through_glass) return;
    onward.reflected.is_past_max_depth = onward.through_glass->is_past_max_depth = true;
    add_branch(onward.reflected, branches);
    return add_branch(*onward.through_glass, branches);
  }
  add_branch(onward.reflected, branches);
  add_branch(onward.through, branches);
  if (onward.off_glass) add_branch(*onward.off_glass, branches);
  if (onward.through_glass) add_branch(*onward.through_glass, branches);
}

/// What is left of the weight of ray `i` where it arrives.
Vec3f arriving_weight(const Stage& stage, const TracedRays& traced, const Branch& branch, std::size_t i) {
  const Vec3f weight = glm::min(get(branch.weight, i), 1e18F);
  if (branch.volumes.empty() || branch.volumes[i] == nullptr) return weight;
  return weight * left_after_volume(stage, traced, i, *branch.volumes[i]);
}

/// The backdrop is scaled until it covers the frame, and centred.
Vec3f backdrop_at(const ImageSettings& image, const Vec2& pixel) {
  const Texture& map = image.backdrop.map;
  const Vec2 frame{image.width, image.height};
  const Vec2 own{map.image->width, map.image->height};
  const Vec2 step = Vec2{1, -1} / (own * std::max(frame.x / own.x, frame.y / own.y));
  return look_up(map, 0.5 + (pixel - frame / 2.0) * step, image.texture_encoding, {{step.x, 0}, {0, step.y}});
}

/// The factor on `Lighting::backgrounds` that ray `i` sees. `pixel` is the centre of its own.
Vec3f background_along(const Stage& stage, const Lighting& lighting, const Branch& branch, std::size_t i, Vec2 pixel) {
  const ImageSettings& image = stage.scene->image;
  const Vec3f direction = get(branch.rays.direction, i);
  if (image.skybox.map) return image.skybox.map->radiance(lighting.to_skybox * Vec3f{unit_or_zero(direction)});
  if (branch.in_mirror && lighting.mirrored_light) {
    const LightConstants& light = lighting.lights[*lighting.mirrored_light];
    return light.environment->radiance(light.to_map * direction);
  }
  if (!image.backdrop.map.image) return Vec3f{1};
  if (branch.in_mirror) return image.backdrop.around;
  if (branch.bent[i]) {  // the backdrop stands behind the glass by a third of the view's height
    const Vec3 origin = get(branch.rays.origin, i);
    const double depth = glm::dot(origin, stage.view.forward);
    const double behind = glm::length(stage.view.origin.per_y + stage.view.direction.per_y * depth) * 2 / 3;
    const Vec2 seen = pixel_of(screen_map(stage), origin + Vec3{direction} * behind);
    if (!std::isnan(seen.x)) pixel = seen;
  }
  return backdrop_at(image, pixel);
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
  bend_normals(stage, traced, contacts);
  Onward onward = onward_from(stage, traced, branch);
  for (std::size_t i = 0; i < block_size; ++i) {
    if (traced.hits.shape[i] == no_shape) continue;
    const Material& material = stage.scene->materials[static_cast<std::size_t>(contacts.shading.material[i])];
    const Vec3f weight = arriving_weight(stage, traced, branch, i);
    const float opacity = opacity_at(stage, traced.hits, contacts, i);
    put(branch.weight, i, weight * opacity);
    const bool only_lets_through = material.mirror == Color{0} && !is_glass(material);
    if (opacity == 1 && only_lets_through) continue;

    const Bounce bounce{stage, traced, contacts, i, meeting_at(traced, contacts, i)};
    if (is_glass(material) && material.pbr.thickness > 0 && !bounce.at.entering)
      put(branch.weight, i, Vec3f{0});  // its inner side is not lit
    const bool is_total = refracts(material) && is_total_reflection(bounce.at, material.ior);
    reflect_into(onward.reflected, bounce,
                 weight * (Vec3f{glm::min(material.mirror, 1e18)} + (is_total ? 1 - opacity : 0)));
    if (refracts(material) && !is_total)
      pass_into(onward.through, bounce, weight * (1 - opacity), refraction(bounce.at, material.ior));
    if (!refracts(material))
      pass_into(only_lets_through ? onward.blended : onward.through, bounce, weight * (1 - opacity), nullptr);
    if (is_glass(material)) split_at_glass(bounce, material, weight * opacity, onward);
  }
  send_on(stage, branch, onward, branches);
}

void weigh_points(const Branch& branch, ShadingPoints& points) {
  points.behind_glass = branch.behind_glass;
  points.in_mirror = branch.in_mirror;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (points.material[i] == no_material) continue;
    put(points.weight, i, get(points.weight, i) * get(branch.weight, i));
    if (branch.bent[i]) put(points.to_eye, i, -get(branch.rays.direction, i));
  }
}

bool take_misses(const Stage& stage, const Lighting& lighting, const Pixel& corner, const SampleBlock& samples,
                 const Branch& branch, const Hits& hits, ShadingPoints& points, Floats& coverage) {
  const ImageSettings& image = stage.scene->image;
  // A stage whose camera has been moved keeps the ground of the old one.
  const bool is_from_camera =
      stage.ground && branch.depth == 0 && stage.ground->screen.matrix == screen_map(stage).matrix;
  bool any = false;
  points.is_background = true;
  points.in_mirror = branch.in_mirror;
  for (std::size_t i = 0; i < block_size; ++i) {
    points.material[i] = no_material;
    if (branch.rays.far[i] < 0 || hits.shape[i] != no_shape || !branch.sees_background) continue;
    Vec3f weight = get(branch.weight, i);
    const Vec2 sample = Vec2{corner} + Vec2{samples.x[i], samples.y[i]};
    if (stage.ground)
      weight *= 1 - occlusion_along(stage, branch.rays, i, is_from_camera ? std::optional{sample} : std::nullopt);
    const float grey = branch.in_mirror ? 0 : std::min({weight.x, weight.y, weight.z});
    coverage[i] -= grey;
    if (!has_background_image(image) || image.transparent) weight -= grey;  // the film adds that
    if (weight == Vec3f{0}) continue;
    points.material[i] = 0;
    put(points.weight, i, weight);
    const Vec2 pixel = Vec2{corner + Pixel{samples.x[i], samples.y[i]}} + 0.5;
    put(points.emissive_tint, i, background_along(stage, lighting, branch, i, pixel));
    any = true;
  }
  return any;
}

}  // namespace lambent
