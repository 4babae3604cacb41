#include "image/texture.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <type_traits>

#include "core/parallel.h"
#include "core/transform.h"

namespace lambent {
namespace {

template <typename Channel>
std::vector<float> make_decoding_table(Encoding encoding) {
  constexpr std::size_t top = std::numeric_limits<Channel>::max();
  std::vector<float> values(top + 1);
  for (std::size_t i = 0; i <= top; ++i) values[i] = static_cast<float>(decode(static_cast<double>(i) / top, encoding));
  return values;
}

template <typename Channel>
const float* table_for(Encoding encoding) {
  static const std::vector<float> linear = make_decoding_table<Channel>(Encoding::linear);
  static const std::vector<float> srgb = make_decoding_table<Channel>(Encoding::srgb);
  if (encoding.gamma == 1) return encoding.is_srgb ? srgb.data() : linear.data();
  constexpr std::size_t most_tables = 16;
  thread_local std::map<double, std::vector<float>> by_gamma;
  if (by_gamma.size() >= most_tables && !by_gamma.contains(encoding.gamma)) by_gamma.clear();
  std::vector<float>& table = by_gamma[encoding.gamma];
  if (table.empty()) table = make_decoding_table<Channel>(encoding);
  return table.data();
}

/// Calls `use` with a function that gives the linear colour of any pixel of the image.
template <typename Use>
auto with_texels(const Image& image, Encoding encoding, const Use& use) {
  return visit_channel_type(image.format.type, [&]<typename Channel>(Channel) {
    if constexpr (std::is_floating_point_v<Channel>) {
      return use([&](int x, int y) {
        const auto* rgb = pixel_at<float>(image, x, y);
        return Vec3f{rgb[0], rgb[1], rgb[2]};
      });
    } else {
      return use([&, linear = table_for<Channel>(encoding)](int x, int y) {
        const auto* rgb = pixel_at<Channel>(image, x, y);
        return Vec3f{linear[rgb[0]], linear[rgb[1]], linear[rgb[2]]};
      });
    }
  });
}

int wrap_index(std::int64_t index, std::int64_t size, Wrap wrap) {
  if (index >= 0 && index < size) return static_cast<int>(index);
  if (wrap == Wrap::clamp) return static_cast<int>(index < 0 ? 0 : size - 1);
  const std::int64_t period = wrap == Wrap::mirror ? 2 * size : size;
  const std::int64_t phase = (index % period + period) % period;
  return static_cast<int>(phase < size ? phase : period - 1 - phase);
}

/// Two columns and two rows of an image, and the share of the second of each.
struct TexelQuad {
  Pixel first;
  Pixel second;
  Vec2f share;
};

/// `uv` has been through the sampler's transform.
TexelQuad quad_at(const Image& image, const Sampler& sampler, const Vec2& uv, bool is_minified) {
  constexpr double farthest = 1e15;  // a texel's index must fit an integer
  const bool nearest = is_nearest(sampler, is_minified);
  const Vec2 at = glm::clamp(uv * Vec2{image.width, image.height}, -farthest, farthest) - (nearest ? 0 : 0.5);
  const Vec2 corner = glm::floor(at);
  const auto texel = [&](int step) {
    return Pixel{
        wrap_index(static_cast<std::int64_t>(corner.x) + step, image.width, sampler.wrap_u),
        image.height - 1 - wrap_index(static_cast<std::int64_t>(corner.y) + step, image.height, sampler.wrap_v)};
  };
  return {texel(0), texel(nearest ? 0 : 1), nearest ? Vec2f{0} : Vec2f{at - corner}};
}

/// The nearest texel of one image or the blend of four.
Vec3f filtered(const Image& image, const Sampler& sampler, const Vec2& uv, Encoding encoding,
               bool is_minified = false) {
  const TexelQuad quad = quad_at(image, sampler, uv, is_minified);
  return with_texels(image, encoding, [&](const auto& texel) {
    if (quad.first == quad.second) return texel(quad.first.x, quad.first.y);
    const auto across = [&](int y) { return glm::mix(texel(quad.first.x, y), texel(quad.second.x, y), quad.share.x); };
    return glm::mix(across(quad.first.y), across(quad.second.y), quad.share.y);
  });
}

Image halved(const Image& image, Encoding encoding, bool resampled) {
  Image half = make_image(std::max(image.width / 2, 1), std::max(image.height / 2, 1), {ChannelType::float32});
  const Vec2 size{image.width, image.height};
  const Vec2 half_size{half.width, half.height};
  const auto fill_even_row = [&](int row, const auto& texel) {
    auto* means = pixel_at<float>(half, 0, row);
    for (int x = 0, y = 2 * row; x < image.width; x += 2, means += 3) {
      const Vec3f mean = ((texel(x, y) + texel(x + 1, y)) + (texel(x, y + 1) + texel(x + 1, y + 1))) * 0.25F;
      std::copy_n(&mean.x, 3, means);
    }
  };
  const auto fill_row = [&](std::size_t row, const auto& texel) {
    if (half_size * 2.0 == size) return fill_even_row(static_cast<int>(row), texel);
    for (Pixel pixel{0, row}; pixel.x < half.width; ++pixel.x) {
      const Vec2 low = Vec2{pixel} * size / half_size;
      const Vec2 high = Vec2{pixel + 1} * size / half_size;
      Vec3 sum{0};
      for (int y = static_cast<int>(low.y); y < high.y; ++y) {
        for (int x = static_cast<int>(low.x); x < high.x; ++x) {
          const Vec2 overlap = glm::min(high, Vec2{x + 1, y + 1}) - glm::max(low, Vec2{x, y});
          sum += Vec3{texel(x, y)} * (overlap.x * overlap.y);
        }
      }
      const Vec2 center = (low + high) / 2.0 / size;
      const Vec3f mean = resampled ? filtered(image, {}, {center.x, 1 - center.y}, encoding)
                                   : Vec3f{sum / ((high.x - low.x) * (high.y - low.y))};
      std::copy_n(&mean.x, 3, pixel_at<float>(half, pixel.x, pixel.y));
    }
  };
  parallel_for(static_cast<std::size_t>(half.height), [&](std::size_t row) {
    with_texels(image, encoding, [&](const auto& texel) { fill_row(row, texel); });
  });
  return half;
}

/// Where `uv` lies in the image.
Vec2 placed(const Sampler& sampler, const Vec2& uv) {
  if (sampler.rotation != 0) {
    return uv_matrix(sampler) * uv + Vec2{sampler.offset.x, sampler.flip_v ? 1 - sampler.offset.y : sampler.offset.y};
  }
  const Vec2 at = uv * sampler.scale + sampler.offset;
  return {at.x, sampler.flip_v ? 1 - at.y : at.y};
}

/// A pixel on a texture, as EXT_texture_filter_anisotropic has it.
struct Footprint {
  Vec2 middle;
  Vec2 long_side;  ///< in uv
  double length;   ///< of that side, in texels
  int taps;
};

Footprint footprint_of(const Texture& texture, const Vec2& middle, const UvSlopes& slopes) {
  const glm::dmat2 matrix = uv_matrix(texture.sampler);
  const Vec2 size{texture.image->width, texture.image->height};
  const Vec2 across = matrix * slopes.per_x;
  const Vec2 down = matrix * slopes.per_y;
  const Vec2 lengths{glm::length(across * size), glm::length(down * size)};
  const double length = std::max(lengths.x, lengths.y);
  if (!(length < 1e15)) return {middle, Vec2{0}, 1e15, 1};
  const double ratio = length > 1 ? std::ceil(length / std::min(lengths.x, lengths.y)) : 1;
  return {middle, lengths.x > lengths.y ? across : down, length,
          static_cast<int>(std::min<double>(ratio, texture.sampler.anisotropy))};
}

/// Calls `visit(level, weight)` for the one or two mipmaps around a level of detail.
template <typename Visit>
void for_each_level(const Texture& texture, double level, const Visit& visit) {
  const double detail = std::clamp(level, 0.0, texture.mipmaps ? static_cast<double>(texture.mipmaps->size()) : 0);
  const auto share = static_cast<float>(glm::fract(detail));
  visit(static_cast<std::size_t>(detail), 1 - share);
  if (share > 0) visit(static_cast<std::size_t>(detail) + 1, share);
}

Vec3f at_level(const Texture& texture, const Vec2& uv, double level, Encoding encoding, bool is_minified) {
  Vec3f sum{0};
  for_each_level(texture, level, [&](std::size_t whole, float weight) {
    sum += filtered(level_of(texture, whole), texture.sampler, uv, encoding, is_minified) * weight;
  });
  return sum;
}

/// Calls `visit(uv, level)` for each of the lookups whose mean a pixel gets.
template <typename Visit>
void for_each_lookup(const Footprint& pixel, const Visit& visit) {
  const double level = pixel.length > 1 ? std::log2(pixel.length / pixel.taps) : 0;
  for (int tap = 0; tap < pixel.taps; ++tap)
    visit(pixel.middle + pixel.long_side * ((tap + 0.5) / pixel.taps - 0.5), level);
}

/// The colour as it is if its stored integers are off by so many levels, in the directions of the sampler's bound.
Vec3f off_by(double levels, Vec3f color, const Texture& texture, Encoding encoding) {
  if (texture.image->format.type == ChannelType::float32) return color;
  const Vec3 step = Vec3{texture.sampler.bound} * (levels / top_level(texture.image->format.type));
  for (int c = 0; c < 3; ++c)
    color[c] = static_cast<float>(decode(std::clamp(encode(color[c], encoding) + step[c], 0.0, 1.0), encoding));
  return color;
}

/// Drivers find the level of detail only roughly, place their taps as they like, and round each level to its image's
/// type. Between whole levels a lookup is linear, so its extremes lie at those and at the ends of the range.
Vec3f drivers_bound(const Texture& texture, const Footprint& pixel, Encoding encoding) {
  constexpr double level_error = 0.5;
  const Vec3f& sign = texture.sampler.bound;
  const auto top = static_cast<double>(texture.mipmaps->size());
  const double first = std::clamp(std::log2(pixel.length / pixel.taps) - level_error, 0.0, top);
  const double last = std::clamp(std::log2(pixel.length) + level_error, 0.0, top);
  const int side_taps = texture.sampler.anisotropy > 1 ? 2 * pixel.taps : 0;
  Vec3f most = at_level(texture, pixel.middle, first, encoding, first > 0) * sign;
  for (int whole = static_cast<int>(first); whole < last + 1; ++whole) {
    for (int tap = -side_taps; tap <= side_taps; ++tap) {
      const Vec2 uv = pixel.middle + pixel.long_side * (1.0 * tap / std::max(side_taps, 1));
      most = glm::max(most, at_level(texture, uv, std::clamp<double>(whole, first, last), encoding, last > 0) * sign);
    }
  }
  return off_by(std::max(texture.sampler.texel_error, 1.0) + 0.5 * last, most * sign, texture, encoding);
}

}  // namespace

const float* decoding_table(ChannelType type, Encoding encoding) {
  if (type == ChannelType::float32) return nullptr;
  return type == ChannelType::uint8 ? table_for<std::uint8_t>(encoding) : table_for<std::uint16_t>(encoding);
}

glm::dmat2 uv_matrix(const Sampler& sampler) {
  const glm::dmat2 flip{1, 0, 0, sampler.flip_v ? -1 : 1};
  const glm::dmat2 scale{sampler.scale.x, 0, 0, sampler.scale.y};
  return sampler.rotation == 0 ? flip * scale : flip * glm::dmat2{rotation({0, 0, 1}, sampler.rotation)} * scale;
}

Mipmaps make_mipmaps(const Image& image, Encoding encoding, bool resampled) {
  Mipmaps levels;
  for (const Image* last = &image; pixel_count(*last) > 1;)
    last = &levels.emplace_back(halved(*last, encoding, resampled));
  return levels;
}

Image alpha_image(const Image& image) {
  if (image.format.alpha == Alpha::none) return {};
  Image grey = make_image(image.width, image.height, {image.format.type});
  bool opaque = true;
  for (int i = 0; i < image.width * image.height; ++i) {
    const Pixel pixel{i % image.width, i / image.width};
    const double alpha = stored_values(image, pixel).w;
    store_values(grey, pixel, Vec4{alpha});
    opaque = opaque && alpha >= 1;
  }
  return opaque ? Image{} : std::move(grey);
}

bool looks_like_cut_out(const Image& alpha) {
  constexpr double noise = 0.02;
  std::size_t clear = 0;
  std::size_t opaque = 0;
  for (int i = 0; i < alpha.width * alpha.height; ++i) {
    const double value = stored_values(alpha, {i % alpha.width, i / alpha.width}).x;
    if (value < noise) ++clear;
    if (value > 1 - noise) ++opaque;
  }
  return clear > 0 && opaque > 0 && 2 * (clear + opaque) > pixel_count(alpha);
}

bool looks_like_normal_map(const Image& image) {
  constexpr int grid = 64;               // texels looked at along each side
  constexpr double least_tint = 0.04;    // less is the noise of a compressed grey image
  constexpr double length_error = 0.25;  // painted and resized maps stray from unit length
  int tinted = 0;
  int normals = 0;
  for (int i = 0; i < grid * grid; ++i) {
    const Vec3 color = stored_values(image, {i % grid * image.width / grid, i / grid * image.height / grid});
    if (max_component(color) + max_component(-color) < least_tint) continue;  // a height, or an atlas's background
    const Vec3 vector = color * 2.0 - 1.0;
    ++tinted;
    if (vector.z > 0 && std::abs(glm::length(vector) - 1) < length_error) ++normals;
  }
  return tinted > grid * grid / 20 && normals > tinted * 4 / 5;
}

Vec2 gradient_at(const Texture& texture, const Vec2f& uv) {
  const Vec2 at = placed(texture.sampler, uv);
  const Vec2 size{texture.image->width, texture.image->height};
  const auto rise = [&](const Vec2& step) {
    return filtered(*texture.image, texture.sampler, at + step, Encoding::linear).x -
           filtered(*texture.image, texture.sampler, at - step, Encoding::linear).x;
  };
  return Vec2{rise({0.5 / size.x, 0}), rise({0, 0.5 / size.y})} * size;
}

[[gnu::flatten]] float first_channel_at(const Texture& texture, const Vec2f& uv, Encoding encoding) {
  if (texture.sampler.bound != Vec3f{0}) return look_up(texture, uv, encoding).x;
  return filtered(*texture.image, texture.sampler, placed(texture.sampler, uv), encoding).x;
}

Vec3f look_up(const Texture& texture, const Vec2f& uv, Encoding encoding, const UvSlopes& slopes) {
  const Sampler& sampler = texture.sampler;
  const Vec2 at = placed(sampler, uv);
  const Footprint pixel = needs_slopes(sampler) ? footprint_of(texture, at, slopes) : Footprint{};
  if (sampler.filter != Filter::trilinear || !texture.mipmaps) {
    const auto read = [&](double length) { return filtered(*texture.image, sampler, at, encoding, length > 1); };
    if (sampler.bound == Vec3f{0}) return read(pixel.length);
    const Vec3f most = glm::max(read(pixel.length / std::numbers::sqrt2) * sampler.bound,
                                read(pixel.length * std::numbers::sqrt2) * sampler.bound);
    return off_by(sampler.texel_error, most * sampler.bound, texture, encoding);
  }
  // llvmpipe's anisotropic filter also blurs magnified texels.
  const bool may_differ = pixel.length > std::sqrt(0.5) || sampler.anisotropy > 1 || sampler.texel_error > 0;
  if (sampler.bound != Vec3f{0} && may_differ) return drivers_bound(texture, pixel, encoding);

  Vec3f sum{0};
  for_each_lookup(pixel, [&](const Vec2& place, double level) {
    sum += at_level(texture, place, level, encoding, pixel.length > 1);
  });
  return sum / static_cast<float>(pixel.taps);
}

void find_taps(const Texture& texture, const Vec2f& uv, const UvSlopes& slopes, std::vector<Tap>& taps) {
  taps.clear();
  const Vec2 at = placed(texture.sampler, uv);
  Footprint pixel = needs_slopes(texture.sampler) ? footprint_of(texture, at, slopes) : Footprint{at};
  if (!texture.mipmaps) pixel.taps = 1;
  for_each_lookup(pixel, [&](const Vec2& place, double level) {
    for_each_level(texture, level, [&](std::size_t whole, float weight) {
      const TexelQuad quad = quad_at(level_of(texture, whole), texture.sampler, place, pixel.length > 1);
      for (const glm::bvec2 corner : {glm::bvec2{false, false}, {true, false}, {false, true}, {true, true}}) {
        const Vec2f shares = glm::mix(1.0F - quad.share, quad.share, corner);
        taps.push_back({whole, glm::mix(quad.first, quad.second, corner),
                        weight * shares.x * shares.y / static_cast<float>(pixel.taps)});
      }
    });
  });
}

}  // namespace lambent
