#include "render/maps.h"

#include <algorithm>

#include "render/planes.h"

namespace lambent {
namespace {

/// Point `i` of a block, with all that a lookup in its maps reads.
struct MappedPoint {
  const Stage& stage;
  const TracedRays& traced;
  const SurfacePoints& points;
  std::size_t i;
  const Material& material;
  bool has_footprint = true;                         ///< else its maps are read without mipmaps
  mutable std::optional<std::size_t> set_of_slopes;  ///< maps that read one set of uvs share them
  mutable UvSlopes slopes;
};

MappedPoint mapped_point(const Stage& stage, const TracedRays& traced, const SurfacePoints& points, std::size_t i) {
  return {stage, traced, points, i, stage.scene->materials[static_cast<std::size_t>(points.shading.material[i])]};
}

bool has_map(const MappedPoint& at, Coefficient kind) { return at.material.maps[kind].image != nullptr; }

/// White if there is no such map.
Vec3f texel_of(const MappedPoint& at, Coefficient kind) {
  const Texture& map = at.material.maps[kind];
  if (!map.image) return Vec3f{1};
  const std::size_t set = map.sampler.uv_set;
  const bool has_slopes = at.has_footprint && needs_slopes(map.sampler);
  if (has_slopes && at.set_of_slopes != set) {
    at.set_of_slopes = set;
    at.slopes = uv_slopes(at.stage, at.traced, at.i, set);
  }
  return look_up(map, uv_for(map, at.stage, at.traced.hits, at.points, at.i),
                 map_encoding(map.sampler, kind, at.stage.scene->image.texture_encoding),
                 has_slopes ? at.slopes : UvSlopes{});
}

/// The directions on the surface in which a map's image runs to its right and to its top.
Tangents image_axes(const MappedPoint& at, const Sampler& sampler) {
  const Tangents along = tangents_at(at.stage, at.traced.hits, at.i, sampler.uv_set);
  const glm::dmat2 m = uv_matrix(sampler);
  const double sign = glm::sign(glm::determinant(m));  // with it, the adjugate below is the inverse up to its size
  return {(along.u * m[1].y - along.v * m[0].y) * sign, (along.v * m[0].x - along.u * m[1].x) * sign};
}

/// The same from the mesh's own tangents, where it has some.
std::optional<Tangents> vertex_axes(const MappedPoint& at, const Vec3& normal) {
  const Mesh* mesh = object_of(at.stage, surface_at(at.stage, at.traced.hits.shape[at.i])).mesh.get();
  const bool has_tangents = mesh != nullptr && !mesh->tangents.values.empty();
  const std::optional<TriangleHit> hit = has_tangents ? triangle_hit(at.stage, at.traced.hits, at.i) : std::nullopt;
  if (!hit) return std::nullopt;
  const Vec4 tangent = corner_values(*hit, mesh->tangents) * hit->weights;
  const Mat3 linear{hit->surface.linear};
  const Vec3 right = linear * Vec3{tangent};
  const Vec3 top = glm::cross(normal, right) * (tangent.w * glm::sign(glm::determinant(linear)));
  return top == Vec3{0} ? std::nullopt : std::optional{Tangents{right, top}};
}

/// The axes at unit length and at right angles to each other and to the normal, which is the third column.
Mat3 tangent_frame(const Tangents& axes, const Vec3& normal) {
  const Vec3 tangent = unit_or_zero(axes.u - normal * glm::dot(normal, axes.u));
  const Vec3 across = glm::cross(normal, tangent);
  return {tangent, glm::dot(across, axes.v) < 0 ? -across : across, normal};
}

/// The gradients of the image's coordinates, the longer at unit length, and the normal: Schueler, "Followup: Normal
/// Mapping Without Precomputed Tangents", 2013.
Mat3 cotangent_frame(const Tangents& axes, const Vec3& normal) {
  const Vec3 right = glm::cross(axes.v, normal);
  const Vec3 top = glm::cross(normal, axes.u);
  const double longer = std::copysign(std::max(glm::length(right), glm::length(top)), glm::dot(right, axes.u));
  return longer == 0 ? tangent_frame(axes, normal) : Mat3{right / longer, top / longer, normal};
}

/// Red leans towards the right of the image and green towards its top.
Vec3 with_normal_map(const MappedPoint& at, Coefficient kind, const Vec3& normal) {
  const Sampler& sampler = at.material.maps[kind].sampler;
  const Vec3 factors{sampler.strength, sampler.flip_green ? -sampler.strength : sampler.strength, 1};
  const std::optional<Tangents> own = vertex_axes(at, normal);
  const auto frame = !own && at.stage.scene->shading.three_js_ggx ? cotangent_frame : tangent_frame;
  return unit_or_zero(frame(own ? *own : image_axes(at, sampler), normal) *
                      ((Vec3{texel_of(at, kind)} * 2.0 - 1.0) * factors));
}

Vec3 with_bump_map(const MappedPoint& at, const Vec3& normal) {
  constexpr double white_height = 0.01;  // as a share of the image's width on the surface
  const Texture& map = at.material.maps[of_bump];
  const Tangents axes = image_axes(at, map.sampler);
  if (axes.v == Vec3{0}) return normal;
  const Vec2 slope = gradient_at(map, uv_for(map, at.stage, at.traced.hits, at.points, at.i)) *
                     Vec2{1, glm::length(axes.u) / glm::length(axes.v)} * (white_height * map.sampler.strength);
  return unit_or_zero(tangent_frame(axes, normal) * Vec3{-slope, 1});
}

/// The normal under a normal map of that kind. The surface's own goes with its bump map.
Vec3f bent_normal(const MappedPoint& at, Coefficient kind) {
  const Vec3f plain = get(at.points.shading.normal, at.i);
  const bool has_bumps = kind == of_normal && has_map(at, of_bump);
  if (!has_map(at, kind) && !has_bumps) return plain;
  const double side = glm::dot(plain, get(at.points.outward, at.i)) < 0 ? -1 : 1;  // maps describe the front
  Vec3 normal = Vec3{plain} * side;
  if (has_map(at, kind)) normal = with_normal_map(at, kind, normal);
  if (has_bumps) normal = with_bump_map(at, normal);
  return normal == Vec3{0} ? plain : Vec3f{normal * side};
}

/// Each number is in the channel that glTF has it in, which a grey image has too.
void put_pbr_tints(const MappedPoint& at, const Vec3f& plain_normal, PbrTints& tints) {
  const auto texel = [&](Coefficient kind) { return glm::max(texel_of(at, kind), 0.0F); };
  const auto share = [&](Coefficient kind) { return glm::min(texel(kind), 1.0F); };
  const Vec3f both = share(of_metallic_roughness);
  const std::size_t i = at.i;
  tints.metallic[i] = both.z * share(of_metallic).z;
  tints.roughness[i] = both.y * share(of_roughness).y;
  tints.specular_strength[i] = share(of_specular_strength).x;
  tints.transmission[i] = share(of_transmission).x;
  tints.clearcoat[i] = share(of_clearcoat).x;
  tints.clearcoat_roughness[i] = share(of_clearcoat_roughness).y;
  tints.sheen_roughness[i] = share(of_sheen_roughness).x;
  put(tints.specular_color, i, texel(of_specular_color));
  put(tints.sheen, i, texel(of_sheen));
  put(tints.clearcoat_normal, i,
      has_map(at, of_clearcoat_normal) ? bent_normal(at, of_clearcoat_normal) : plain_normal);
}

/// The factors on the material's coefficients.
void put_tints(const MappedPoint& at, SurfacePoints& points) {
  const ShadingSettings& settings = at.stage.scene->shading;
  ShadingPoints& shading = points.shading;
  const Vec3f diffuse = texel_of(at, kd);
  const Vec3f modulation = settings.modulate ? diffuse : Vec3f{1};  // min(lit, 1) texel is min(lit texel, texel)
  const auto vertex_color = [&](VertexColors use) {
    return at.material.vertex_colors == use ? get(shading.diffuse_tint, at.i) : Vec3f{1};
  };
  const Vec3f on_diffuse = vertex_color(VertexColors::diffuse);
  const double strength = at.material.maps[of_occlusion].sampler.strength;
  const auto openness = static_cast<float>(std::max(1 + strength * (texel_of(at, of_occlusion).x - 1), 0.0));
  const Vec3f ambient = has_map(at, ka) ? texel_of(at, ka) * on_diffuse * modulation : diffuse * on_diffuse;
  points.mapped_openness[at.i] = openness;
  put(shading.emissive_tint, at.i, texel_of(at, ke) * vertex_color(VertexColors::emissive) * modulation);
  put(shading.ambient_tint, at.i, ambient * openness);
  put(shading.diffuse_tint, at.i, diffuse * on_diffuse);
  put(shading.specular_tint, at.i, texel_of(at, ks) * (settings.separate_specular ? Vec3f{1} : modulation));
  shading.shininess_tint[at.i] = std::max(texel_of(at, ns).x, 0.0F);

  // Where several surfaces add up to a sample, clamping waits for their sum. A corner is always clamped,
  // and so is a colour that a map modulates.
  const Object& object = object_of(at.stage, surface_at(at.stage, at.traced.hits.shape[at.i]));
  const bool is_part = at.stage.has_bounces && !is_shaded_at_corners(object) && !settings.modulate;
  put(shading.ceiling, at.i, is_part ? Vec3f{std::numeric_limits<float>::infinity()} : modulation);
}

}  // namespace

bool has_tints(const Scene& scene) {
  const auto has_colors = [](const Object& object) { return object.mesh && !object.mesh->colors.values.empty(); };
  return has_bounces(scene) || (scene.shading.three_js_ggx && has_ggx(scene)) || scene.shading.ambient_occlusion ||
         std::ranges::any_of(scene.materials, has_maps) || std::ranges::any_of(scene.objects, has_colors);
}

Vec2f uv_for(const Texture& map, const Stage& stage, const Hits& hits, const SurfacePoints& points, std::size_t i) {
  const std::optional<TriangleHit> hit = map.sampler.uv_set == 0 ? std::nullopt : triangle_hit(stage, hits, i);
  if (!hit) return {points.u[i], points.v[i]};
  const Attribute<Vec2f>* uvs = find_uvs(hit->mesh, map.sampler.uv_set);
  return uvs != nullptr ? Vec2f{corner_values(*hit, *uvs) * hit->weights} : Vec2f{0};
}

Vec3f mapped_normal(const Stage& stage, const TracedRays& traced, const SurfacePoints& points, std::size_t i) {
  return bent_normal(mapped_point(stage, traced, points, i), of_normal);
}

Glass glass_at(const Stage& stage, const TracedRays& traced, const SurfacePoints& points, std::size_t i) {
  MappedPoint at = mapped_point(stage, traced, points, i);
  at.has_footprint = false;  // shadow rays ask too
  const Pbr& pbr = at.material.pbr;
  const Vec3f both = texel_of(at, of_metallic_roughness);
  const double metallic = std::min(pbr.metallic * both.z * texel_of(at, of_metallic).z, 1.0);
  return {std::clamp(pbr.transmission * texel_of(at, of_transmission).x, 0.0, 1.0) * (1 - metallic),
          at.material.colors[kd] * Color{texel_of(at, kd) * get(points.shading.diffuse_tint, i)},
          std::min(pbr.roughness * both.y * texel_of(at, of_roughness).y, 1.0)};
}

void roughen_by_curvature(const Stage& stage, const TracedRays& traced, const Pixel& corner, const SampleBlock& samples,
                          SurfacePoints& points) {
  if (points.shading.pbr_tints.empty()) return;
  const Mat3 to_view = glm::transpose(Mat3{camera_to_world(stage.scene->camera)});
  for (std::size_t i = 0; i < block_size; ++i) {
    if (points.shading.material[i] == no_material) continue;
    const RayDifferential differential = differential_of(stage, traced, i);
    const auto normal = [&](std::size_t axis, double half_pixels) {
      return to_view *
             smooth_normal(stage, traced.hits, i, neighbour_of(stage, traced, i, differential[axis], half_pixels));
    };
    // Quads start at the bottom left corner, as OpenGL's window does.
    const Pixel pixel = corner + Pixel{samples.x[i], samples.y[i]};
    const Pixel step = 2 - 4 * (Pixel{pixel.x, stage.scene->image.height - 1 - pixel.y} & 1);
    const Vec3 own = normal(0, 0);
    const bool is_three_js = mapped_point(stage, traced, points, i).material.specular_model == SpecularModel::ggx;
    points.shading.pbr_tints[0].added_roughness[i] =
        is_three_js ? static_cast<float>(
                          max_component(glm::max(glm::abs(normal(0, step.x) - own), glm::abs(normal(1, step.y) - own))))
                    : 0;
  }
}

void apply_maps(const Stage& stage, const TracedRays& traced, SurfacePoints& points) {
  ShadingPoints& shading = points.shading;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (shading.material[i] == no_material) continue;
    const MappedPoint at = mapped_point(stage, traced, points, i);
    put_tints(at, points);
    if (!shading.pbr_tints.empty() && is_ggx(at.material))
      put_pbr_tints(at, get(shading.normal, i), shading.pbr_tints[0]);
    put(shading.normal, i, bent_normal(at, of_normal));
  }
}

}  // namespace lambent
