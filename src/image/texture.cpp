#include "image/texture.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <vector>

namespace lambent {
namespace {

/// The linear value of each integer that a `Channel` can hold.
template <typename Channel, Encoding encoding>
const float* decoding_table() {
  static const std::vector<float> table = [] {
    constexpr std::size_t top = std::numeric_limits<Channel>::max();
    std::vector<float> values(top + 1);
    for (std::size_t i = 0; i <= top; ++i)
      values[i] = static_cast<float>(decode(static_cast<double>(i) / top, encoding));
    return values;
  }();
  return table.data();
}

int wrap_index(std::int64_t index, std::int64_t size, Wrap wrap) {
  if (index >= 0 && index < size) return static_cast<int>(index);
  if (wrap == Wrap::clamp) return static_cast<int>(index < 0 ? 0 : size - 1);
  const std::int64_t period = wrap == Wrap::mirror ? 2 * size : size;
  const std::int64_t phase = (index % period + period) % period;
  return static_cast<int>(phase < size ? phase : period - 1 - phase);
}

/// Column `x` and row `y` count from the bottom left, and may lie outside the image.
template <typename Channel>
Vec3f texel(const Texture& texture, std::int64_t x, std::int64_t y, Encoding encoding) {
  const Image& image = *texture.image;
  const auto* rgb = pixel_at<Channel>(image, wrap_index(x, image.width, texture.sampler.wrap_u),
                                      image.height - 1 - wrap_index(y, image.height, texture.sampler.wrap_v));
  if constexpr (std::is_floating_point_v<Channel>) {
    return {rgb[0], rgb[1], rgb[2]};
  } else {
    const float* linear = encoding == Encoding::srgb ? decoding_table<Channel, Encoding::srgb>()
                                                     : decoding_table<Channel, Encoding::linear>();
    return {linear[rgb[0]], linear[rgb[1]], linear[rgb[2]]};
  }
}

/// `at` is in texels, whose centres lie at halves.
template <typename Channel>
Vec3f filtered(const Texture& texture, const Vec2& at, Encoding encoding) {
  const bool nearest = texture.sampler.filter == Filter::nearest;
  const Vec2 corner = glm::floor(nearest ? at : at - 0.5);
  const auto x = static_cast<std::int64_t>(corner.x);
  const auto y = static_cast<std::int64_t>(corner.y);
  if (nearest) return texel<Channel>(texture, x, y, encoding);
  const Vec2f share{at - 0.5 - corner};
  const auto row = [&](std::int64_t row_y) {
    return glm::mix(texel<Channel>(texture, x, row_y, encoding), texel<Channel>(texture, x + 1, row_y, encoding),
                    share.x);
  };
  return glm::mix(row(y), row(y + 1), share.y);
}

}  // namespace

Vec3f look_up(const Texture& texture, const Vec2f& uv, Encoding encoding) {
  constexpr double farthest = 1e15;  // a texel's index must fit an integer
  const Sampler& sampler = texture.sampler;
  Vec2 at = Vec2{uv} * sampler.scale + sampler.offset;
  if (sampler.flip_v) at.y = 1 - at.y;
  at = glm::clamp(at * Vec2{texture.image->width, texture.image->height}, -farthest, farthest);
  switch (texture.image->format.type) {
    case ChannelType::uint8: return filtered<std::uint8_t>(texture, at, encoding);
    case ChannelType::uint16: return filtered<std::uint16_t>(texture, at, encoding);
    case ChannelType::float32: break;
  }
  return filtered<float>(texture, at, encoding);
}

}  // namespace lambent
