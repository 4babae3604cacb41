#pragma once

#include <memory>

#include "image/image.h"

namespace lambent {

enum class Filter : std::uint8_t { bilinear, nearest };
enum class Wrap : std::uint8_t { repeat, clamp, mirror };

/// How a uv becomes a colour. It is scaled, then offset, then flipped; (0, 0) is then the image's bottom left corner.
struct Sampler {
  Filter filter = Filter::bilinear;
  Wrap wrap_u = Wrap::repeat;
  Wrap wrap_v = Wrap::repeat;
  Vec2 scale{1};
  Vec2 offset{0};
  bool flip_v = false;
};

struct Texture {
  std::shared_ptr<const Image> image;  ///< null for no texture
  Sampler sampler;
};

/// The linear colour at `uv`. Integer texels are decoded before they are filtered, and alpha is ignored.
Vec3f look_up(const Texture& texture, const Vec2f& uv, Encoding encoding);

}  // namespace lambent
