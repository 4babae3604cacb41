HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// Schlick's (1 - V.H) ^ 5, in the form that Karis gives in "Real Shading in Unreal Engine 4", 2013.
HWY_INLINE Float karis_fresnel(const Directions& at) {
  const Float v_dot_h = saturate(dot(at.v, normalize(at.l + at.v)));
  return exp2((all(-5.55473F) * v_dot_h - all(6.98316F)) * v_dot_h);
}

/// Blinn's highlight as three.js has it: max(N.L, 0) (shininess + 2) / 8 times as strong, with Fresnel's factor.
struct BlinnSchlick : Blinn {
  static constexpr SpecularModel model = SpecularModel::blinn_schlick;

  static HWY_INLINE Lobe eval(const Directions& at, Float gap, Float shininess) {
    const Float energy = hn::Max(dot(at.n, at.l), zero()) * (shininess + all(2.0F)) * all(0.125F);
    return {power_of_one_minus(gap, shininess) * energy, karis_fresnel(at)};
  }
};

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
