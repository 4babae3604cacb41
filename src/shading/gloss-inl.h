// The BRDFs of a block of points. Highway compiles this file once for each instruction set, hence the toggling guard.
#if defined(LAMBENT_SHADING_GLOSS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAMBENT_SHADING_GLOSS_INL_H
#undef LAMBENT_SHADING_GLOSS_INL_H
#else
#define LAMBENT_SHADING_GLOSS_INL_H
#endif

#include <span>

#include "shading/brdfs/brdf-inl.h"
#include "shading/lighting.h"
// Each may build on those before it.
#include "shading/brdfs/blinn-inl.h"
#include "shading/brdfs/blinn_schlick-inl.h"
#include "shading/brdfs/ggx-inl.h"
#include "shading/brdfs/phong-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// What shapes the lobes of each point of a block.
struct Gloss {
  Floats shape;  ///< its shininess or roughness, with its tint
  Ints model;    ///< a `SpecularModel`, or `no_highlight`
  std::array<bool, specular_model_count> is_used;
  // Whether some point has them.
  bool has_fresnel, has_ggx, has_clearcoat, has_sheen;
  // Only with `has_ggx`. A point without such a layer has 0.
  Floats clearcoat_roughness;
  Floats sheen_roughness;
};

inline constexpr std::int32_t no_highlight = -1;

/// Calls `visit` with each BRDF that some point of the block has.
template <typename Visit>
HWY_INLINE void for_each_brdf(const Gloss& gloss, const Visit& visit) {
  const auto if_used = [&](auto brdf) HWY_ATTR {
    if (gloss.is_used[static_cast<std::size_t>(brdf.model)]) visit(brdf);
  };
  if_used(Blinn{});
  if_used(Phong{});
  if_used(BlinnSchlick{});
  if_used(Ggx{});
  if_used(GgxSchlick{});
  if_used(GgxThreeJs{});
}

HWY_INLINE Mask has_model(const Gloss& gloss, std::size_t i, SpecularModel model) {
  return equals(load(gloss.model, i), static_cast<std::int32_t>(model));
}

HWY_INLINE Mask has_point(const ShadingPoints& points, std::size_t i) {
  return hn::Not(equals(load(points.material, i), no_material));
}

HWY_INLINE Mask has_ggx(const Gloss& gloss, std::size_t i) {
  return hn::RebindMask(float_tag, load(gloss.model, i) > all(static_cast<std::int32_t>(SpecularModel::ggx) - 1));
}

HWY_INLINE Float all(double value) { return all(static_cast<float>(value)); }

/// `value` times its tint, if the points have those.
template <typename Value, typename Column>
HWY_INLINE Value with_tint(const Value& value, const ShadingPoints& points, Column PbrTints::*tint, std::size_t i) {
  return points.pbr_tints.empty() ? value : value * load(points.pbr_tints[0].*tint, i);
}

HWY_INLINE Float3 clearcoat_normal(const ShadingPoints& points, std::size_t i) {
  return load(points.pbr_tints.empty() ? points.normal : points.pbr_tints[0].clearcoat_normal, i);
}

/// Fills in the roughnesses of the GGX points.
HWY_INLINE void find_roughnesses(const Lighting& lighting, const ShadingPoints& points, Gloss& gloss) {
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    Float shape = load(gloss.shape, i);
    Float clearcoat = zero();
    Float sheen = zero();
    for_each_id(points.material, i, has_ggx(gloss, i), [&](std::size_t id, Mask these) HWY_ATTR {
      const Pbr& pbr = lighting.materials[id].pbr;
      const Float added = points.pbr_tints.empty() ? zero() : load(points.pbr_tints[0].added_roughness, i);
      const auto roughness = [&](double value, Floats PbrTints::*tint) HWY_ATTR {
        return hn::Min(hn::Max(with_tint(all(value), points, tint, i), all(least_roughness)) + added, all(1.0F));
      };
      shape = select(these, roughness(pbr.roughness, &PbrTints::roughness), shape);
      if (pbr.clearcoat > 0)
        clearcoat = select(these, roughness(pbr.clearcoat_roughness, &PbrTints::clearcoat_roughness), clearcoat);
      if (pbr.sheen != Color{0})
        sheen = select(these, roughness(pbr.sheen_roughness, &PbrTints::sheen_roughness), sheen);
    });
    store(gloss.shape, i, shape);
    store(gloss.clearcoat_roughness, i, clearcoat);
    store(gloss.sheen_roughness, i, sheen);
    gloss.has_clearcoat = gloss.has_clearcoat || any(clearcoat > zero());
    gloss.has_sheen = gloss.has_sheen || any(sheen > zero());
  }
}

