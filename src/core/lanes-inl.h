// Vectors of SIMD lanes. Highway compiles this file once for each instruction set, hence the toggling guard.
#if defined(LAMBENT_CORE_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LAMBENT_CORE_LANES_INL_H
#undef LAMBENT_CORE_LANES_INL_H
#else
#define LAMBENT_CORE_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <cstring>

#include "core/block.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Float = hn::Vec<FloatTag>;
using Int = hn::Vec<IntTag>;
using Mask = hn::Mask<FloatTag>;

inline constexpr FloatTag float_tag;
inline constexpr IntTag int_tag;
inline constexpr std::size_t lane_count = hn::MaxLanes(float_tag);

/// A vector or a colour in each lane.
struct Float3 {
  Float x, y, z;
};

HWY_INLINE Float zero() { return hn::Zero(float_tag); }
HWY_INLINE Float all(float value) { return hn::Set(float_tag, value); }
HWY_INLINE Int all(std::int32_t value) { return hn::Set(int_tag, value); }
HWY_INLINE Float3 all(const Vec3f& v) { return {all(v.x), all(v.y), all(v.z)}; }
HWY_INLINE Float3 thrice(Float value) { return {value, value, value}; }

HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(float_tag, mask); }
HWY_INLINE std::size_t count(Mask mask) { return hn::CountTrue(float_tag, mask); }
HWY_INLINE Mask every_lane() { return hn::FirstN(float_tag, lane_count); }
HWY_INLINE Mask equals(Int lanes, std::int32_t value) { return hn::RebindMask(float_tag, lanes == all(value)); }

/// Bit k is set if lane k is.
HWY_INLINE std::uint32_t bits_of(Mask mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(float_tag, mask, bytes.data());
  return lane_count > 8 ? bytes[0] + 256U * bytes[1] : bytes[0];
}

/// The first lane of a mask that has one.
HWY_INLINE std::size_t first_lane(Mask mask) { return static_cast<std::size_t>(hn::FindFirstTrue(float_tag, mask)); }

/// The number in its block of each sample from `i` on.
HWY_INLINE Int sample_numbers(std::size_t i) { return hn::Iota(int_tag, static_cast<std::int32_t>(i)); }

// Loads and stores of the lanes that start at sample `i` of a block.
HWY_INLINE Float load(const Floats& column, std::size_t i) { return hn::Load(float_tag, &column[i]); }
HWY_INLINE Int load(const Ints& column, std::size_t i) { return hn::Load(int_tag, &column[i]); }
HWY_INLINE Float3 load(const Floats3& c, std::size_t i) { return {load(c.x, i), load(c.y, i), load(c.z, i)}; }
HWY_INLINE void store(Floats& column, std::size_t i, Float value) { hn::Store(value, float_tag, &column[i]); }
HWY_INLINE void store(Ints& column, std::size_t i, Int value) { hn::Store(value, int_tag, &column[i]); }
HWY_INLINE void store(Floats3& column, std::size_t i, const Float3& value) {
  store(column.x, i, value.x);
  store(column.y, i, value.y);
  store(column.z, i, value.z);
}

/// The lanes of one vector in memory, where plain code can read and write them.
template <typename T>
struct alignas(sizeof(Float)) LaneValues : std::array<T, lane_count> {};

HWY_INLINE Float load(const LaneValues<float>& values) { return hn::Load(float_tag, values.data()); }
HWY_INLINE Int load(const LaneValues<std::int32_t>& values) { return hn::Load(int_tag, values.data()); }

template <typename Lanes>
HWY_INLINE auto spill(Lanes lanes) {
  LaneValues<hn::TFromV<Lanes>> values;
  hn::Store(lanes, hn::DFromV<Lanes>{}, values.data());
  return values;
}

/// Three numbers in one register, and a fourth that is anything.
using Quad = float __attribute__((vector_size(4 * sizeof(float))));

HWY_INLINE Quad quad_at(const float* numbers) {
  Quad quad;
  std::memcpy(&quad, numbers, sizeof quad);
  return quad;
}

/// Side by side, `quad_of(lane)` for every fourth lane from `first` on.
template <typename Tag, typename QuadOf>
HWY_INLINE hn::Vec<Tag> joined_quads(Tag tag, std::size_t first, const QuadOf& quad_of) {
  if constexpr (hn::MaxLanes(Tag{}) == 4) {
    const Quad quad = quad_of(first);
    return hn::LoadU(tag, reinterpret_cast<const float*>(&quad));
  } else {
    const hn::Half<Tag> half;
    // The scalar target has no hn::Combine, so the arguments must find it.
    return Combine(tag, joined_quads(half, first + hn::MaxLanes(half), quad_of), joined_quads(half, first, quad_of));
  }
}

/// `quad_of(lane)` in each lane. Loading rows and transposing them is much quicker than gather instructions.
template <typename QuadOf>
HWY_INLINE Float3 transposed(const QuadOf& quad_of) {
#if HWY_TARGET == HWY_SCALAR
  const Quad quad = quad_of(0);
  return {all(quad[0]), all(quad[1]), all(quad[2])};
#else
  const auto pair_from = [&](std::size_t first) HWY_ATTR {
    const Float a = joined_quads(float_tag, first, quad_of);
    const Float b = joined_quads(float_tag, first + 2, quad_of);
    return std::array{hn::InterleaveLower(float_tag, a, b), hn::InterleaveUpper(float_tag, a, b)};
  };
  const auto [even_xy, even_z] = pair_from(0);
  const auto [odd_xy, odd_z] = pair_from(1);
  return {hn::InterleaveLower(float_tag, even_xy, odd_xy), hn::InterleaveUpper(float_tag, even_xy, odd_xy),
          hn::InterleaveLower(float_tag, even_z, odd_z)};
#endif
}

