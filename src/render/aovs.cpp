#include "render/aovs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "render/maps.h"
#include "render/planes.h"
#include "scene/shapes.h"

namespace lambent {
namespace {

/// A block of camera rays with a point `at_the_hit` of each, and what else an AOV's value may depend on.
struct HitPoints {
  const Stage& stage;
  const TracedRays& traced;
  const SurfacePoints& points;
  Mat3 to_camera;
  std::string_view subject;  ///< the NAME of mask.NAME
};

/// A value of the hit through a pixel's centre, in the scene's own space and units.
struct HitAov {
  std::string_view name;
  std::string_view planes;
  bool exact;
  Vec3 (*value)(const HitPoints&, std::size_t i);
  double (*at_miss)(const Scene&) = [](const Scene&) { return 0.0; };
};

double infinitely_far(const Scene& /*scene*/) { return infinity; }
double no_id(const Scene& /*scene*/) { return -1; }

const Surface& surface_hit(const HitPoints& in, std::size_t i) { return surface_at(in.stage, in.traced.hits.shape[i]); }
Vec3 position_value(const HitPoints& in, std::size_t i) {
  return to_world(in.stage, get(in.points.shading.position, i));
}
Vec3 normal_value(const HitPoints& in, std::size_t i) { return get(in.points.shading.normal, i); }

Vec3 depth_value(const HitPoints& in, std::size_t i) {
  const Stage& stage = in.stage;
  return Vec3{glm::dot(Vec3{get(in.points.shading.position, i)} - stage.eye, stage.view.forward) / stage.space.scale};
}

Vec3 distance_value(const HitPoints& in, std::size_t i) {
  return depth_value(in, i) * glm::length(Vec3{get(in.traced.rays.direction, i)});
}

Vec3 window_depth_value(const HitPoints& in, std::size_t i) {
  return Vec3{window_depth(in.stage.scene->camera, position_value(in, i), depth_value(in, i).x)};
}

Vec3 geometric_normal_value(const HitPoints& in, std::size_t i) {
  Vec3 outward = get(in.traced.hits.on_sphere, i);
  if (const std::optional<TriangleHit> hit = triangle_hit(in.stage, in.traced.hits, i)) {
    const auto corner = [&](int k) { return Vec3{hit->mesh.positions[hit->mesh.triangles[hit->triangle][k]]}; };
    outward = glm::cross(corner(1) - corner(0), corner(2) - corner(0));
  }
  return unit_or_zero(Mat3{surface_hit(in, i).normal_matrix} * outward);
}

Vec3 uv_value(const HitPoints& in, std::size_t i) {
  const Hits& hits = in.traced.hits;
  return {
      is_on_sphere(in.stage, hits.shape[i]) ? sphere_uv(get(hits.on_sphere, i)) : Vec2f{in.points.u[i], in.points.v[i]},
      0};
}

Vec3 barycentric_value(const HitPoints& in, std::size_t i) {
  const std::optional<TriangleHit> hit = triangle_hit(in.stage, in.traced.hits, i);
  return hit ? hit->weights : Vec3{0};
}

Vec3 mask_value(const HitPoints& in, std::size_t i) {
  return Vec3{in.subject.empty() || object_of(in.stage, surface_hit(in, i)).name == in.subject ? 1.0 : 0.0};
}

Vec3 triangle_value(const HitPoints& in, std::size_t i) {
  return Vec3(is_on_sphere(in.stage, in.traced.hits.shape[i]) ? -1 : in.traced.hits.triangle[i]);
}

const std::vector<HitAov>& hit_aovs() {
  using In = const HitPoints&;
  static const std::vector<HitAov> table{
      {"depth", "Z", true, depth_value, infinitely_far},
      {"distance", "Y", true, distance_value, infinitely_far},
      {"window_depth", "Y", true, window_depth_value,
       [](const Scene& scene) { return farthest_window_depth(scene.camera); }},
      {"position", "RGB", true, position_value},
      {"normal", "RGB", false, normal_value},
      {"camera_normal", "RGB", false, [](In in, std::size_t i) { return in.to_camera * normal_value(in, i); }},
      {"geometric_normal", "RGB", false, geometric_normal_value},
      {"uv", "RG", true, uv_value},
      {"barycentric", "RGB", false, barycentric_value},
      {"mask", "Y", false, mask_value},
      {"object_id", "Y", true,
       [](In in, std::size_t i) { return Vec3{static_cast<double>(surface_hit(in, i).object)}; }, no_id},
      {"triangle_id", "Y", true, triangle_value, no_id},
      {"material_id", "Y", true, [](In in, std::size_t i) { return Vec3(in.points.shading.material[i]); }, no_id}};
  return table;
}

const HitAov* find_hit_aov(std::string_view name) {
  const auto found = std::ranges::find(hit_aovs(), name.substr(0, name.find('.')), &HitAov::name);
  return found == hit_aovs().end() ? nullptr : &*found;
}

bool fits_a_file(const std::string& name) {
  return !name.empty() && name.size() <= 100 && name == printable(name) &&
         name.find_first_of("/\\,") == std::string::npos;
}

/// "light." and its name, or its index if the name is shared or unfit for a file.
std::vector<std::string> light_aov_names(const Scene& scene) {
  std::vector<std::string> names;
  for (const Light& light : scene.lights) {
    const bool usable = fits_a_file(light.name) && !parse_number<int>(light.name) &&
                        std::ranges::count(scene.lights, light.name, &Light::name) == 1;
    names.push_back("light." + (usable ? light.name : std::to_string(names.size())));
  }
  return names;
}

void require_possible(const Scene& scene, std::string_view name) {
  if (name == "window_depth" && !has_window_depth(scene.camera)) {
    throw InputError{"window_depth needs the camera's clipping planes", "set camera.near and camera.far"};
  }
  const auto too_many = [](const Object& object) { return object.mesh && object.mesh->triangles.size() > 1U << 24U; };
  if (name == "triangle_id" && std::ranges::any_of(scene.objects, too_many)) {
    throw InputError{"triangle_id is stored in floats, which cannot count a mesh of over 16,777,216 triangles"};
  }
}

/// Fills the part of a tile that lies in the region. `value(i)` is for pixel i of the tile, which stays as it is if
/// there is none.
template <typename Value>
void write_aov(Aov& aov, const Region& region, const Pixel& corner, const Value& value) {
  const Pixel first = glm::max(region.corner - corner, 0);
  const Pixel end = glm::min(region.corner + region.size - corner, tile_side);
  const std::size_t planes = aov.planes.size();
  for (int y = first.y; y < end.y; ++y) {
    for (int x = first.x; x < end.x; ++x) {
      const std::optional<Vec3> exact = value(tile_indices[pixel_index(tile_side, {x, y})]);
      if (!exact) continue;
      const Vec3f one{*exact};
      const std::size_t index = pixel_index(region.size.x, corner - region.corner + Pixel{x, y});
      aov.planes[0].values[index] = one.x;
      if (planes > 1) aov.planes[1].values[index] = one.y;
      if (planes > 2) aov.planes[2].values[index] = one.z;
    }
  }
}

/// Fills one tile of the AOVs of hits. `is_drawn` tells whether it has just been rendered.
auto hit_writer(const Stage& stage, const Region& region, std::span<Aov* const> aovs, bool is_drawn) {
  const Scene& scene = *stage.scene;
  const Mat3 to_camera = glm::transpose(Mat3{camera_to_world(scene.camera)});
  const auto has = [&](const char* name) { return std::ranges::count(aovs, name, &Aov::name) > 0; };
  const bool bends = has_tints(scene) && (has("normal") || has("camera_normal"));
  const bool needs_uvs = bends || has("uv");
  // The tile's last rays may be those through its pixels' centres, and their points those at the hits.
  const bool has_hits = is_drawn && scene.image.samples == 1 && !stage.has_bounces;
  const bool has_points =
      has_hits && !needs_uvs && std::ranges::none_of(scene.objects, is_at_corners, &Object::frequency);
  return [=, &stage, centers = tile_samples({})](const Pixel& corner, Workspace& work) {
    if (aovs.empty() || shows_nothing(work.tile)) return;
    if (!has_hits) trace_camera_rays(stage, corner, centers[0], work);
    SurfacePoints& points = has_points ? work.points : work.sample_points;
    if (!has_points) {
      points.shading.tinted = needs_uvs;
      make_points(stage, work.traced, at_the_hit, points);
    }
    if (bends) bend_normals(stage, work.traced, points);
    for (Aov* aov : aovs) {
      const HitAov& kind = *find_hit_aov(aov->name);
      const std::string_view subject =
          std::string_view{aov->name}.substr(std::min(kind.name.size() + 1, aov->name.size()));
      const HitPoints hits{stage, work.traced, points, to_camera, subject};
      write_aov(*aov, region, corner, [&](std::size_t i) {
        return work.traced.hits.shape[i] == no_shape ? std::nullopt : std::optional{kind.value(hits, i)};
      });
    }
  };
}

bool is_in_plain_sight(const ShadingPoints& points) {
  return !points.in_mirror && !points.behind_glass && !points.is_background;
}

/// Adds the share that is blocked of the lights that would reach each point.
void add_shadow(const Lighting& lighting, const ShadingPoints& points, Floats3& colors) {
  if (!is_in_plain_sight(points)) return;
  Floats reaching{};
  Floats seen{};
  Floats reach;
  for (std::size_t k = 0; k < lighting.lights.size(); ++k) {
    find_reach(lighting.lights[k], lighting.facing, points, reach);
    for (std::size_t i = 0; i < block_size; ++i) {
      reaching[i] += reach[i];
      seen[i] += points.visibility[k][i];
    }
  }
  for (std::size_t i = 0; i < block_size; ++i) {
    if (reaching[i] > 0) colors.x[i] += points.weight.x[i] * (1 - seen[i] / reaching[i]);
  }
}

/// A Phong material has 0 for both.
void add_pbr_value(const Scene& scene, double Pbr::*value, Floats PbrTints::*tint, const ShadingPoints& points,
                   Floats3& colors) {
  for (std::size_t i = 0; i < block_size && is_in_plain_sight(points); ++i) {
    if (points.material[i] == no_material) continue;
    const Material& material = scene.materials[static_cast<std::size_t>(points.material[i])];
    if (is_ggx(material))
      colors.x[i] += points.weight.x[i] * static_cast<float>(material.pbr.*value) *
                     (points.pbr_tints.empty() ? 1 : (points.pbr_tints[0].*tint)[i]);
  }
}

void add_albedo(const Scene& scene, const ShadingPoints& points, Floats3& colors) {
  if (!is_in_plain_sight(points)) return;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (points.material[i] == no_material) continue;
    const Vec3f diffuse{scene.materials[static_cast<std::size_t>(points.material[i])].colors[kd]};
    const Vec3f tint = points.tinted ? get(points.diffuse_tint, i) : Vec3f{1};
    put(colors, i, get(colors, i) + get(points.weight, i) * diffuse * tint);
  }
}

/// For one of the AOVs that are averaged over a pixel's samples.
PointReader reader_for(const Scene& scene, const Lighting& lighting, std::string_view name) {
  if (name == "alpha") return [](const ShadingPoints&, Floats3&) {};
  if (name == "albedo") return std::bind_front(add_albedo, std::cref(scene));
  if (name == "metallic") return std::bind_front(add_pbr_value, std::cref(scene), &Pbr::metallic, &PbrTints::metallic);
  if (name == "roughness")
    return std::bind_front(add_pbr_value, std::cref(scene), &Pbr::roughness, &PbrTints::roughness);
  if (name == "shadow") return std::bind_front(add_shadow, lighting);
  for (const Coefficient term : all_terms) {
    if (name == coefficient_keys[term].value) return std::bind_front(shade, only_term(lighting, term));
  }
  const std::vector<std::string> lights = light_aov_names(scene);
  return std::bind_front(
      shade, only_light(lighting, static_cast<std::size_t>(std::ranges::find(lights, name) - lights.begin())));
}

void write_means(Aov& aov, const ImageSettings& image, const Region& region, const Pixel& corner,
                 const SampleColors& means) {
  const bool is_alpha = aov.name == "alpha";
  const Color behind = aov.name == "emissive" && !image.transparent ? image.background : Color{0};
  write_aov(aov, region, corner, [&](std::size_t i) {
    const double coverage = means.coverage[i];
    return is_alpha ? Vec3{coverage} : Vec3{get(means.color, i)} + behind * (1 - coverage);
  });
}

/// As they are where no ray meets anything.
std::vector<Aov> blank_aovs(const Scene& scene, std::span<const std::string> names, const Region& region) {
  std::vector<Aov> aovs;
  for (const std::string& name : names) {
    Aov& aov = aovs.emplace_back(Aov{name});
    const HitAov* kind = find_hit_aov(name);
    const std::string_view averaged_planes =
        name == "alpha" || name == "shadow" || name == "metallic" || name == "roughness" ? "Y" : "RGB";
    const auto at_miss = static_cast<float>(kind != nullptr ? kind->at_miss(scene) : 0);
    for (const char letter : kind != nullptr ? kind->planes : averaged_planes) {
      aov.planes.push_back({{letter}, kind != nullptr && kind->exact, std::vector(pixel_count(region), at_miss)});
    }
  }
  return aovs;
}

}  // namespace

