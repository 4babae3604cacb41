// Tone maps and fog. Highway compiles this file once for each instruction set, hence the toggling guard.
#if defined(LAMBENT_SHADING_FINISH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAMBENT_SHADING_FINISH_INL_H
#undef LAMBENT_SHADING_FINISH_INL_H
#else
#define LAMBENT_SHADING_FINISH_INL_H
#endif

#include "core/power-inl.h"
#include "shading/lighting.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// From Reinhard and others, "Photographic Tone Reproduction for Digital Images", 2002, for each channel.
HWY_INLINE Float3 reinhard(const Float3& color) {
  return for_each_component(color, [](Float x) HWY_ATTR { return x / (x + all(1.0F)); });
}

HWY_INLINE Float3 exponential(const Float3& color) {
  return for_each_component(color, [](Float x) HWY_ATTR {
    return all(1.0F) - exp2(hn::Min(x, all(64.0F)) * all(-std::numbers::log2e_v<float>));
  });
}

/// Stephen Hill's fit to the ACES transforms, with the gain of 1 / 0.6 that three.js gives it. Matrices are by column.
HWY_INLINE Float3 aces(const Float3& color) {
  const glm::mat3 to_aces{0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777};
  const glm::mat3 from_aces{1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602};
  return from_aces * for_each_component(to_aces * color * all(1 / 0.6F), [](Float x) HWY_ATTR {
           return (x * (x + all(0.0245786F)) - all(0.000090537F)) /
                  (x * (x * all(0.983729F) + all(0.432951F)) + all(0.238081F));
         });
}

/// Troy Sobotka's AgX, with the primaries and the polynomial that Filament and three.js use.
HWY_INLINE Float3 agx(const Float3& color) {
  const glm::mat3 to_rec2020{0.6274, 0.0691, 0.0164, 0.3293, 0.9195, 0.0880, 0.0433, 0.0113, 0.8956};
  const glm::mat3 from_rec2020{1.6605, -0.1246, -0.0182, -0.5876, 1.1329, -0.1006, -0.0728, -0.0083, 1.1187};
  const glm::mat3 inset{0.85662715, 0.13731897, 0.11189821, 0.09512124, 0.76124199,
                        0.07679942, 0.04825161, 0.10143904, 0.81130237};
  const glm::mat3 outset{1.12710058,  -0.14132976, -0.14132976, -0.11060664, 1.15782370,
                         -0.11060664, -0.01649394, -0.01649394, 1.25193641};
  const Float3 curved = for_each_component(inset * (to_rec2020 * color), [](Float linear) HWY_ATTR {
    constexpr float lowest_stop = -12.47393F;
    constexpr float stops = 16.5F;
    const Float x = saturate((log2(linear, linear - all(1.0F)) - all(lowest_stop)) / all(stops));
    Float sum = zero();
    for (const float coefficient : {15.5F, -40.14F, 31.96F, -6.868F, 0.4298F, 0.1191F, -0.00232F})
      sum = sum * x + all(coefficient);
    return sum;
  });
  return from_rec2020 * decoded(outset * curved, {.gamma = 2.2});
}

/// From the specification of the Khronos PBR Neutral tone mapper.
HWY_INLINE Float3 neutral(const Float3& color) {
  constexpr float reflectance = 0.04F;
  constexpr float knee = 0.8F - reflectance;
  constexpr float desaturation = 0.15F;
  const Float least = hn::Min(hn::Min(color.x, color.y), hn::Min(color.z, all(2 * reflectance)));
  const Float3 lowered = color - thrice(least - square(least) / all(4 * reflectance));
  const Float peak = hn::Max(max_component(lowered), all(knee));
  const Float compressed = all(1.0F) - square(all(1 - knee)) / (peak + all(1 - 2 * knee));
  const Float hue_share = all(1.0F) / ((peak - compressed) * all(desaturation) + all(1.0F));
  return (lowered * (hue_share / peak) + thrice(all(1.0F) - hue_share)) * compressed;
}

HWY_INLINE Float3 tone_mapped(const Float3& color, ToneMap tone_map) {
  if (tone_map == ToneMap::none) return color;
  const Float3 finite = min(max(color, thrice(zero())), thrice(all(1e9F)));
  const Float3 mapped = tone_map == ToneMap::reinhard  ? reinhard(finite)
                        : tone_map == ToneMap::aces    ? aces(finite)
                        : tone_map == ToneMap::agx     ? agx(finite)
                        : tone_map == ToneMap::neutral ? neutral(finite)
                                                       : exponential(finite);
  return for_each_component(mapped, [](Float x) HWY_ATTR { return saturate(x); });
}

/// The share of the fog's colour at a view depth, from OpenGL 2.1, section 3.10, and three.js for the smoothstep.
HWY_INLINE Float fog_share(const Fog& fog, Float depth) {
  if (has_density(fog)) {
    const Float thickness = hn::Abs(depth) * all(static_cast<float>(fog.density));
    return all(1.0F) -
           exp2((fog.form == FogForm::exp2 ? square(thickness) : thickness) * all(-std::numbers::log2e_v<float>));
  }
  const Float share =
      (depth - all(static_cast<float>(fog.near))) * all(static_cast<float>(1 / std::max(fog.far - fog.near, 1e-30)));
  return fog.form == FogForm::smoothstep ? smoothstep(share) : saturate(share);
}

/// A point in a mirror only fades, since the mirror's own point adds the fog's colour.
HWY_INLINE Float3 fogged(const Finish& finish, const Float3& color, Float depth, bool in_mirror) {
  if (!finish.fog) return color;
  const Float share = fog_share(*finish.fog, depth);
  const Float3 fog_color = encoded(all(in_mirror ? Vec3f{0} : Vec3f{finish.fog->color}), finish.fog_encoding);
  return decoded(encoded(color, finish.fog_encoding) * (all(1.0F) - share) + fog_color * share, finish.fog_encoding);
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
