#include "compare/leeway.h"

#include <bit>
#include <map>

#include "core/parallel.h"

namespace lambent {
namespace {

/// One extreme of what drivers make of mipmaps.
struct MipmapBound {
  float of_colors;
  Vec3f of_normals;  ///< the lighting may rise or fall with each channel
  Vec3f of_numbers;
  bool is_resampled;
};

bool has_odd_levels(const Image& image) {
  return !std::has_single_bit(static_cast<unsigned>(image.width)) ||
         !std::has_single_bit(static_cast<unsigned>(image.height));
}

/// stb_image, which most programs use, decodes a JPEG up to 3 levels away from libjpeg. And a driver may round a
/// filtered texel, which shows only where the lighting magnifies that.
double texel_error_of(const Texture& map, std::size_t kind) {
  if (!map.image || map.image->format.type == ChannelType::float32 || kind == of_opacity || kind == of_bump) return 0;
  if (map.image->is_from_jpeg) return 3;
  return is_color_map(kind) ? 0 : 1;
}

std::vector<MipmapBound> mipmap_bounds_for(const Scene& scene) {
  int corners = 0;
  int chains = 1;
  for (const Material& material : scene.materials) {
    for (std::size_t kind = 0; kind < map_count; ++kind) {
      const Texture& map = material.maps[kind];
      if (!needs_slopes(map.sampler) && texel_error_of(map, kind) == 0) continue;
      const bool is_beside_normals = kind != of_normal && material.maps[of_normal].image;
      corners = std::max(corners, is_color_map(kind) ? 1 : is_beside_normals ? 16 : 8);
      if (map.mipmaps && has_odd_levels(*map.image)) chains = 2;
    }
  }
  std::vector<MipmapBound> bounds;
  for (int i = 0; i < 2 * corners * chains; ++i) {
    const auto sign = [i](int bit) { return i / bit % 2 == 0 ? -1.0F : 1.0F; };
    const Vec3f channels{sign(2), sign(4), sign(8)};
    bounds.push_back({sign(1), channels, channels * sign(16), i >= 2 * corners});
  }
  return bounds;
}

/// A scene whose maps and view change from one drawing to the next.
struct Redrawn {
  const Scene& original;
  DrawPixels draw;
  std::optional<Scene> scene;
  std::map<const Mipmaps*, std::shared_ptr<const Mipmaps>> resampled;

  void set_bound(const MipmapBound& bound, const Texture& own, std::size_t kind, Texture& map) {
    map.sampler.bound = is_color_map(kind)  ? Vec3f{bound.of_colors}
                        : kind == of_normal ? bound.of_normals
                                            : bound.of_numbers;
    map.sampler.texel_error = texel_error_of(own, kind);
    map.mipmaps = own.mipmaps;
    if (!bound.is_resampled || !own.mipmaps || !has_odd_levels(*own.image)) return;
    std::shared_ptr<const Mipmaps>& chain = resampled[own.mipmaps.get()];
    const Encoding encoding = map_encoding(own.sampler, kind, original.image.texture_encoding);
    if (!chain) chain = std::make_shared<const Mipmaps>(make_mipmaps(*own.image, encoding, true));
    map.mipmaps = chain;
  }

  std::vector<Vec4f> pixels_under(const MipmapBound& bound, const Vec2& shift, std::span<const Pixel> pixels) {
    if (!scene) scene = original;
    scene->image.pixel_center = original.image.pixel_center + shift;
    for (std::size_t i = 0; i < original.materials.size(); ++i) {
      for (std::size_t kind = 0; kind < map_count; ++kind)
        set_bound(bound, original.materials[i].maps[kind], kind, scene->materials[i].maps[kind]);
    }
    return draw(*scene, pixels);
  }
};

}  // namespace

Leeway leeway_of(const Scene& scene, const DrawPixels& draw, const ZoneMap& map) {
  const auto redrawn = std::make_shared<Redrawn>(Redrawn{scene, draw});
  Leeway leeway{.shifted = std::bind_front(&Redrawn::pixels_under, redrawn, MipmapBound{}),
                .shadow_edges = map.shadow_edges};
  for (const MipmapBound& bound : mipmap_bounds_for(scene))
    leeway.mipmap_bounds.emplace_back(std::bind_front(&Redrawn::pixels_under, redrawn, bound));
  for (const Zone zone : map.zones) leeway.edges.push_back(zone == Zone::silhouette || zone == Zone::shadow_edge);
  return leeway;
}

DrawPixels pixel_renderer(const Stage& stage, const RenderSettings& settings, const PixelReading& reading) {
  return [&stage, settings, reading](const Scene& scene, std::span<const Pixel> pixels) {
    constexpr std::size_t run = 16 * block_size;
    const Stage changed = restage(stage, scene);
    std::vector<Vec4f> values(pixels.size());
    parallel_for((pixels.size() + run - 1) / run, [&](std::size_t part) {
      std::size_t k = part * run;
      for (const Vec4f& stored : render_pixels(changed, settings, pixels.subspan(k, std::min(run, pixels.size() - k))))
        values[k++] = as_compared(stored, settings.format, reading);
    });
    return values;
  };
}

}  // namespace lambent