std::vector<std::string> resolve_aovs(const Scene& scene, std::span<const std::string> names) {
  const std::vector<std::string> lights = light_aov_names(scene);
  std::vector<std::string_view> known{"alpha",  "emissive", "ambient", "diffuse",  "specular",
                                      "albedo", "shadow",   "lights",  "metallic", "roughness"};
  for (const HitAov& aov : hit_aovs()) known.push_back(aov.name);
  known.insert(known.end(), lights.begin(), lights.end());
  std::set<std::string> masks;
  if (std::ranges::any_of(names, [](const std::string& name) { return name.starts_with("mask."); })) {
    for (const Object& object : scene.objects) {
      if (fits_a_file(object.name)) masks.insert("mask." + object.name);
    }
  }
  known.insert(known.end(), masks.begin(), masks.end());
  std::vector<std::string> resolved;
  const auto add_once = [&](const std::string& name) {
    if (std::ranges::count(resolved, name) == 0) resolved.push_back(name);
  };
  for (const std::string& given : names) {
    std::string name = given.starts_with("light.") || given.starts_with("mask.") ? given : lower_case(given);
    const auto index = parse_number<std::size_t>(name.starts_with("light.") ? name.substr(6) : "");
    if (index && *index < lights.size()) name = lights[*index];
    if (std::ranges::count(known, name) == 0)
      throw InputError{fmt::format("no AOV is named {}", given), suggest(given, known)};
    require_possible(scene, name);
    std::ranges::for_each(name == "lights" ? lights : std::vector{name}, add_once);
  }
  return resolved;
}

