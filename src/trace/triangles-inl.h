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

/// Plain copies are several times quicker than gather instructions on many CPUs.
template <typename Value>
HWY_INLINE Corners fetch(const std::vector<Value>& values, const std::vector<Triangle>& indices,
                         const TriangleLanes& triangles) {
  if (triangles.same) {
    const Triangle& corner = indices[triangles.first];
    return {all(values[corner.x]), all(values[corner.y]), all(values[corner.z])};
  }
  const LaneValues<std::int32_t> index = spill(triangles.index);
  std::array<std::array<LaneValues<float>, 3>, 3> parts;
  for (std::size_t k = 0; k < lane_count; ++k) {
    const Triangle corner = indices[static_cast<std::size_t>(index[k])];
    const auto copy = [k](const Value& value, std::array<LaneValues<float>, 3>& to) {
      to[0][k] = value.x;
      to[1][k] = value.y;
      if constexpr (Value::length() > 2) to[2][k] = value.z;
    };
    copy(values[corner.x], parts[0]);
    copy(values[corner.y], parts[1]);
    copy(values[corner.z], parts[2]);
  }
  const auto at = [&](std::size_t corner) HWY_ATTR {
    return Float3{load(parts[corner][0]), load(parts[corner][1]),
                  Value::length() > 2 ? load(parts[corner][2]) : zero()};
  };
  return {at(0), at(1), at(2)};
}

template <typename Value>
HWY_INLINE Corners fetch(const Attribute<Value>& attribute, const Mesh& mesh, const TriangleLanes& triangles) {
  return fetch(attribute.values, indices_of(attribute, mesh), triangles);
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
