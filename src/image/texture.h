#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "image/image.h"

namespace lambent {

enum class Filter : std::uint8_t { bilinear, nearest, trilinear };

/// As files write them.
inline constexpr std::array<std::string_view, 3> filter_words{"bilinear", "nearest", "trilinear"};

enum class Wrap : std::uint8_t { repeat, clamp, mirror };

inline constexpr std::array<std::string_view, 3> wrap_words{"repeat", "clamp", "mirror"};

/// How a uv becomes a colour. It is scaled, rotated, offset and flipped, in that order; (0, 0) is then the image's
/// bottom left corner.
struct Sampler {
  Filter filter = Filter::bilinear;
  Wrap wrap_u = Wrap::repeat;
  Wrap wrap_v = Wrap::repeat;
  Vec2 scale{1};
  Vec2 offset{0};
  bool flip_v = false;
  double rotation = 0;     ///< in degrees, counter-clockwise
  std::size_t uv_set = 0;  ///< which of the mesh's sets of uvs it reads

  // These are for some kinds of map only.
  double strength = 1;      ///< normal, bump and occlusion
  bool flip_green = false;  ///< normal

  std::optional<Filter> min_filter;  ///< within one level, where texels are smaller than pixels; else by `filter`
  std::optional<Filter> mag_filter;  ///< where they are larger
  int anisotropy = 1;                ///< the most taps of a trilinear filter
  std::optional<Encoding> encoding;  ///< of integer texels, in place of the scene's

  /// If a channel is -1 or 1, a lookup gives the least or the most that a right driver may read for it.
  Vec3f bound{0};
  double texel_error = 0;  ///< under a bound: by how many levels any texel may be off, even if it is magnified

  bool operator==(const Sampler&) const = default;
};

/// Whether one level is read without blending its texels.
inline bool is_nearest(const Sampler& sampler, bool is_minified) {
  return (is_minified ? sampler.min_filter : sampler.mag_filter).value_or(sampler.filter) == Filter::nearest;
}

/// Whether a lookup depends on the size of a pixel.
inline bool needs_slopes(const Sampler& sampler) {
  return sampler.filter == Filter::trilinear || is_nearest(sampler, true) != is_nearest(sampler, false);
}

/// The sampler's scale, rotation and flip as one matrix: what it makes of a step in uv.
glm::dmat2 uv_matrix(const Sampler& sampler);

/// The linear value of each integer of that type; null for floats. One for a gamma lasts until the thread has asked for
/// many others.
const float* decoding_table(ChannelType type, Encoding encoding);

/// The levels after an image itself, in linear floats. Each side is half of that before, rounded down, until both
/// are 1.
using Mipmaps = std::vector<Image>;

/// Each texel is the mean of the area that it covers in the level before or, if `resampled`, a bilinear lookup at its
/// centre. The two differ only where a side is odd.
Mipmaps make_mipmaps(const Image& image, Encoding encoding, bool resampled = false);

/// The alpha channel as a grey image; one without pixels if there is none, or it is 1 all over.
Image alpha_image(const Image& image);

/// Whether some of an `alpha_image` is clear, some is opaque, and most is one or the other. An alpha that holds gloss
/// or heights is not.
bool looks_like_cut_out(const Image& alpha);

/// Whether its texels are unit vectors that point out of the surface, as those of a tangent-space normal map are.
bool looks_like_normal_map(const Image& image);

struct Texture {
  std::shared_ptr<const Image> image;  ///< null for no texture
  Sampler sampler;
  std::shared_ptr<const Mipmaps> mipmaps;  ///< for a trilinear sampler
  std::string file;                        ///< empty for an image inside a model, and for `pixels`
  bool from_pixels = false;                ///< no file holds it: a scene has its numbers, or loading has made it

  bool operator==(const Texture&) const = default;
};

inline const Image& level_of(const Texture& texture, std::size_t level) {
  return level == 0 ? *texture.image : (*texture.mipmaps)[level - 1];
}

/// How much uv changes from one pixel to the next, across and down. Only a sampler that `needs_slopes` reads it.
struct UvSlopes {
  Vec2 per_x{0};
  Vec2 per_y{0};
};

/// The linear colour at `uv`. Integer texels are decoded before they are filtered, and alpha is ignored.
Vec3f look_up(const Texture& texture, const Vec2f& uv, Encoding encoding, const UvSlopes& slopes = {});

/// That of `look_up` without slopes. Rays ask for it at each hit on a cut-out.
float first_channel_at(const Texture& texture, const Vec2f& uv, Encoding encoding);

/// One texel's part in a lookup.
struct Tap {
  std::size_t level;  ///< 0 for the image itself
  Pixel texel;
  float weight;
};

/// Replaces `taps` with those whose sum `look_up` gives, for a sampler without a bound.
void find_taps(const Texture& texture, const Vec2f& uv, const UvSlopes& slopes, std::vector<Tap>& taps);

/// How fast the first channel rises at `uv`: for each width of the image to the right, and each height of it upwards.
Vec2 gradient_at(const Texture& texture, const Vec2f& uv);

}  // namespace lambent
