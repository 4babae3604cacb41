#include "image/lookups.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/lookups.cpp"
#include <hwy/foreach_target.h>

#include "core/power-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lambent::HWY_NAMESPACE {
namespace {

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

HWY_INLINE void find_quads(const Texture& texture, Float u, Float v, Int level, Mask is_nearest, std::size_t i,
                           TexelBlock::Quads& quads) {
  const Image& image = *texture.image;
  const Int width = hn::Max(all(image.width) >> level, all(1));
  const Int height = hn::Max(all(image.height) >> level, all(1));
  const TexelPair columns = pair_at(u, width, texture.sampler.wrap_u, is_nearest);
  const TexelPair rows = pair_at(v, height, texture.sampler.wrap_v, is_nearest);
  const Int channels = select(equals(level, 0), all(static_cast<std::int32_t>(channel_count(image.format))), all(3));
  for (std::size_t k = 0; k < 4; ++k) {
    const Int row = height - all(1) - (k < 2 ? rows.first : rows.second);
    store(quads.corners[k], i, (row * width + (k % 2 == 0 ? columns.first : columns.second)) * channels);
  }
  store(quads.level, i, level);
  store(quads.across, i, columns.share);
  store(quads.up, i, rows.share);
}

/// It is exact where the two are equal.
HWY_INLINE Quad between(Quad a, Quad b, float share) { return a + (b - a) * share; }

/// The colours of the lanes from `i` on. `texel(level, place)` reads one texel.
template <typename Texel>
HWY_INLINE Float3 blend_texels(const TexelBlock::Quads& at, std::size_t i, const Texel& texel) {
  return transposed([&](std::size_t lane) HWY_ATTR {
    const auto corner = [&](std::size_t k) HWY_ATTR { return texel(at.level[i + lane], at.corners[k][i + lane]); };
    return between(between(corner(0), corner(1), at.across[i + lane]),
                   between(corner(2), corner(3), at.across[i + lane]), at.up[i + lane]);
  });
}

/// `table` has the linear values of integers. No branch depends on one lane, so many texels are on their way at once.
template <typename Channel>
HWY_FLATTEN void read_texels(const Texture& texture, const float* table, const TexelBlock& texels, const Floats& wanted,
                             Floats3& colors) {
  std::array<const float*, 32> levels;  // from 1 on, as all of `texels.coarser` are
  for (std::size_t k = 1; k <= (texture.mipmaps ? texture.mipmaps->size() : 0); ++k)
    levels[k] = pixel_at<float>(level_of(texture, k), 0, 0);
  const auto in_floats = [&](int level, int place)
                             HWY_ATTR { return quad_at(levels[static_cast<std::size_t>(level)] + place); };
  const auto in_image = [&, image = pixel_at<Channel>(*texture.image, 0, 0)](int, int place) HWY_ATTR {
    if constexpr (std::is_floating_point_v<Channel>) {
      return quad_at(image + place);
    } else {
      return Quad{table[image[place]], table[image[place + 1]], table[image[place + 2]], 0};
    }
  };
  const auto in_either = [&](int level, int place)
                             HWY_ATTR { return level == 0 ? in_image(0, place) : in_floats(level, place); };
  for (std::size_t i = 0; i < block_size; i += lane_count) {
    const Mask lanes = load(wanted, i) > zero();
    if (!any(lanes)) continue;
    const std::size_t magnified = count(equals(load(texels.finer.level, i), 0));
    Float3 color = magnified == lane_count ? blend_texels(texels.finer, i, in_image)
                   : magnified == 0        ? blend_texels(texels.finer, i, in_floats)
                                           : blend_texels(texels.finer, i, in_either);
    if (const Float share = load(texels.coarser_share, i); any(share > zero()))
      color = select(share > zero(), color + (blend_texels(texels.coarser, i, in_floats) - color) * share, color);
    store(colors, i, select(lanes, color, load(colors, i)));
  }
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

void find_texels(const Texture& texture, const UvBlock& uvs, const Floats& wanted, TexelBlock& texels) {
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
    // The other lanes are read too, which costs least at a level that is read anyway.
    const Float coarsest = hn::MaxOfLanes(float_tag, select(lanes, detail, zero()));
    const Float level = hn::Clamp(select(lanes, detail, coarsest), zero(), top_level);
    const Float share = select(lanes, level - hn::Floor(level), zero());
    const Int finer = hn::ConvertTo(int_tag, level);
    store(texels.coarser_share, i, share);
    find_quads(texture, u, v, finer, takes_nearest, i, texels.finer);
    const Int coarser = hn::Min(finer + all(1), hn::ConvertTo(int_tag, top_level));
    if (any(share > zero())) find_quads(texture, u, v, coarser, takes_nearest, i, texels.coarser);
  }
}

bool has_same_texels(const Texture& a, const Texture& b) {
  const auto layout = [](const Texture& one) {
    Sampler sampler = one.sampler;
    sampler.strength = 0;
    return std::tuple{one.image->width, one.image->height, one.image->format.alpha, !one.mipmaps, sampler};
  };
  return layout(a) == layout(b);
}

/// The angle from the x axis to (x, y), in half turns from -1 to 1.
HWY_INLINE Float half_turns_to(Float x, Float y) {
  const Float steepness = hn::Abs(y) / hn::Max(hn::Abs(x), all(1e-20F));
  const Float angle = hn::Atan(float_tag, steepness) * all(std::numbers::inv_pi_v<float>);
  return hn::CopySign(select(x < zero(), all(1.0F) - angle, angle), y);
}

}  // namespace

void look_up_lanes(const Texture& texture, const UvBlock& uvs, Encoding encoding, const Floats& wanted, Floats3& colors,
                   TexelBlock& texels) {
  if (texels.texture == nullptr || !has_same_texels(*texels.texture, texture))
    find_texels(texture, uvs, wanted, texels);
  texels.texture = &texture;
  const ChannelType type = texture.image->format.type;
  const float* table = decoding_table(type, encoding);
  if (type == ChannelType::uint8) return read_texels<std::uint8_t>(texture, table, texels, wanted, colors);
  if (type == ChannelType::uint16) return read_texels<std::uint16_t>(texture, table, texels, wanted, colors);
  read_texels<float>(texture, table, texels, wanted, colors);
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
  TexelBlock texels;
  look_up_block(texture, uvs, encoding, wanted, colors, texels);
}

void look_up_block(const Texture& texture, const UvBlock& uvs, Encoding encoding, const Floats& wanted, Floats3& colors,
                   TexelBlock& texels) {
  if (texture.sampler.bound == Vec3f{0} && texture.sampler.anisotropy == 1)
    return HWY_DYNAMIC_DISPATCH(look_up_lanes)(texture, uvs, encoding, wanted, colors, texels);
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
