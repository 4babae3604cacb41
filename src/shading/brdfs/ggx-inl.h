HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

HWY_INLINE Float fifth_power(Float x) { return square(square(x)) * x; }

/// Schlick's (1 - V.H) ^ 5.
HWY_INLINE Float schlick_fresnel(const Directions& at) {
  return fifth_power(saturate(gap_between(at.v, normalize(at.l + at.v))));
}

/// GGX's D times pi, from the gap 1 - N.H, which keeps the digits of a narrow lobe. `a2` is roughness ^ 4.
HWY_INLINE Float ggx_distribution(Float gap, Float a2) {
  return a2 / square(a2 + gap * (all(2.0F) - gap) * (all(1.0F) - a2));
}

/// The root in Smith's masking function for a direction with that cosine.
HWY_INLINE Float smith_root(Float cosine, Float a2) { return hn::Sqrt(a2 + (all(1.0F) - a2) * square(cosine)); }

/// The microfacet BRDF of glTF 2.0, appendix B, times pi N.L. Smith's masking and shadowing are height-correlated.
struct Ggx : Blinn {
  static constexpr SpecularModel model = SpecularModel::ggx;

  static HWY_INLINE Float highlight(const Directions& at, Float gap, Float roughness) {
    const Float a2 = square(square(roughness));
    const Float n_dot_l = saturate(dot(at.n, at.l));
    const Float n_dot_v = saturate(dot(at.n, at.v));
    const Float divisor = n_dot_l * smith_root(n_dot_v, a2) + n_dot_v * smith_root(n_dot_l, a2);
    return ggx_distribution(gap, a2) * n_dot_l * all(0.5F) / hn::Max(divisor, all(1e-12F));
  }

  static HWY_INLINE Lobe eval(const Directions& at, Float gap, Float roughness) {
    return {highlight(at, gap, roughness), schlick_fresnel(at)};
  }

  static HWY_INLINE Float alpha(Float roughness) { return square(roughness); }
};

/// With Schlick's form of masking, from Karis, "Real Shading in Unreal Engine 4", 2013.
struct GgxSchlick : Ggx {
  static constexpr SpecularModel model = SpecularModel::ggx_schlick;

  static HWY_INLINE Lobe eval(const Directions& at, Float gap, Float roughness) {
    const Float k = square(roughness + all(1.0F)) * all(0.125F);
    const auto masking = [&](const Float3& direction)
                             HWY_ATTR { return saturate(dot(at.n, direction)) * (all(1.0F) - k) + k; };
    const Float n_dot_l = saturate(dot(at.n, at.l));
    const Float cosines = n_dot_l * saturate(dot(at.n, at.v));
    const Float share =
        cosines / (cosines * all(4.0F) + all(1e-4F));  // 1 / 4, but for LearnOpenGL's guard against 0 / 0
    return {ggx_distribution(gap, square(square(roughness))) * n_dot_l * share / (masking(at.l) * masking(at.v)),
            schlick_fresnel(at)};
  }
};

/// The MeshStandardMaterial of three.js. What else sets it apart is in shading/pbr_terms-inl.h.
struct GgxThreeJs : Ggx {
  static constexpr SpecularModel model = SpecularModel::ggx_three_js;

  static HWY_INLINE Lobe eval(const Directions& at, Float gap, Float roughness) {
    return {highlight(at, gap, roughness), karis_fresnel(at)};
  }
};

/// The lobe of cloth, times pi N.L: the D of Estevez and Kulla, "Production Friendly Microfacet Sheen BRDF", 2017, and
/// the V of Neubelt and Pettineo, "Crafting a Next-Gen Material Pipeline for The Order: 1886", 2013.
HWY_INLINE Float sheen_lobe(const Directions& at, Float roughness) {
  const Float exponent = all(1.0F) / square(roughness);
  const Float gap = Blinn::gap(at);
  const Float n_dot_l = saturate(dot(at.n, at.l));
  const Float n_dot_v = saturate(dot(at.n, at.v));
  const Float distribution = (exponent + all(2.0F)) * power(gap * (all(2.0F) - gap), exponent * all(0.5F)) * all(0.5F);
  return distribution * n_dot_l / hn::Max((n_dot_l + n_dot_v - n_dot_l * n_dot_v) * all(4.0F), all(1e-6F));
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
