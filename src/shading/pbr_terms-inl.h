// The colours of GGX materials. Highway compiles this file once for each instruction set, hence the toggling guard.
#if defined(LAMBENT_SHADING_PBR_TERMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAMBENT_SHADING_PBR_TERMS_INL_H
#undef LAMBENT_SHADING_PBR_TERMS_INL_H
#else
#define LAMBENT_SHADING_PBR_TERMS_INL_H
#endif

#include "shading/albedo_table.h"
#include "shading/gloss-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// Their sum is the colour.
struct Terms {
  Float3 diffuse, ambient, specular, emissive;
};

/// The values of GGX points, with their tints.
struct PbrLanes {
  Float metallic, specular_strength, transmission, clearcoat;
  Float3 reflectance;  ///< of the non-metal
  Float3 sheen;
};

HWY_INLINE PbrLanes pbr_at(const Lighting& lighting, const ShadingPoints& points, Mask lanes, std::size_t i) {
  PbrLanes values{zero(), zero(), zero(), zero(), thrice(zero()), thrice(zero())};
  for_each_id(points.material, i, lanes, [&](std::size_t id, Mask these) HWY_ATTR {
    const Pbr& pbr = lighting.materials[id].pbr;
    const auto take = [&](auto& value, const auto& own, auto tint)
                          HWY_ATTR { value = select(these, with_tint(own, points, tint, i), value); };
    take(values.metallic, all(pbr.metallic), &PbrTints::metallic);
    take(values.specular_strength, all(pbr.specular_strength), &PbrTints::specular_strength);
    take(values.transmission, all(pbr.transmission), &PbrTints::transmission);
    take(values.clearcoat, all(pbr.clearcoat), &PbrTints::clearcoat);
    take(values.reflectance, all(lighting.materials[id].reflectance), &PbrTints::specular_color);
    take(values.sheen, all(Vec3f{pbr.sheen}), &PbrTints::sheen);
  });
  values.reflectance = min(values.reflectance, thrice(all(1.0F))) * values.specular_strength;
  return values;
}

/// What a table of albedos has for the points that start at `i`.
HWY_INLINE Float3 albedos_of(const Texture& table, const Floats& roughness, Float n_dot_v, std::size_t i) {
  UvBlock at;
  Floats wanted{};
  Floats3 albedos;
  store(at.u, i, load(roughness, i));
  store(at.v, i, n_dot_v);
  store(wanted, i, all(1.0F));
  look_up_block(table, at, Encoding::linear, wanted, albedos);
  return load(albedos, i);
}

HWY_INLINE Float3 mix(const Float3& a, const Float3& b, Float share) { return a + (b - a) * share; }

/// three.js makes up for the light that bounces among the microfacets, and reflects ambient light as it would an
/// environment: Fdez-Aguera, "A Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting", 2019.
HWY_INLINE Terms in_three_js(Terms terms, const PbrLanes& pbr, const Float3& ambient_color, const Float3& f0, Float f90,
                             const Float3& albedos, const LightSums& sums, std::size_t i) {
  const Float one = all(1.0F);
  const Float lost = one - albedos.x - albedos.y;
  const auto energy = [&](const Float3& reflectance) HWY_ATTR {
    return for_each_component(reflectance, [&](Float f) HWY_ATTR {
      return (f * albedos.x + f90 * albedos.y) / (one - lost * (f + (one - f) / all(21.0F)));
    });
  };
  const Float3 dielectric = energy(pbr.reflectance);
  const Float3 mirrored = load(sums.mirrored, i);
  terms.specular = terms.specular * (thrice(one) + f0 * (lost / (one - lost)));
  terms.ambient = mix(terms.ambient * (thrice(one) - dielectric) + mirrored * dielectric,
                      mirrored * energy(ambient_color), pbr.metallic);
  return terms;
}

/// The terms of the GGX points that start at `i`. `colors` has their base, ambient and emissive colours. The layers
/// are mixed as glTF's appendix B and its extensions have it.
HWY_INLINE Terms pbr_terms(const Lighting& lighting, const ShadingPoints& points, const Gloss& gloss,
                           const LightSums& sums, const Terms& colors, std::size_t i) {
  const Float one = all(1.0F);
  const PbrLanes pbr = pbr_at(lighting, points, has_ggx(gloss, i), i);
  const Float3 to_eye = load(points.to_eye, i);
  const Float n_dot_v = saturate(dot(load(points.normal, i), to_eye));
  const Float3 f0 = mix(pbr.reflectance, colors.diffuse, pbr.metallic);
  const Float3 f90 = thrice(pbr.specular_strength + (one - pbr.specular_strength) * pbr.metallic);

  // What Fresnel's factor reflects does not reach the diffuse layer. Karis takes it from all of F0.
  const Mask is_schlick = has_model(gloss, i, SpecularModel::ggx_schlick);
  const Mask is_three_js = has_model(gloss, i, SpecularModel::ggx_three_js);
  const Float3 taken =
      select(is_schlick, f0, select(is_three_js, pbr.reflectance, thrice(max_component(pbr.reflectance))));
  const Float3 taken_grazing = select(is_schlick, f90, thrice(pbr.specular_strength));
  const Float3 reaching =
      (thrice(one) - taken) * load(sums.diffuse, i) - (taken_grazing - taken) * load(sums.diffuse_grazing, i);
  Terms terms{colors.diffuse * max(reaching, thrice(zero())) * ((one - pbr.metallic) * (one - pbr.transmission)),
              colors.ambient * load(sums.ambient, i) * (one - pbr.transmission * (one - pbr.metallic)),
              f0 * load(sums.specular, i) + (f90 - f0) * load(sums.grazing, i), colors.emissive};
  if (any(is_three_js)) {
    const Terms other =
        in_three_js(terms, pbr, colors.ambient, f0, f90.x, albedos_of(ggx_table(), gloss.shape, n_dot_v, i), sums, i);
    terms.ambient = select(is_three_js, other.ambient, terms.ambient);
    terms.specular = select(is_three_js, other.specular, terms.specular);
  }
  const auto cover = [&](Float share, const Float3& layer) HWY_ATTR {
    terms = {terms.diffuse * (one - share), terms.ambient * (one - share), terms.specular * (one - share) + layer,
             terms.emissive};
  };
  if (gloss.has_sheen)
    cover(saturate(max_component(pbr.sheen) * albedos_of(sheen_table(), gloss.sheen_roughness, n_dot_v, i).x),
          pbr.sheen * load(sums.sheen, i));
  if (gloss.has_clearcoat) {
    const Float fresnel =
        pbr.clearcoat *
        (all(0.04F) + all(0.96F) * fifth_power(one - saturate(dot(clearcoat_normal(points, i), to_eye))));
    cover(fresnel, load(sums.clearcoat, i) * fresnel);
    terms.emissive = terms.emissive * (one - fresnel);
  }
  return terms;
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