std::pair<Frames, std::vector<Aov>> render_with_aovs(const Stage& stage, std::span<const Variant> variants,
                                                     std::span<const std::string> names, RenderSettings settings) {
  const Scene& scene = *stage.scene;
  const Region region = settings.region.value_or(whole_image(scene.image));
  std::vector<Aov> aovs = blank_aovs(scene, names, region);
  std::vector<Aov*> of_hits;
  std::vector<Aov*> averaged;
  for (Aov& aov : aovs) (find_hit_aov(aov.name) != nullptr ? of_hits : averaged).push_back(&aov);
  for (const Aov* aov : averaged)
    settings.readers.push_back(reader_for(scene, lighting_of(scene, stage.space, false), aov->name));
  const bool is_drawn = !variants.empty() || !averaged.empty();
  if (!is_drawn) settings.shortcuts.shafts = false;  // no shadow ray is cast
  const auto write_hits = hit_writer(stage, region, of_hits, is_drawn);
  settings.read_tile = [&](const Pixel& corner, std::span<const SampleColors> means, Workspace& work) {
    for (std::size_t k = 0; k < averaged.size(); ++k) write_means(*averaged[k], scene.image, region, corner, means[k]);
    write_hits(corner, work);
  };
  Frames frames = render_variants(stage, variants, settings);
  return {std::move(frames), std::move(aovs)};
}

Vec3 hit_value(std::string_view aov, const Stage& stage, const TracedRays& traced, const SurfacePoints& contacts,
               std::size_t i) {
  return find_hit_aov(aov)->value({stage, traced, contacts, glm::transpose(Mat3{camera_to_world(stage.scene->camera)})},
                                  i);
}

Vec3 aov_value(const Aov& aov, std::size_t pixel) {
  Vec3 value{0};
  for (std::size_t k = 0; k < aov.planes.size(); ++k) value[static_cast<int>(k)] = aov.planes[k].values[pixel];
  return value;
}

}  // namespace lambent