/// The numbers of a mask's lanes, packed to the front. Highway 1.0 would copy its own table for this on every call.
HWY_INLINE Int packed_lanes(Mask mask) {
  if constexpr (lane_count > 8) {
    return hn::Compress(sample_numbers(0), hn::RebindMask(int_tag, mask));
  } else {
    static constexpr auto table = [] {
      std::array<LaneValues<std::int32_t>, 256> rows{};
      for (std::size_t bits = 0; bits < rows.size(); ++bits) {
        for (std::size_t lane = 0, next = 0; lane < lane_count; ++lane) {
          if ((bits >> lane & 1U) != 0) rows[bits][next++] = static_cast<std::int32_t>(lane);
        }
      }
      return rows;
    }();
    return load(table[bits_of(mask)]);
  }
}

HWY_INLINE Float3 operator+(const Float3& a, const Float3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HWY_INLINE Float3 operator-(const Float3& a, const Float3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HWY_INLINE Float3 operator*(const Float3& a, const Float3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
HWY_INLINE Float3 operator*(const Float3& a, Float factor) { return a * thrice(factor); }
HWY_INLINE Float3 operator*(const glm::mat3& m, const Float3& v) {
  return all(m[0]) * v.x + all(m[1]) * v.y + all(m[2]) * v.z;
}

HWY_INLINE Float select(Mask mask, Float yes, Float no) { return hn::IfThenElse(mask, yes, no); }
HWY_INLINE Int select(Mask mask, Int yes, Int no) { return hn::IfThenElse(hn::RebindMask(int_tag, mask), yes, no); }
HWY_INLINE Float3 select(Mask mask, const Float3& yes, const Float3& no) {
  return {select(mask, yes.x, no.x), select(mask, yes.y, no.y), select(mask, yes.z, no.z)};
}

HWY_INLINE Float square(Float x) { return x * x; }
HWY_INLINE Float saturate(Float x) { return hn::Clamp(x, zero(), all(1.0F)); }

/// Rises from 0 to 1 as x does, and is flat at both ends.
HWY_INLINE Float smoothstep(Float x) { return square(saturate(x)) * (all(3.0F) - saturate(x) * all(2.0F)); }

template <typename Function>
HWY_INLINE Float3 for_each_component(const Float3& v, const Function& function) {
  return {function(v.x), function(v.y), function(v.z)};
}

HWY_INLINE Float3 abs(const Float3& v) { return {hn::Abs(v.x), hn::Abs(v.y), hn::Abs(v.z)}; }
HWY_INLINE Float3 min(const Float3& a, const Float3& b) {
  return {hn::Min(a.x, b.x), hn::Min(a.y, b.y), hn::Min(a.z, b.z)};
}
HWY_INLINE Float3 max(const Float3& a, const Float3& b) {
  return {hn::Max(a.x, b.x), hn::Max(a.y, b.y), hn::Max(a.z, b.z)};
}
HWY_INLINE Float max_component(const Float3& v) { return hn::Max(v.x, hn::Max(v.y, v.z)); }
HWY_INLINE Float min_component(const Float3& v) { return hn::Min(v.x, hn::Min(v.y, v.z)); }
HWY_INLINE Float dot(const Float3& a, const Float3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HWY_INLINE Float3 cross(const Float3& a, const Float3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// 1 / |v|, finite also for a zero vector.
HWY_INLINE Float inverse_length(const Float3& v) {
  const Float square = hn::Max(dot(v, v), all(std::numeric_limits<float>::min()));
#if HWY_TARGET <= HWY_AVX3
  // AVX-512's estimate has 14 bits, so one Newton step makes it as good as a root and a division, and much quicker.
  const Float estimate = hn::ApproximateReciprocalSqrt(square);
  return hn::MulAdd(hn::NegMulAdd(square * estimate, estimate, all(1.0F)), estimate * all(0.5F), estimate);
#else
  return all(1.0F) / hn::Sqrt(square);
#endif
}

/// `v` at unit length; zero stays zero.
HWY_INLINE Float3 normalize(const Float3& v) { return v * inverse_length(v); }

/// A box in each lane, empty at first.
struct BoundsLanes {
  HWY_INLINE BoundsLanes() : low{thrice(all(std::numeric_limits<float>::infinity()))}, high{thrice(zero()) - low} {}

  Float3 low;
  Float3 high;
};

HWY_INLINE void extend(BoundsLanes& bounds, Mask lanes, const Float3& point) {
  bounds.low = select(lanes, min(bounds.low, point), bounds.low);
  bounds.high = select(lanes, max(bounds.high, point), bounds.high);
}

/// The box around those of all lanes.
HWY_INLINE Bounds merged(const BoundsLanes& bounds) {
  const auto least = [](Float lanes) HWY_ATTR { return hn::GetLane(hn::MinOfLanes(float_tag, lanes)); };
  const auto most = [](Float lanes) HWY_ATTR { return hn::GetLane(hn::MaxOfLanes(float_tag, lanes)); };
  const auto& [low, high] = bounds;
  return {{least(low.x), least(low.y), least(low.z)}, {most(high.x), most(high.y), most(high.z)}};
}

/// Calls `visit(id, lanes)` once for each id that the `active` lanes starting at sample `i` hold. Neighbouring samples
/// mostly share an object and a material, so this costs less than gathering from tables.
template <typename Visit>
HWY_INLINE void for_each_id(const Ints& ids, std::size_t i, Mask active, const Visit& visit) {
  while (any(active)) {
    const std::int32_t id = ids[i + first_lane(active)];
    const Mask lanes = hn::And(active, equals(load(ids, i), id));
    visit(static_cast<std::size_t>(id), lanes);
    active = hn::AndNot(lanes, active);
  }
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
