#include "diagnose/shader_steps.h"

#include "render/contacts.h"

namespace lambent {
namespace {

/// A shadow map cannot tell lit from shadowed where N.L is nearer to 0 than this.
constexpr float grazing_cosine = 0.2F;

/// What one light gives a block of points, once the steps have been at it.
struct LightColumns : LightFactors {
  Floats cosine;  ///< N.L as the diffuse term has it
  Floats shadow;
};

bool casts_shadows_in(const Scene& scene, std::size_t light) {
  return casts_shadows(scene, light) && has_one_direction(scene.lights[light]);
}

/// Unlike the points' own visibility, it is also known where the light would add nothing.
Floats shadow_factors(const ShaderSteps& steps, const Plan& plan, std::size_t light, const SurfacePoints& points) {
  Floats shadow;
  std::ranges::transform(points.shading.material, shadow.begin(),
                         [](std::int32_t material) { return material == no_material ? 0.0F : 1.0F; });
  if (!casts_shadows_in(*plan.stage.scene, light)) return shadow;
  if (plan.lighting.lights[light].radius > 0) return points.shading.visibility[light];
  Rays rays;
  make_shadow_rays(plan.lighting.lights[light], points, shadow, rays);
  for (std::size_t i = 0; i < block_size && steps.shadow_bias > 0; ++i) {
    if (rays.far[i] < 0) continue;
    rays.near[i] = static_cast<float>(steps.shadow_bias * plan.stage.space.scale) / glm::length(get(rays.direction, i));
    if (rays.near[i] >= rays.far[i]) rays.far[i] = -1;
  }
  find_transmittance(plan.stage, rays, {}, shadow);
  for (float& factor : shadow) factor = glm::mix(static_cast<float>(steps.shadow_floor), 1.0F, factor);
  return shadow;
}

float clamped_by(Clamping clamping, float cosine) {
  if (clamping == Clamping::none) return cosine;
  return clamping == Clamping::absolute ? std::abs(cosine) : std::max(cosine, 0.0F);
}

/// In scene units, from point `i` to a place in render space.
float distance_to(const Stage& stage, const ShadingPoints& points, std::size_t i, const Vec3& place) {
  return static_cast<float>(glm::distance(place, Vec3{get(points.position, i)}) / stage.space.scale);
}

/// The cosine of the angle to the highlight's peak.
float peak_cosine(const ShaderSteps& steps, SpecularModel model, const Vec3f& n, const Vec3f& l, const Vec3f& v) {
  if (!uses_halfway(model))
    return glm::dot(n * (glm::dot(n, l) * steps.reflection_factor) - l, steps.peak == PeakAxis::normal ? n : v);
  const Vec3f h = steps.h_factor ? (l + v) * *steps.h_factor : Vec3f{unit_or_zero(l + v)};
  return glm::dot(h, steps.peak == PeakAxis::to_eye ? v : n);
}

float wrong_attenuation(LightDistance wrong, const Stage& stage, const LightConstants& light,
                        const ShadingPoints& points, std::size_t i) {
  const Vec3 place{light.position / light.w};
  float d = 1;
  if (wrong == LightDistance::squared) d = std::pow(distance_to(stage, points, i, place), 2.0F);
  if (wrong == LightDistance::from_eye) d = distance_to(stage, points, i, stage.eye);
  if (wrong == LightDistance::from_origin) d = static_cast<float>(glm::length(to_world(stage, place)));
  return 1 / (glm::dot(light.attenuation, Vec3f{1, d, d * d}) * std::pow(d, light.decay));
}

/// Replaces those of the equation's factors that the steps find in another way. `points` have the steps' V.
void redo_factors(const ShaderSteps& steps, const Plan& plan, const LightConstants& light, const ShadingPoints& points,
                  LightColumns& factors) {
  Floats gaps{};
  Floats gains{};  // on what the BRDF gives
  for (std::size_t i = 0; i < block_size; ++i) {
    if (points.material[i] == no_material) continue;
    const float distance = light.w == 0 ? 1 : distance_to(plan.stage, points, i, Vec3{light.position / light.w});
    if (steps.distance != LightDistance::right && light.fades)
      factors.attenuation[i] = wrong_attenuation(steps.distance, plan.stage, light, points, i);
    factors.cosine[i] =
        clamped_by(steps.diffuse_clamping, factors.n_dot_l[i] * (steps.unit_l_in_diffuse ? 1 : distance));
    const Vec3f l = get(factors.to_light, i) * (steps.unit_l_in_specular ? 1 : distance);
    put(factors.to_light, i, steps.negated_l_in_specular ? -l : l);
    const MaterialConstants& material = plan.lighting.materials[static_cast<std::size_t>(points.material[i])];
    const float cosine =
        clamped_by(steps.specular_clamping, peak_cosine(steps, material.specular_model, get(points.normal, i),
                                                        get(factors.to_light, i), get(points.to_eye, i)));
    // No BRDF knows a cosine above 1, or an exponent that multiplies, so those scale its peak.
    const float shininess = material.shininess * (points.tinted ? points.shininess_tint[i] : 1);
    gaps[i] = steps.exponent_multiplies ? 0 : std::clamp(1 - cosine, 0.0F, 1.0F);
    gains[i] = steps.exponent_multiplies ? cosine * shininess : std::pow(std::max(cosine, 1.0F), shininess);
    if (cosine < 0) gains[i] = std::numeric_limits<float>::quiet_NaN();
  }
  eval_brdfs(plan.lighting, points, gaps, factors);
  for (std::size_t i = 0; i < block_size; ++i) factors.highlight[i] *= std::min(gains[i], 1e20F);
}

/// The product of a term's factors from `first` on, as it uses them.
Vec3f product_of(const FactorUses& uses, Coefficient term, Factor first, std::initializer_list<Vec3f> values) {
  Vec3f product{1};
  auto k = static_cast<std::size_t>(first);
  for (const Vec3f& value : values) {
    const bool is_attenuation = static_cast<Factor>(k) == Factor::attenuation;
    switch (uses[term][k++]) {
      case FactorUse::left_out: break;
      case FactorUse::once: product *= value; break;
      case FactorUse::twice: product *= value * value; break;
      case FactorUse::inverted: product *= is_attenuation ? 1.0F / glm::max(value, 1e-6F) : 1.0F - value; break;
    }
  }
  return product;
}

Vec3f texel_for(const ShaderSteps& steps, const ShadingPoints& points, std::size_t i, Coefficient term) {
  if (!points.tinted) return Vec3f{1};
  const std::array tints{&points.diffuse_tint, &points.ambient_tint, &points.specular_tint, &points.emissive_tint};
  const Vec3f texel = get(*tints.at(term), i);
  return steps.texel_decoding && term <= ka ? Vec3f{decode(texel, *steps.texel_decoding)} : texel;
}

/// Multiplies the factors at point `i` into terms, and adds those up.
Vec3f color_at(const ShaderSteps& steps, const Lighting& lighting, const ShadingPoints& points,
               std::span<const LightColumns> columns, std::size_t i) {
  const auto& colors = lighting.materials[static_cast<std::size_t>(points.material[i])].colors;
  const Vec3f diffuse_texel = texel_for(steps, points, i, kd);
  const auto of_material = [&](Coefficient term) {
    return product_of(steps.material_uses, term, Factor::own_color,
                      {colors[term], texel_for(steps, points, i, term), colors[kd], diffuse_texel});
  };
  const auto of_light = [&](std::size_t k, Coefficient term) {
    const auto whose = [&](Factor factor) { return steps.taken_from[static_cast<std::size_t>(factor)].value_or(k); };
    const LightConstants& light = lighting.lights[whose(Factor::light_color)];
    return product_of(
        steps.light_uses[k], term, Factor::cosine,
        {Vec3f{columns[whose(Factor::cosine)].cosine[i]}, Vec3f{columns[whose(Factor::attenuation)].attenuation[i]},
         Vec3f{columns[whose(Factor::spot)].spot[i]}, Vec3f{columns[whose(Factor::shadow)].shadow[i]},
         term == ks ? light.specular : light.diffuse});
  };
  const Vec3f specular_color = of_material(ks);
  const Vec3f white = colors[ks] == Vec3f{0} ? specular_color : texel_for(steps, points, i, ks);
  Vec3f ambient_share{steps.ambient_per_light ? 0.0F : 1.0F};
  Vec3f own_ambient{0};
  Vec3f diffuse{0};
  Vec3f specular{0};
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const LightConstants& light = lighting.lights[k];
    const LightColumns& factors = columns[k];
    own_ambient += light.ambient * (factors.attenuation[i] * (light.ambient_outside ? 1 : factors.spot[i])) +
                   light.ambient_slope * factors.n_dot_l[i];
    if (light.hemisphere) continue;
    ambient_share = steps.ambient_per_light ? ambient_share + of_light(k, ka) : ambient_share * of_light(k, ka);
    diffuse += of_light(k, kd);
    if (!lighting.facing || factors.n_dot_l[i] > 0)
      specular += of_light(k, ks) * glm::mix(specular_color, white, factors.fresnel[i]) * factors.highlight[i];
  }
  const Vec3f sum = of_material(ke) + of_material(ka) * (lighting.ambient * ambient_share + own_ambient) +
                    of_material(kd) * diffuse + specular;
  return std::isnan(sum.x + sum.y + sum.z) ? Vec3f{0} : glm::clamp(sum, 0.0F, 1e9F);
}

/// Puts each GGX point's changed values into its tints, which then multiply constants of 1. Another k scales what each
/// light gives the highlight.
void change_ggx(const ShaderSteps& steps, std::span<const LightColumns> columns, Coefficient term, Lighting& lighting,
                ShadingPoints& points) {
  PbrTints& tints = points.pbr_tints[0];
  for (std::size_t i = 0; i < block_size; ++i) {
    if (points.material[i] == no_material) continue;
    const MaterialConstants& own = lighting.materials[static_cast<std::size_t>(points.material[i])];
    if (!is_ggx(own.specular_model)) continue;
    const Vec3f factors{own.pbr.metallic, own.pbr.roughness, own.pbr.specular_strength};
    const Vec3f values = factors * Vec3f{tints.metallic[i], tints.roughness[i], tints.specular_strength[i]};
    GgxPoint point{own.colors[kd] * get(points.diffuse_tint, i),   values.x, values.y,
                   own.reflectance * get(tints.specular_color, i), values.z, karis_k(values.y)};
    steps.ggx_change(point, term);
    put(points.diffuse_tint, i, point.base);
    put(tints.specular_color, i, point.reflectance);
    tints.metallic[i] = point.metallic;
    tints.roughness[i] = point.roughness;
    tints.specular_strength[i] = point.specular_strength;
    if (term != ks || own.specular_model != SpecularModel::ggx_schlick) continue;
    const auto gain = [&](float cosine) {
      const auto masking = [cosine](float k) { return glm::mix(std::max(cosine, 1e-4F), 1.0F, k); };
      return masking(karis_k(std::max(point.roughness, static_cast<float>(least_roughness)))) / masking(point.k);
    };
    for (std::size_t k = 0; k < columns.size(); ++k)
      points.visibility[k][i] *=
          gain(columns[k].n_dot_l[i]) * gain(glm::dot(get(points.normal, i), get(points.to_eye, i)));
  }
  for (MaterialConstants& material : lighting.materials) {
    if (!is_ggx(material.specular_model)) continue;
    material.colors[kd] = material.reflectance = Vec3f{1};
    material.pbr.metallic = material.pbr.roughness = material.pbr.specular_strength = 1;
  }
}

/// The equation's own sum, neither weighted nor finished, for the points that are not Phong's under lamps.
Floats3 sum_of_terms(const ShaderSteps& steps, const Plan& plan, std::span<const LightColumns> columns,
                     const ShadingPoints& points) {
  Floats3 sum{};
  for (const Coefficient term : all_terms) {
    Lighting lighting = only_term(plan.lighting, term);
    ShadingPoints own = points;
    for (std::size_t i = 0; i < block_size; ++i) put(own.weight, i, Vec3f{1});
    if (steps.ggx_change != nullptr) change_ggx(steps, columns, term, lighting, own);
    shade(lighting, own, sum);
  }
  return sum;
}

Vec3f shadow_marks(const Scene& scene, std::span<const LightColumns> columns, std::size_t i) {
  Vec3f marks{0, 0, 1};
  float weight = 1;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    if (!casts_shadows_in(scene, k)) continue;
    weight *= 0.6F;
    marks.x += weight * columns[k].shadow[i] / 2;
    if (std::abs(columns[k].n_dot_l[i]) < grazing_cosine) marks.y = 1;
  }
  return marks;
}

}  // namespace

