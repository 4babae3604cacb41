#include "image/lookups.h"

#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/lookups.cpp"
#include <hwy/foreach_target.h>

#include "core/power-inl.h"

// The lanes find which texels each point reads. Plain loads then fetch them, which is quicker than gather instructions.
HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

/// The four texels that each lane reads in one level, by the indices of their rows' starts and of their columns.
struct TexelLanes {
  LaneValues<std::int32_t> level, left, right, bottom, top;
  LaneValues<float> across, up;  ///< the shares of the right and of the top ones
};

/// The coordinate from 0 to 1 that reads the same texels.
HWY_INLINE Float wrapped(Float at, Wrap wrap) {
  if (wrap == Wrap::repeat) at = at - hn::Floor(at);
  if (wrap == Wrap::mirror) at = hn::Abs(at - hn::Floor(at * all(0.5F) + all(0.5F)) * all(2.0F));
  return select(at > zero(), hn::Min(at, all(1.0F)), zero());
}

/// Along one side of a level: the two texels, and the share of the second.
struct TexelPair {
  Int first, second;
  Float share;
};

HWY_INLINE TexelPair pair_at(Float at, Int size, Wrap wrap, Mask is_nearest) {
  const Float place = at * hn::ConvertTo(float_tag, size) - select(is_nearest, zero(), all(0.5F));
  const Float corner = hn::Floor(place);
  const Int last = size - all(1);
  const Int first = hn::Min(hn::ConvertTo(int_tag, corner), last);
  const bool repeats = wrap == Wrap::repeat;
  return {hn::IfThenElse(first < all(0), repeats ? last : all(0), first),
          hn::IfThenElse(first == last, repeats ? all(0) : last, first + all(1)),
          select(is_nearest, zero(), place - corner)};
}

HWY_INLINE TexelLanes find_texels(const Texture& texture, Float u, Float v, Int level, Mask is_nearest) {
  const Int width = hn::Max(all(texture.image->width) >> level, all(1));
  const Int height = hn::Max(all(texture.image->height) >> level, all(1));
  const TexelPair columns = pair_at(u, width, texture.sampler.wrap_u, is_nearest);
  const TexelPair rows = pair_at(v, height, texture.sampler.wrap_v, is_nearest);
  return {spill(level),
          spill(columns.first),
          spill(columns.second),
          spill((height - all(1) - rows.first) * width),
          spill((height - all(1) - rows.second) * width),
          spill(columns.share),
          spill(rows.share)};
}

/// One colour in a register. Its fourth number is anything.
using Rgbx = float __attribute__((vector_size(4 * sizeof(float))));

/// It is exact where the two are equal.
HWY_INLINE Rgbx between(Rgbx a, Rgbx b, float share) { return a + (b - a) * share; }

/// `table` has the linear values of integers.
template <typename Channel>
HWY_INLINE Rgbx texel_at(const Image& image, const float* table, std::int32_t index) {
  const Channel* rgb = pixel_at<Channel>(image, 0, 0) + channel_count(image.format) * static_cast<std::size_t>(index);
  if constexpr (std::is_floating_point_v<Channel>) {
    Rgbx color;
    std::memcpy(&color, rgb, sizeof color);
    return color;
  } else {
    return Rgbx{table[rgb[0]], table[rgb[1]], table[rgb[2]], 0};
  }
}

template <typename Channel>
HWY_INLINE Rgbx blend_texels(const Image& image, const float* table, const TexelLanes& at, std::size_t lane) {
  const Rgbx bottom = between(texel_at<Channel>(image, table, at.bottom[lane] + at.left[lane]),
                              texel_at<Channel>(image, table, at.bottom[lane] + at.right[lane]), at.across[lane]);
  const Rgbx top = between(texel_at<Channel>(image, table, at.top[lane] + at.left[lane]),
                           texel_at<Channel>(image, table, at.top[lane] + at.right[lane]), at.across[lane]);
  return between(bottom, top, at.up[lane]);
}

/// The colours of those lanes, and zero in the others.
template <typename Channel>
HWY_INLINE Float3 fetch(const Texture& texture, const float* table, const TexelLanes& at, Mask lanes) {
  std::array<Rgbx, lane_count> colors{};
  const Image* mipmaps = texture.mipmaps ? texture.mipmaps->data() : nullptr;
  for (std::uint32_t left = bits_of(lanes); left != 0; left &= left - 1) {
    const auto lane = static_cast<std::size_t>(std::countr_zero(left));
    colors[lane] = at.level[lane] == 0 ? blend_texels<Channel>(*texture.image, table, at, lane)
                                       : blend_texels<float>(mipmaps[at.level[lane] - 1], table, at, lane);
  }
  Float3 rgb;
  Float unused;
  hn::LoadInterleaved4(float_tag, reinterpret_cast<const float*>(colors.data()), rgb.x, rgb.y, rgb.z, unused);
  return rgb;
}

