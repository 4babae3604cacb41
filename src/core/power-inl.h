// Powers and angles in SIMD lanes. Highway compiles this file once for each instruction set, hence the toggling guard.
#if defined(LAMBENT_CORE_POWER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAMBENT_CORE_POWER_INL_H
#undef LAMBENT_CORE_POWER_INL_H
#else
#define LAMBENT_CORE_POWER_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>

#include "core/color.h"
#include "core/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// 1 + x / first (1 + x / (first + 1) (...)), up to x / last: the exponential series in Horner's form.
template <int first, int last>
HWY_INLINE Float exponential_series(Float x) {
  if constexpr (first > last) {
    return all(1.0F);
  } else {
    return hn::MulAdd(x * all(1.0F / first), exponential_series<first + 1, last>(x), all(1.0F));
  }
}

/// The logarithm of x, which is not negative. `excess` is x - 1, which the caller may know to more digits than x shows.
HWY_INLINE Float log2(Float x, Float excess) {
  // x = 2^k m with m from sqrt(1/2) to sqrt(2), and ln m = 2 atanh((m - 1) / (m + 1)).
  const Int bits = hn::BitCast(int_tag, x);
  const Int k = hn::ShiftRight<23>(bits - hn::BitCast(int_tag, all(std::numbers::sqrt2_v<float> / 2)));
  const Float m_less_one =
      select(equals(k, 0), excess, hn::BitCast(float_tag, bits - hn::ShiftLeft<23>(k)) - all(1.0F));
  const Float s = m_less_one / (m_less_one + all(2.0F));
  const Float q = s * s;
  const Float atanh =
      s * (all(1.0F) + q * (all(1.0F / 3) + q * (all(1.0F / 5) + q * (all(1.0F / 7) + q * all(1.0F / 9)))));
  return hn::ConvertTo(float_tag, k) + atanh * all(2 * std::numbers::log2e_v<float>);
}

/// 2 ^ x, kept from 2^-60 to 2^60.
HWY_INLINE Float exp2(Float x) {
  const Float kept = hn::Clamp(x, all(-60.0F), all(60.0F));
  const Int whole = hn::NearestInt(kept);
  const Float rest =
      exponential_series<1, 7>((kept - hn::ConvertTo(float_tag, whole)) * all(std::numbers::ln2_v<float>));
  return hn::BitCast(float_tag, hn::BitCast(int_tag, rest) + hn::ShiftLeft<23>(whole));
}

/// base ^ exponent to a few units in the last place, for a base and an exponent that are not negative.
HWY_INLINE Float power(Float base, Float exponent) { return exp2(exponent * log2(base, base - all(1.0F))); }

/// max(1 - gap, 0) ^ exponent, with 0^0 = 1, for an exponent that is not negative. A result below 4e-11 may be 0.
/// The base comes as its gap to 1 because a large exponent magnifies the digits that 1 - gap would lose.
HWY_INLINE Float power_of_one_minus(Float gap, Float exponent) {
  const Float at_zero = select(exponent == zero(), all(1.0F), zero());
  const Mask matters = hn::And(gap < all(1.0F), gap * exponent < all(24.0F));  // (1 - g)^n <= e^(-g n)
  if (!any(matters)) return at_zero;
  const Float used = select(matters, gap, zero());
  return select(matters, exp2(exponent * log2(all(1.0F) - used, hn::Neg(used))), at_zero);
}

/// The cosine and the sine of so many turns.
HWY_INLINE std::array<Float, 2> on_circle(Float turns) {
  const Float angle = turns * all(2 * std::numbers::pi_v<float>);
  return {hn::Cos(float_tag, angle), hn::Sin(float_tag, angle)};
}

/// As `encode` and `decode` in core/color.h. Above 1 the curves carry on.
HWY_INLINE Float encoded(Float linear, Encoding encoding) {
  if (encoding == Encoding::linear) return linear;
  if (!encoding.is_srgb)
    return select(linear > zero(), power(linear, all(static_cast<float>(1 / encoding.gamma))), zero());
  return select(linear <= all(0.0031308F), linear * all(12.92F),
                power(linear, all(1 / 2.4F)) * all(1.055F) - all(0.055F));
}

HWY_INLINE Float decoded(Float stored, Encoding encoding) {
  if (encoding == Encoding::linear) return stored;
  if (!encoding.is_srgb) return select(stored > zero(), power(stored, all(static_cast<float>(encoding.gamma))), zero());
  return select(stored <= all(0.04045F), stored / all(12.92F), power((stored + all(0.055F)) / all(1.055F), all(2.4F)));
}

HWY_INLINE Float3 encoded(const Float3& linear, Encoding encoding) {
  return {encoded(linear.x, encoding), encoded(linear.y, encoding), encoded(linear.z, encoding)};
}

HWY_INLINE Float3 decoded(const Float3& stored, Encoding encoding) {
  return {decoded(stored.x, encoding), decoded(stored.y, encoding), decoded(stored.z, encoding)};
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
