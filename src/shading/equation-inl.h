// The lighting equation. Highway compiles this file once for each instruction set, hence the toggling guard.
#if defined(LAMBENT_SHADING_EQUATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAMBENT_SHADING_EQUATION_INL_H
#undef LAMBENT_SHADING_EQUATION_INL_H
#else
#define LAMBENT_SHADING_EQUATION_INL_H
#endif

#include "shading/pbr_terms-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// How one light arrives at each point, shadows aside.
struct Incidence {
  Float3 to_light;  ///< L, unit length
  Float reach;      ///< attenuation times spot
};

/// Points from `position` to the light, which lies at 1 / light.w times this vector.
HWY_INLINE Float3 towards(const LightConstants& light, const Float3& position) {
  return all(light.position) - position * all(light.w);
}

/// `offset` is from `towards`.
HWY_INLINE Float attenuation(const LightConstants& light, const Float3& offset) {
  if (!light.fades) return all(1.0F);
  const Float distance = dot(offset, offset) * inverse_length(offset) * all(light.to_scene_units);
  const Float3 factors = all(light.attenuation);
  Float divisor = factors.x + distance * (factors.y + distance * factors.z);
  if (light.decay > 0) divisor = divisor * hn::Max(power(distance, all(light.decay)), all(0.01F));
  Float fade = all(1.0F);
  if (light.range_fade > 0)
    fade = power_of_one_minus(square(square(distance / all(light.range))), all(light.range_fade));
  return select(distance > all(light.range), zero(), fade / hn::Max(divisor, all(1e-30F)));
}

HWY_INLINE Float spot(const LightConstants& light, const Float3& to_light) {
  if (!light.spot) return all(1.0F);
  const Float gap = gap_between(to_light, all(-light.axis));
  Float factor = select(gap <= all(light.outer_gap), all(1.0F), zero());
  if (light.exponent > 0) factor = factor * power_of_one_minus(gap, all(light.exponent));
  if (light.penumbra_gap > 0) {
    const Float faded = all(1.0F) - (all(light.outer_gap) - gap) / all(light.penumbra_gap);
    factor =
        factor * power_of_one_minus(light.smooth_cone ? smoothstep(faded) : hn::Max(faded, zero()), all(light.falloff));
  }
  return factor;
}

HWY_INLINE Incidence incidence(const LightConstants& light, const Float3& position) {
  if (light.w == 0) return {all(light.position), all(1.0F)};
  const Float3 offset = towards(light, position);
  const Float3 to_light = normalize(offset);
  return {to_light, attenuation(light, offset) * spot(light, to_light)};
}

/// The upward part of the direction from which three.js takes a hemisphere light's reflection.
HWY_INLINE Float mirrored_height(const Float3& up, const Directions& at, Float roughness) {
  const Float alpha = square(roughness);
  const Float height = dot(normalize(mix(reflected(at.n, at.v), at.n, square(alpha))), up);
  const Float spread = alpha * all(2.0F) / (alpha + all(1.0F));
  return height / hn::Sqrt(square(height) + square(spread) * (all(1.0F) - square(height)));
}

HWY_INLINE void add_gathered(const LightConstants& light, const LightSums& gathered, const Gloss& gloss,
                             LightSums& sums) {
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    for (const auto sum : phong_sums) add(sums.*sum, i, all(light.diffuse) * load(gathered.*sum, i));
    if (!gloss.has_ggx) continue;
    for (const auto sum : ggx_sums) add(sums.*sum, i, all(light.diffuse) * load(gathered.*sum, i));
    for (const auto sum : {&LightSums::ambient, &LightSums::mirrored})
      add(sums.*sum, i, all(light.diffuse) * load(gathered.*sum, i));
  }
}

