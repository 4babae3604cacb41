#pragma once

#include <functional>
#include <mutex>
#include <span>

#include "image/texture.h"

namespace lambent {

/// The light that arrives from each direction. Any thread may use it; what sampling and prefiltering need is made
/// when it is first asked for. Directions have unit length.
class Environment {
 public:
  /// One equirectangular image, whose middle is +x and top +y, with +z at three quarters of its width. Or the six faces
  /// +x, -x, +y, -y, +z, -z of a cube map, laid out as OpenGL has them. `encoding` is that of integer texels.
  Environment(std::span<const std::shared_ptr<const Image>> images, Encoding encoding);

  [[nodiscard]] Vec3f radiance(const Vec3f& direction) const;

  /// Whether its texels are floats, and so are light rather than a finished picture.
  [[nodiscard]] bool is_hdr() const { return faces_[0].image->format.type == ChannelType::float32; }

  /// Whether some directions are brighter than the mean. `sample` draws only from those, by how much brighter they
  /// are, and leaves the rest to whoever samples the BRDF. Karlik and others, "MIS Compensation", 2019.
  [[nodiscard]] bool has_peaks() const { return distribution().rows.back() > 0; }

  /// A direction for a point of the unit square. Neighbouring points give neighbouring directions.
  [[nodiscard]] Vec3f sample(const Vec2f& point) const;

  /// That of `sample`, for each unit of solid angle.
  [[nodiscard]] float density(const Vec3f& direction) const;

  /// The mean radiance about a normal, weighted by the cosine.
  [[nodiscard]] Vec3f diffuse(const Vec3f& normal) const;

  /// The mean radiance in a GGX lobe about a direction, for N = V. Karis, "Real Shading in Unreal Engine 4", 2013.
  [[nodiscard]] Vec3f blurred(const Vec3f& direction, float roughness) const;

 private:
  /// Over the cells of an equirectangular grid.
  struct Distribution {
    Texture cells;               ///< the mean radiance of each
    std::vector<float> rows;     ///< the running sum of the rows' weights, from 0
    std::vector<float> in_rows;  ///< likewise within each row
  };

  struct Prefiltered {
    Texture diffuse;
    std::vector<Texture> levels;  ///< at even steps of roughness, from the first above 0
  };

  [[nodiscard]] const Distribution& distribution() const;
  [[nodiscard]] const Prefiltered& prefiltered() const;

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