/// Unless `even_if_black`, a Phong material without a specular colour has no highlight.
HWY_INLINE void find_gloss(const Lighting& lighting, const ShadingPoints& points, bool even_if_black, Gloss& gloss) {
  gloss.is_used = {};
  gloss.has_fresnel = gloss.has_ggx = gloss.has_clearcoat = gloss.has_sheen = false;
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    Float shininess = zero();
    Int model = all(no_highlight);
    for_each_id(points.material, i, has_point(points, i), [&](std::size_t id, Mask these) HWY_ATTR {
      const MaterialConstants& material = lighting.materials[id];
      if (!even_if_black && !is_ggx(material.specular_model) && material.colors[ks] == Vec3f{0}) return;
      shininess = select(these, all(material.shininess), shininess);
      model = select(these, all(static_cast<std::int32_t>(material.specular_model)), model);
      gloss.is_used[static_cast<std::size_t>(material.specular_model)] = true;
      gloss.has_fresnel = gloss.has_fresnel || has_fresnel(material.specular_model);
      gloss.has_ggx = gloss.has_ggx || is_ggx(material.specular_model);
    });
    store(gloss.shape, i, points.tinted ? shininess * load(points.shininess_tint, i) : shininess);
    store(gloss.model, i, model);
  }
  if (gloss.has_ggx) find_roughnesses(lighting, points, gloss);
}

HWY_INLINE void add(Floats3& sum, std::size_t i, const Float3& light) { store(sum, i, load(sum, i) + light); }

/// The sums that an ambient light does not add to.
inline constexpr std::array phong_sums{&LightSums::diffuse, &LightSums::specular, &LightSums::grazing};
inline constexpr std::array ggx_sums{&LightSums::diffuse_grazing, &LightSums::clearcoat, &LightSums::sheen};

/// The lobes of a surface, which a light may reach in different colours.
enum class Part : std::uint8_t { diffuse, highlight, clearcoat, sheen };

/// Adds to the sums all but Lambert's term, for light from one direction at each point. `runs` are the first samples of
/// the vectors that it reaches, and `arriving(part, i)` is its colour there. Each step is a loop of its own, so that
/// the CPU can overlap the long chains of roots and powers of neighbouring points.
template <typename Arriving>
HWY_INLINE void add_lobes(const ShadingPoints& points, const Gloss& gloss, const Floats3& to_light,
                          std::span<const std::size_t> runs, const Arriving& arriving, LightSums& sums) {
  const auto directions = [&](std::size_t i) HWY_ATTR {
    return Directions{load(points.normal, i), load(to_light, i), load(points.to_eye, i)};
  };
  for_each_brdf(gloss, [&](auto brdf) HWY_ATTR {
    Floats gaps;
    for (const std::size_t i : runs) store(gaps, i, brdf.gap(directions(i)));
    for (const std::size_t i : runs) {
      const Directions at = directions(i);
      const Lobe lobe = brdf.eval(at, load(gaps, i), load(gloss.shape, i));
      const auto own = [&](Float factor) HWY_ATTR { return select(has_model(gloss, i, brdf.model), factor, zero()); };
      const Float3 light = arriving(Part::highlight, i);
      add(sums.specular, i, light * own(lobe.highlight));
      if (has_fresnel(brdf.model)) add(sums.grazing, i, light * own(lobe.highlight * lobe.fresnel));
      if (is_ggx(brdf.model))
        add(sums.diffuse_grazing, i, arriving(Part::diffuse, i) * own(saturate(dot(at.n, at.l)) * lobe.fresnel));
    }
  });
  for (const std::size_t i : gloss.has_clearcoat ? runs : runs.first(0)) {
    const Directions at{clearcoat_normal(points, i), load(to_light, i), load(points.to_eye, i)};
    const Float roughness = load(gloss.clearcoat_roughness, i);
    add(sums.clearcoat, i,
        arriving(Part::clearcoat, i) * select(roughness > zero(), Ggx::highlight(at, Ggx::gap(at), roughness), zero()));
  }
  for (const std::size_t i : gloss.has_sheen ? runs : runs.first(0)) {
    const Float roughness = load(gloss.sheen_roughness, i);
    add(sums.sheen, i,
        arriving(Part::sheen, i) * select(roughness > zero(), sheen_lobe(directions(i), roughness), zero()));
  }
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
