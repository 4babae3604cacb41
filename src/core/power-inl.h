// Powers in SIMD lanes. Highway compiles this file once for each instruction set, hence the toggling guard.
#if defined(LAMBENT_CORE_POWER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAMBENT_CORE_POWER_INL_H
#undef LAMBENT_CORE_POWER_INL_H
#else
#define LAMBENT_CORE_POWER_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>

#include "core/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// max(1 - gap, 0) ^ exponent, with 0^0 = 1, for arguments that are not negative. Results below 4e-11 are 0.
/// The base comes as its gap to 1 because a large exponent magnifies the digits that 1 - gap would lose.
HWY_INLINE Float power_of_one_minus(Float gap, Float exponent) {
  const Float at_zero = select(exponent == zero(), all(1.0F), zero());
  const Mask matters = hn::And(gap < all(1.0F), gap * exponent < all(24.0F));  // (1 - g)^n <= e^(-g n)
  if (!any(matters)) return at_zero;
  const Float logarithm = hn::Log1p(float_tag, select(matters, hn::Neg(gap), zero()));
  return select(matters, hn::Exp(float_tag, hn::Max(exponent * logarithm, all(-80.0F))), at_zero);
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
