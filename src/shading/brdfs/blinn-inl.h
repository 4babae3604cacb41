HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// max(N.H, 0) ^ shininess, from Blinn, "Models of Light Reflection for Computer Synthesized Pictures", 1977.
struct Blinn {
  static constexpr SpecularModel model = SpecularModel::blinn;

  static HWY_INLINE Float gap(const Directions& at) {
    const Float3 halfway = at.l + at.v;
    const Float gap = gap_between(at.n, normalize(halfway)) + shortfall_of(at.n) * all(0.5F);
    return select(dot(at.n, halfway) > zero(), gap, all(1.0F));
  }

  static HWY_INLINE Lobe eval(const Directions& /*at*/, Float gap, Float shininess) {
    return {power_of_one_minus(gap, shininess), zero()};
  }

  static HWY_INLINE Float alpha(Float shininess) { return hn::Sqrt(all(2.0F) / (shininess + all(2.0F))); }
};

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