/// The level of detail, which is below 0 where texels are larger than pixels.
HWY_INLINE Float detail_at(const Texture& texture, const glm::mat2& matrix, const UvBlock& uvs, std::size_t i) {
  const auto squared_length = [&](const Floats& u, const Floats& v) HWY_ATTR {
    const auto along = [&](int axis, int size) HWY_ATTR {
      return (all(matrix[0][axis]) * load(u, i) + all(matrix[1][axis]) * load(v, i)) * all(static_cast<float>(size));
    };
    return square(along(0, texture.image->width)) + square(along(1, texture.image->height));
  };
  const Float across = squared_length(uvs.u_per_x, uvs.v_per_x);
  const Float down = squared_length(uvs.u_per_y, uvs.v_per_y);
  const Float longer = select(across + down < all(1e30F), hn::Max(hn::Max(across, down), all(0.5F)), all(1e30F));
  return log2(longer, longer - all(1.0F)) * all(0.5F);
}

template <typename Channel>
void look_up_channels(const Texture& texture, const UvBlock& uvs, const float* table, const Floats& wanted,
                      Floats3& colors) {
  const Sampler& sampler = texture.sampler;
  const glm::mat2 matrix{uv_matrix(sampler)};
  const Vec2f offset{sampler.offset.x, sampler.flip_v ? 1 - sampler.offset.y : sampler.offset.y};
  const bool has_levels = sampler.filter == Filter::trilinear && texture.mipmaps;
  const Float top_level = all(has_levels ? static_cast<float>(texture.mipmaps->size()) : 0.0F);
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Mask lanes = load(wanted, i) > zero();
    if (!any(lanes)) continue;
    const auto placed = [&](int axis, Wrap wrap) HWY_ATTR {
      return wrapped(all(matrix[0][axis]) * load(uvs.u, i) + all(matrix[1][axis]) * load(uvs.v, i) + all(offset[axis]),
                     wrap);
    };
    const Float u = placed(0, sampler.wrap_u);
    const Float v = placed(1, sampler.wrap_v);
    const Float detail = needs_slopes(sampler) ? detail_at(texture, matrix, uvs, i) : zero();
    const auto if_nearest = [&](bool is_minified)
                                HWY_ATTR { return all(is_nearest(sampler, is_minified) ? 1.0F : 0.0F); };
    const Mask takes_nearest = select(detail > zero(), if_nearest(true), if_nearest(false)) > zero();
    const Float level = hn::Clamp(detail, zero(), top_level);
    const Float share = level - hn::Floor(level);
    const Mask blends = hn::And(lanes, share > zero());

    const Int finer = hn::ConvertTo(int_tag, level);
    Float3 color = fetch<Channel>(texture, table, find_texels(texture, u, v, finer, takes_nearest), lanes);
    if (any(blends)) {
      const TexelLanes coarser = find_texels(texture, u, v, finer + all(1), takes_nearest);
      color = color + (fetch<Channel>(texture, table, coarser, blends) - color) * share;
    }
    store(colors, i, select(lanes, color, load(colors, i)));
  }
}

/// The angle from the x axis to (x, y), in half turns from -1 to 1.
HWY_INLINE Float half_turns_to(Float x, Float y) {
  const Float steepness = hn::Abs(y) / hn::Max(hn::Abs(x), all(1e-20F));
  const Float angle = hn::Atan(float_tag, steepness) * all(std::numbers::inv_pi_v<float>);
  return hn::CopySign(select(x < zero(), all(1.0F) - angle, angle), y);
}

}  // namespace

void look_up_lanes(const Texture& texture, const UvBlock& uvs, Encoding encoding, const Floats& wanted,
                   Floats3& colors) {
  const ChannelType type = texture.image->format.type;
  const float* table = decoding_table(type, encoding);
  if (type == ChannelType::uint8) return look_up_channels<std::uint8_t>(texture, uvs, table, wanted, colors);
  if (type == ChannelType::uint16) return look_up_channels<std::uint16_t>(texture, uvs, table, wanted, colors);
  look_up_channels<float>(texture, uvs, table, wanted, colors);
}

void find_uvs_towards_lanes(const Floats3& directions, UvBlock& uvs) {
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const auto [x, y, z] = load(directions, i);
    store(uvs.u, i, all(0.5F) + half_turns_to(x, z) * all(0.5F));
    store(uvs.v, i, all(0.5F) + half_turns_to(hn::Sqrt(x * x + z * z), y));
  }
}

}  // namespace lambent::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lambent {

HWY_EXPORT(look_up_lanes);
HWY_EXPORT(find_uvs_towards_lanes);

void look_up_block(const Texture& texture, const UvBlock& uvs, Encoding encoding, const Floats& wanted,
                   Floats3& colors) {
  if (texture.sampler.bound == Vec3f{0} && texture.sampler.anisotropy == 1)
    return HWY_DYNAMIC_DISPATCH(look_up_lanes)(texture, uvs, encoding, wanted, colors);
  for (std::size_t i = 0; i < block_size; ++i) {  // each point has its own number of taps
    if (!(wanted[i] > 0)) continue;
    const UvSlopes slopes{{uvs.u_per_x[i], uvs.v_per_x[i]}, {uvs.u_per_y[i], uvs.v_per_y[i]}};
    put(colors, i, look_up(texture, {uvs.u[i], uvs.v[i]}, encoding, slopes));
  }
}

void find_uvs_towards(const Floats3& directions, UvBlock& uvs) {
  HWY_DYNAMIC_DISPATCH(find_uvs_towards_lanes)(directions, uvs);
}

}  // namespace lambent
#endif
