#include "shading/lighting.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "shading/shade.cpp"
#include <hwy/foreach_target.h>

#include "shading/equation-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

void shade_lanes(const Lighting& lighting, const ShadingPoints& points, Floats3& colors) {
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Mask active = hn::Not(equals(load(points.material, i), no_material));
    if (!any(active)) continue;
    const Terms terms = terms_at(lighting, points, i, active);
    Float3 color = terms.emissive + terms.ambient + terms.diffuse + terms.specular;
    if (lighting.clamp) color = min(color, thrice(all(1.0F)));
    const Float3 before = load(colors, i);
    store(colors, i, select(active, before + color * load(points.weight, i), before));
  }
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(shade_lanes);

void shade(const Lighting& lighting, const ShadingPoints& points, Floats3& colors) {
  HWY_DYNAMIC_DISPATCH(shade_lanes)(lighting, points, colors);
}

}  // namespace lambent
#endif
