#include "shading/lighting.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "shading/shade.cpp"
#include <hwy/foreach_target.h>

#include "shading/equation-inl.h"
#include "shading/finish-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

namespace {

/// The sum of the terms times the exposure, clamped if clamping is on and no tone map follows.
HWY_INLINE Float3 lit_color(const Lighting& lighting, const Terms& terms, const ShadingPoints& points, std::size_t i) {
  const Float exposure = all(lighting.finish.exposure);
  const Float3 primary = (terms.emissive + terms.ambient + terms.diffuse) * exposure;
  const Float3 specular = terms.specular * exposure;
  if (!lighting.clamp || lighting.finish.tone_map != ToneMap::none) return primary + specular;
  const Float3 white = thrice(all(1.0F));
  const Float3 ceiling = points.tinted ? load(points.ceiling, i) : white;
  return lighting.separate_specular ? min(primary, ceiling) + min(specular, white) : min(primary + specular, ceiling);
}

HWY_INLINE Float3 one_term(const Terms& terms, Coefficient term) {
  if (term == kd) return terms.diffuse;
  if (term == ka) return terms.ambient;
  if (term == ks) return terms.specular;
  return terms.emissive;
}

/// The steps of `lighting.finish` that follow the tone map.
HWY_INLINE Float3 finished_color(const Lighting& lighting, const Float3& mapped, const ShadingPoints& points,
                                 std::size_t i) {
  const Finish& finish = lighting.finish;
  const bool is_clear = points.is_background && !points.in_mirror;
  const Float3 color = is_clear ? mapped : fogged(finish, mapped, load(points.fog_depth, i), points.in_mirror);
  if (finish.blend_encoding == Encoding::linear) return color;
  return encoded(lighting.clamp ? min(color, thrice(all(1.0F))) : color, finish.blend_encoding);
}

}  // namespace

HWY_INLINE void add_weighted(const ShadingPoints& points, std::size_t i, const Float3& color, Floats3& colors) {
  const Float3 before = load(colors, i);
  store(colors, i, select(has_point(points, i), before + color * load(points.weight, i), before));
}

/// It counts as emissive. Only in a mirror is it fogged.
void shade_background(const Lighting& lighting, const ShadingPoints& points, Floats3& colors) {
  const Background& background = lighting.backgrounds[points.in_mirror ? 1 : 0];
  for (std::size_t i = 0; i < block_size && lighting.only_term.value_or(ke) == ke; i += lane_count) {
    Float3 color = all(background.color) * load(points.emissive_tint, i);
    if (background.is_light) color = tone_mapped(color * all(lighting.finish.exposure), lighting.finish.tone_map);
    add_weighted(points, i, finished_color(lighting, color, points, i), colors);
  }
}

HWY_FLATTEN void shade_lanes(const Lighting& lighting, const ShadingPoints& points, Floats3& colors) {
  if (points.is_background) return shade_background(lighting, points, colors);
  Gloss gloss;
  LightSums sums;
  find_gloss(lighting, points, false, gloss);
  sum_lights(lighting, points, gloss, sums);
  const bool is_plain = lighting.finish == Finish{};
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    if (!any(has_point(points, i))) continue;
    const Terms terms = terms_at(lighting, points, gloss, sums, i);
    Float3 color = lighting.only_term ? one_term(terms, *lighting.only_term) : lit_color(lighting, terms, points, i);
    if (!is_plain) color = finished_color(lighting, tone_mapped(color, lighting.finish.tone_map), points, i);
    add_weighted(points, i, color, colors);
  }
}

/// Evaluates each point's own BRDF, at its own gap unless `gaps` are given.
HWY_INLINE void store_lobes(const Gloss& gloss, std::size_t i, const Directions& at, const Floats* gaps,
                            LightFactors& factors) {
  Lobe lobe{zero(), zero()};
  for_each_brdf(gloss, [&](auto brdf) HWY_ATTR {
    const Lobe own = brdf.eval(at, gaps != nullptr ? load(*gaps, i) : brdf.gap(at), load(gloss.shape, i));
    const Mask these = has_model(gloss, i, brdf.model);
    lobe = {select(these, own.highlight, lobe.highlight), select(these, own.fresnel, lobe.fresnel)};
  });
  store(factors.highlight, i, lobe.highlight);
  store(factors.fresnel, i, lobe.fresnel);
}

void find_factors_lanes(const Lighting& lighting, std::size_t index, const ShadingPoints& points,
                        LightFactors& factors) {
  const LightConstants& light = lighting.lights[index];
  Gloss gloss;
  find_gloss(lighting, points, true, gloss);
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Float3 n = load(points.normal, i);
    const Float3 l = incidence(light, load(points.position, i)).to_light;
    const Float3 v = load(points.to_eye, i);
    store(factors.to_light, i, l);
    store(factors.halfway, i, normalize(l + v));
    store(factors.reflected, i, reflected(n, l));
    store(factors.n_dot_l, i, dot(n, l));
    store(factors.attenuation, i, attenuation(light, towards(light, load(points.position, i))));
    store(factors.spot, i, spot(light, l));
    store_lobes(gloss, i, {n, l, v}, nullptr, factors);
  }
}

void eval_brdfs_lanes(const Lighting& lighting, const ShadingPoints& points, const Floats& gaps,
                      LightFactors& factors) {
  Gloss gloss;
  find_gloss(lighting, points, true, gloss);
  for (std::size_t i = 0; i < block_size; i += lane_count)
    store_lobes(gloss, i, {load(points.normal, i), load(factors.to_light, i), load(points.to_eye, i)}, &gaps, factors);
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(shade_lanes);
HWY_EXPORT(find_factors_lanes);
HWY_EXPORT(eval_brdfs_lanes);

void shade(const Lighting& lighting, const ShadingPoints& points, Floats3& colors) {
  HWY_DYNAMIC_DISPATCH(shade_lanes)(lighting, points, colors);
}

void find_factors(const Lighting& lighting, std::size_t light, const ShadingPoints& points, LightFactors& factors) {
  HWY_DYNAMIC_DISPATCH(find_factors_lanes)(lighting, light, points, factors);
}

void eval_brdfs(const Lighting& lighting, const ShadingPoints& points, const Floats& gaps, LightFactors& factors) {
  HWY_DYNAMIC_DISPATCH(eval_brdfs_lanes)(lighting, points, gaps, factors);
}

}  // namespace lambent
#endif
