// Reading triangles into lanes. Highway compiles this file once for each instruction set, hence the toggling guard.
#if defined(LAMBENT_TRACE_TRIANGLES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAMBENT_TRACE_TRIANGLES_INL_H
#undef LAMBENT_TRACE_TRIANGLES_INL_H
#else
#define LAMBENT_TRACE_TRIANGLES_INL_H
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

/// The bits of the rows at `index`, which have two or three numbers of four bytes each. Rows are loaded as four
/// numbers, which would reach past the last one.
template <typename Row>
HWY_INLINE Float3 load_rows(const std::vector<Row>& rows, Int index) {
  constexpr bool has_z = Row::length() == 3;
  const auto* numbers = reinterpret_cast<const float*>(rows.data());
  const Int offset = has_z ? index + index + index : index + index;
  if (any(equals(index, static_cast<std::int32_t>(rows.size() - 1)))) [[unlikely]] {
    return {hn::GatherIndex(float_tag, numbers, offset), hn::GatherIndex(float_tag, numbers + 1, offset),
            has_z ? hn::GatherIndex(float_tag, numbers + 2, offset) : zero()};
  }
  LaneValues<std::int32_t> offsets = spill(offset);
  asm("" : "+m"(offsets));  // else GCC takes each out of the vector, which is slower than reading it back
  const Float3 row = transposed([&](std::size_t lane) HWY_ATTR { return quad_at(numbers + offsets[lane]); });
  return {row.x, row.y, has_z ? row.z : zero()};
}

template <typename Value>
HWY_INLINE Corners gather(const std::vector<Value>& values, const std::vector<Triangle>& indices, Int triangles) {
  const Float3 corners = load_rows(indices, triangles);
  return {load_rows(values, hn::BitCast(int_tag, corners.x)), load_rows(values, hn::BitCast(int_tag, corners.y)),
          load_rows(values, hn::BitCast(int_tag, corners.z))};
}

template <typename Value>
HWY_INLINE Corners fetch(const std::vector<Value>& values, const std::vector<Triangle>& indices,
                         const TriangleLanes& triangles) {
  if (!triangles.same) return gather(values, indices, triangles.index);
  const Triangle& corner = indices[triangles.first];
  return {all(values[corner.x]), all(values[corner.y]), all(values[corner.z])};
}

template <typename Value>
HWY_INLINE Corners fetch(const Attribute<Value>& attribute, const Mesh& mesh, const TriangleLanes& triangles) {
  return fetch(attribute.values, indices_of(attribute, mesh), triangles);
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