FactorUses right_factor_uses() {
  using enum Factor;
  FactorUses uses{};
  for (const Coefficient term : all_terms)
    use_of(uses, term, own_color) = use_of(uses, term, own_map) = FactorUse::once;
  for (const Factor factor : {attenuation, spot, shadow, light_color})
    use_of(uses, kd, factor) = use_of(uses, ks, factor) = FactorUse::once;
  use_of(uses, kd, cosine) = FactorUse::once;
  return uses;
}

void shade_by_steps(const ShaderSteps& steps, const Plan& plan, const SurfacePoints& points, Floats3& colors) {
  const Scene& scene = *plan.stage.scene;
  ShadingPoints own = points.shading;
  for (std::size_t i = 0; i < block_size && !steps.unit_v; ++i)
    put(own.to_eye, i, get(own.to_eye, i) * distance_to(plan.stage, own, i, plan.stage.eye));
  std::vector<LightColumns> columns(plan.lighting.lights.size());
  for (std::size_t k = 0; k < columns.size(); ++k) {
    find_factors(plan.lighting, k, points.shading, columns[k]);
    if (!steps.draws_shadows) redo_factors(steps, plan, plan.lighting.lights[k], own, columns[k]);
    columns[k].shadow = shadow_factors(steps, plan, k, points);
  }
  const Floats3 sums =
      has_ggx(scene) || has_environment(scene) ? sum_of_terms(steps, plan, columns, points.shading) : Floats3{};
  // `shade` clamps and finishes each colour, as the emissive tint of a point that has nothing else.
  own.tinted = true;
  for (std::size_t i = 0; i < block_size; ++i) {
    if (own.material[i] == no_material) continue;
    const bool is_phong =
        !has_environment(scene) && !is_ggx(scene.materials[static_cast<std::size_t>(own.material[i])]);
    Vec3f color = get(sums, i);
    if (is_phong && !steps.draws_shadows) color = color_at(steps, plan.lighting, points.shading, columns, i);
    for (int c = 0; c < 3 && steps.before_tone_map; ++c) color[c] = static_cast<float>(steps.before_tone_map(color[c]));
    put(own.emissive_tint, i, steps.draws_shadows ? shadow_marks(scene, columns, i) : color);
    if (!points.shading.tinted || steps.draws_shadows) put(own.ceiling, i, Vec3f{1});
  }
  Lighting glow = plan.lighting;
  glow.lights.clear();
  for (MaterialConstants& material : glow.materials) material = {.colors = {Vec3f{0}, Vec3f{0}, Vec3f{0}, Vec3f{1}}};
  if (steps.draws_shadows) glow.finish = {};
  shade(glow, own, colors);
}

}  // namespace lambent
