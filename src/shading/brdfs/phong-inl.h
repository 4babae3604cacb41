HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// max(R.V, 0) ^ shininess, from Phong, "Illumination for Computer Generated Pictures", 1975.
struct Phong {
  static constexpr SpecularModel model = SpecularModel::phong;

  static HWY_INLINE Float gap(const Directions& at) {
    return gap_between(reflected(at.n, at.l), at.v) + square(dot(at.n, at.l)) * (shortfall_of(at.n) * all(2.0F));
  }

  static HWY_INLINE Lobe eval(const Directions& /*at*/, Float gap, Float shininess) {
    return {power_of_one_minus(gap, shininess), zero()};
  }

  static HWY_INLINE Float alpha(Float shininess) { return hn::Sqrt(all(1.0F) / (shininess * all(2.0F) + all(1.0F))); }
};

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
