// Reading triangles into lanes. Highway compiles this file once for each instruction set, hence the toggling guard.
#if defined(LAMBENT_RENDER_TRIANGLES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAMBENT_RENDER_TRIANGLES_INL_H
#undef LAMBENT_RENDER_TRIANGLES_INL_H
#else
#define LAMBENT_RENDER_TRIANGLES_INL_H
#endif

#include "core/lanes-inl.h"
#include "scene/mesh.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

/// One triangle of a mesh in each lane.
struct TriangleLanes {
  Int index;
  std::size_t first;  ///< the triangle of the first lane in use
  bool same;          ///< all lanes hold that one, so its values can be broadcast rather than gathered
};

/// Lanes that are not `active` repeat one that is, so that reading through them is safe.
HWY_INLINE TriangleLanes triangle_lanes(const Ints& triangles, std::size_t i, Mask active) {
  const std::int32_t first = triangles[i + first_lane(active)];
  const Int index = select(active, load(triangles, i), all(first));
  return {index, static_cast<std::size_t>(first), hn::AllTrue(float_tag, equals(index, first))};
}

/// A value at each of a triangle's corners.
struct Corners {
  Float3 a, b, c;
};

/// `weights` holds the share of each corner.
HWY_INLINE Float3 blend(const Corners& corners, const Float3& weights) {
  return corners.a * weights.x + corners.b * weights.y + corners.c * weights.z;
}

/// As `blend`, and exact in any component that the corners share.
HWY_INLINE Float3 interpolate(const Corners& corners, const Float3& weights) {
  return corners.a + ((corners.b - corners.a) * weights.y + (corners.c - corners.a) * weights.z);
}

HWY_INLINE Float3 all(const Vec2f& v) { return {all(v.x), all(v.y), zero()}; }

HWY_INLINE Float3 gather(const std::vector<Vec2f>& values, Int index) {
  const Int offset = index + index;
  return {hn::GatherIndex(float_tag, &values[0].x, offset), hn::GatherIndex(float_tag, &values[0].y, offset), zero()};
}

template <typename Value>
HWY_INLINE Corners fetch(const std::vector<Value>& values, const std::vector<Triangle>& indices,
                         const TriangleLanes& triangles) {
  if (triangles.same) {
    const Triangle& corner = indices[triangles.first];
    return {all(values[corner.x]), all(values[corner.y]), all(values[corner.z])};
  }
  const auto* flat = reinterpret_cast<const std::int32_t*>(indices.data());
  const Int offset = triangles.index + triangles.index + triangles.index;
  return {gather(values, hn::GatherIndex(int_tag, flat, offset)),
          gather(values, hn::GatherIndex(int_tag, flat + 1, offset)),
          gather(values, hn::GatherIndex(int_tag, flat + 2, offset))};
}

template <typename Value>
HWY_INLINE Corners fetch(const Attribute<Value>& attribute, const Mesh& mesh, const TriangleLanes& triangles) {
  return fetch(attribute.values, indices_of(attribute, mesh), triangles);
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
