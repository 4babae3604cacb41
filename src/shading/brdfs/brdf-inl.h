// What the BRDFs share. shading/gloss-inl.h includes the files of this folder, once for each instruction set.

#include "core/power-inl.h"
#include "scene/material.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

// A BRDF is a struct with its `model` and three functions. `gap` is 1 - cos of the angle to its highlight's peak, and
// `eval` goes on from that; they are apart so that a block can do the one for all points before the other. `alpha` is
// that of a GGX lobe about as wide, by which an environment is sampled. The `shape` of a lobe is a shininess or a
// roughness.

/// Unit vectors. (A normal that is not is used as it is.)
struct Directions {
  Float3 n, l, v;
};

/// What a BRDF makes of a light of colour 1.
struct Lobe {
  Float highlight;  ///< multiplies the specular colour
  Float fresnel;    ///< how far that colour has turned white
};

/// 1 - cos of the angle between two unit vectors, without the cancellation that 1 - a.b has when they are close.
HWY_INLINE Float gap_between(const Float3& a, const Float3& b) { return dot(a - b, a - b) * all(0.5F); }

/// R: L mirrored about N.
HWY_INLINE Float3 reflected(const Float3& n, const Float3& l) { return n * (dot(n, l) * all(2.0F)) - l; }

/// 1 - |N|^2, or 0 where that is mere rounding. With it, the gaps below hold for a normal of any length.
HWY_INLINE Float shortfall_of(const Float3& n) {
  const Float shortfall = all(1.0F) - dot(n, n);
  return select(hn::Abs(shortfall) > all(0x1p-19F), shortfall, zero());
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