HWY_INLINE void add_light(const LightConstants& light, bool facing, const Floats& visibility,
                          const ShadingPoints& points, const Gloss& gloss, LightSums& sums) {
  const bool has_ambient = light.ambient != Vec3f{0};
  Floats3 to_light;
  Floats lits;
  Floats strengths;
  std::array<std::size_t, block_size / lane_count> shiny;
  std::size_t shiny_count = 0;
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Float visible = load(visibility, i);
    if (!any(visible > zero()) && !has_ambient) continue;
    const Incidence arriving = incidence(light, load(points.position, i));
    const Float n_dot_l = dot(load(points.normal, i), arriving.to_light);
    const Float lit = arriving.reach * visible;
    const auto ambient = [&](Float height) HWY_ATTR {
      const Float reach =
          light.ambient_outside ? attenuation(light, towards(light, load(points.position, i))) : arriving.reach;
      return all(light.ambient) * reach + all(light.ambient_slope) * height;
    };
    if (has_ambient) add(sums.ambient, i, ambient(n_dot_l));
    if (has_ambient && gloss.is_used[static_cast<std::size_t>(SpecularModel::ggx_three_js)]) {
      const Directions at{load(points.normal, i), arriving.to_light, load(points.to_eye, i)};
      add(sums.mirrored, i, ambient(light.hemisphere ? mirrored_height(at.l, at, load(gloss.shape, i)) : zero()));
    }
    add(sums.diffuse, i, all(light.diffuse) * (lit * hn::Max(n_dot_l, zero())));
    store(lits, i, lit);
    store(to_light, i, arriving.to_light);
    store(strengths, i, facing ? select(n_dot_l > zero(), lit, zero()) : lit);
    shiny[shiny_count] = i;
    shiny_count += any(hn::AndNot(equals(load(gloss.model, i), no_highlight), visible > zero())) ? 1U : 0U;
  }
  const auto arriving = [&](Part part, std::size_t i) HWY_ATTR {
    return all(part == Part::diffuse ? light.diffuse : light.specular) *
           load(part == Part::highlight ? strengths : lits, i);
  };
  add_lobes(points, gloss, to_light, std::span{shiny}.first(shiny_count), arriving, sums);
}

HWY_INLINE void sum_lights(const Lighting& lighting, const ShadingPoints& points, const Gloss& gloss, LightSums& sums) {
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    store(sums.ambient, i, all(lighting.ambient));
    for (const auto sum : phong_sums) store(sums.*sum, i, thrice(zero()));
    if (!gloss.has_ggx) continue;
    store(sums.mirrored, i, all(lighting.ambient));
    for (const auto sum : ggx_sums) store(sums.*sum, i, thrice(zero()));
  }
  auto gathered = points.gathered.begin();
  for (std::size_t k = 0; k < lighting.lights.size(); ++k) {
    const LightConstants& light = lighting.lights[k];
    if (light.environment != nullptr) {
      add_gathered(light, *gathered++, gloss, sums);
    } else {
      add_light(light, lighting.facing, points.visibility[k], points, gloss, sums);
    }
  }
}

/// The terms at the points that start at `i`; other lanes hold nothing of use.
HWY_INLINE Terms terms_at(const Lighting& lighting, const ShadingPoints& points, const Gloss& gloss,
                          const LightSums& sums, std::size_t i) {
  Float3 emissive = thrice(zero());
  Float3 ambient = emissive;
  Float3 diffuse = emissive;
  Float3 specular = emissive;
  for_each_id(points.material, i, has_point(points, i), [&](std::size_t id, Mask these) HWY_ATTR {
    const auto& colors = lighting.materials[id].colors;
    emissive = select(these, all(colors[ke]), emissive);
    ambient = select(these, all(colors[ka]), ambient);
    diffuse = select(these, all(colors[kd]), diffuse);
    specular = select(these, all(colors[ks]), specular);
  });
  Float3 white = thrice(all(1.0F));
  if (points.tinted) {
    emissive = emissive * load(points.emissive_tint, i);
    ambient = ambient * load(points.ambient_tint, i);
    diffuse = diffuse * load(points.diffuse_tint, i);
    white = load(points.specular_tint, i);
    specular = specular * white;
  }
  Float3 highlights = specular * load(sums.specular, i);
  if (gloss.has_fresnel) highlights = highlights + (white - specular) * load(sums.grazing, i);
  const Terms phong{diffuse * load(sums.diffuse, i), ambient * load(sums.ambient, i), highlights, emissive};
  if (!gloss.has_ggx) return phong;
  const Terms ggx = pbr_terms(lighting, points, gloss, sums, {diffuse, ambient, specular, emissive}, i);
  const Mask these = has_ggx(gloss, i);
  return {select(these, ggx.diffuse, phong.diffuse), select(these, ggx.ambient, phong.ambient),
          select(these, ggx.specular, phong.specular), select(these, ggx.emissive, phong.emissive)};
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
