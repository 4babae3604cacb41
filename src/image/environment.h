#pragma once

#include <functional>
#include <mutex>
#include <span>

#include "image/lookups.h"

namespace lambent {

/// The light that arrives from each direction. Any thread may use it; what sampling and prefiltering need is made
/// when it is first asked for. Directions have unit length.
class Environment {
 public:
  /// One equirectangular image, whose middle is +x and top +y, with +z at three quarters of its width. Or the six faces
  /// +x, -x, +y, -y, +z, -z of a cube map, laid out as OpenGL has them. `encoding` is that of integer texels.
  Environment(std::span<const std::shared_ptr<const Image>> images, Encoding encoding);

  [[nodiscard]] Vec3f radiance(const Vec3f& direction) const;

  /// The same for a block, as `look_up_block` does it. `uvs` are those towards the directions.
  void find_radiance(const Floats3& directions, const UvBlock& uvs, const Floats& wanted, Floats3& light) const;

  /// Whether its texels are floats, and so are light rather than a finished picture.
  [[nodiscard]] bool is_hdr() const { return faces_[0].image->format.type == ChannelType::float32; }

  /// Whether some directions are brighter than the mean. `sample` draws only from those, by how much brighter they
  /// are, and leaves the rest to whoever samples the BRDF. Karlik and others, "MIS Compensation", 2019.
  [[nodiscard]] bool has_peaks() const { return distribution().rows.back() > 0; }

  /// A direction for a point of the unit square. Neighbouring points give neighbouring directions.
  [[nodiscard]] Vec3f sample(const Vec2f& point) const;

  /// That of `sample`, for each unit of solid angle, in the direction of a uv.
  [[nodiscard]] float density(const Vec2f& uv) const;

  /// Equirectangular maps of means about a direction.
  struct Prefiltered {
    Texture diffuse;  ///< weighted by the cosine
    /// In a GGX lobe for N = V, at even steps of roughness from the first above 0. Karis, "Real Shading in Unreal
    /// Engine 4", 2013.
    std::vector<Texture> levels;
  };

  [[nodiscard]] const Prefiltered& prefiltered() const;

 private:
  /// Over the cells of an equirectangular grid.
  struct Distribution {
    Texture cells;               ///< the mean radiance of each
    std::vector<float> rows;     ///< the running sum of the rows' weights, from 0
    std::vector<float> in_rows;  ///< likewise within each row
  };

  /// The map as an equirectangular grid, whose sides are powers of two.
  [[nodiscard]] Texture cells() const;
  [[nodiscard]] const Distribution& distribution() const;

  std::vector<Texture> faces_;
  Encoding encoding_;
  mutable std::once_flag distribution_made_, prefiltered_made_;
  mutable Distribution distribution_;
  mutable Prefiltered prefiltered_;
};

/// An equirectangular image of that width, with the mean of what `radiance` gives at `steps` x `steps` places in each
/// texel.
Image equirectangular(int width, const std::function<Vec3f(const Vec3f& direction)>& radiance, int steps = 1);

}  // namespace lambent
