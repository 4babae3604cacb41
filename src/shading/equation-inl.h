// The lighting equation. Highway compiles this file once for each instruction set, hence the toggling guard.
#if defined(LAMBENT_SHADING_EQUATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAMBENT_SHADING_EQUATION_INL_H
#undef LAMBENT_SHADING_EQUATION_INL_H
#else
#define LAMBENT_SHADING_EQUATION_INL_H
#endif

#include <span>

#include "shading/brdfs/blinn_schlick-inl.h"
#include "shading/brdfs/phong-inl.h"
#include "shading/lighting.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// What shapes the highlight of each point of a block.
struct Gloss {
  Floats shininess;  ///< with its tint
  Ints model;        ///< a `SpecularModel`, or `no_highlight`
  std::array<bool, specular_model_words.size()> is_used;
  bool has_fresnel;  ///< some point's model has
};

inline constexpr std::int32_t no_highlight = -1;

/// The light that each of a material's colours is to be multiplied by, at each point of a block.
struct LightSums {
  Floats3 ambient;
  Floats3 diffuse;
  Floats3 specular;
  Floats3 grazing;  ///< the part of `specular` that Fresnel's factor turns white
};

/// Their sum is the colour.
struct Terms {
  Float3 diffuse, ambient, specular, emissive;
};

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

/// Calls `visit` with each BRDF that some point of the block has.
template <typename Visit>
HWY_INLINE void for_each_brdf(const Gloss& gloss, const Visit& visit) {
  const auto if_used = [&](auto brdf) HWY_ATTR {
    if (gloss.is_used[static_cast<std::size_t>(brdf.model)]) visit(brdf);
  };
  if_used(Blinn{});
  if_used(Phong{});
  if_used(BlinnSchlick{});
}

HWY_INLINE Mask has_model(const Gloss& gloss, std::size_t i, SpecularModel model) {
  return equals(load(gloss.model, i), static_cast<std::int32_t>(model));
}

HWY_INLINE Mask has_point(const ShadingPoints& points, std::size_t i) {
  return hn::Not(equals(load(points.material, i), no_material));
}

/// Unless `even_if_black`, a material without a specular colour has no highlight.
HWY_INLINE void find_gloss(const Lighting& lighting, const ShadingPoints& points, bool even_if_black, Gloss& gloss) {
  gloss.is_used = {};
  gloss.has_fresnel = false;
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    Float shininess = zero();
    Int model = all(no_highlight);
    for_each_id(points.material, i, has_point(points, i), [&](std::size_t id, Mask these) HWY_ATTR {
      const MaterialConstants& material = lighting.materials[id];
      if (!even_if_black && material.colors[ks] == Vec3f{0}) return;
      shininess = select(these, all(material.shininess), shininess);
      model = select(these, all(static_cast<std::int32_t>(material.specular_model)), model);
      gloss.is_used[static_cast<std::size_t>(material.specular_model)] = true;
      gloss.has_fresnel = gloss.has_fresnel || has_fresnel(material.specular_model);
    });
    store(gloss.shininess, i, points.tinted ? shininess * load(points.shininess_tint, i) : shininess);
    store(gloss.model, i, model);
  }
}

/// Adds one light to the sums. Each step is a loop of its own over the block, so that the CPU can overlap the long
/// chains of roots and powers of neighbouring points.
HWY_INLINE void add_light(const LightConstants& light, bool facing, const Floats& visibility,
                          const ShadingPoints& points, const Gloss& gloss, LightSums& sums) {
  const auto add = [](Floats3& sum, std::size_t i, const Vec3f& color, Float factor)
                       HWY_ATTR { store(sum, i, load(sum, i) + all(color) * factor); };
  const bool has_ambient = light.ambient != Vec3f{0};
  Floats3 to_light;
  Floats strengths;
  std::array<std::size_t, block_size / lane_count> shiny;
  std::size_t shiny_count = 0;
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Float visible = load(visibility, i);
    if (!any(visible > zero()) && !has_ambient) continue;
    const Incidence arriving = incidence(light, load(points.position, i));
    const Float n_dot_l = dot(load(points.normal, i), arriving.to_light);
    const Float lit = arriving.reach * visible;
    if (has_ambient) add(sums.ambient, i, light.ambient, arriving.reach);
    if (light.hemisphere) add(sums.ambient, i, light.ambient_slope, n_dot_l);
    add(sums.diffuse, i, light.diffuse, lit * hn::Max(n_dot_l, zero()));
    store(to_light, i, arriving.to_light);
    store(strengths, i, facing ? select(n_dot_l > zero(), lit, zero()) : lit);
    shiny[shiny_count] = i;
    shiny_count += any(hn::AndNot(equals(load(gloss.model, i), no_highlight), visible > zero())) ? 1U : 0U;
  }
  const auto directions = [&](std::size_t i) HWY_ATTR {
    return Directions{load(points.normal, i), load(to_light, i), load(points.to_eye, i)};
  };
  for_each_brdf(gloss, [&](auto brdf) HWY_ATTR {
    Floats gaps;
    for (const std::size_t i : std::span{shiny}.first(shiny_count)) store(gaps, i, brdf.gap(directions(i)));
    for (const std::size_t i : std::span{shiny}.first(shiny_count)) {
      const Lobe lobe = brdf.eval(directions(i), load(gaps, i), load(gloss.shininess, i));
      const Float strength = select(has_model(gloss, i, brdf.model), load(strengths, i) * lobe.highlight, zero());
      add(sums.specular, i, light.specular, strength);
      if (has_fresnel(brdf.model)) add(sums.grazing, i, light.specular, strength * lobe.fresnel);
    }
  });
}

HWY_INLINE void sum_lights(const Lighting& lighting, const ShadingPoints& points, const Gloss& gloss, LightSums& sums) {
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    store(sums.ambient, i, all(lighting.ambient));
    store(sums.diffuse, i, thrice(zero()));
    store(sums.specular, i, thrice(zero()));
    store(sums.grazing, i, thrice(zero()));
  }
  for (std::size_t k = 0; k < lighting.lights.size(); ++k)
    add_light(lighting.lights[k], lighting.facing, points.visibility[k], points, gloss, sums);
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
  return {diffuse * load(sums.diffuse, i), ambient * load(sums.ambient, i), highlights, emissive};
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
