#include "compare/leeway.h"

#include "core/parallel.h"

namespace lambent {

Leeway leeway_of(const ZoneMap& map, ShiftedPixels shifted) {
  Leeway leeway{.shifted = std::move(shifted), .shadow_edges = map.shadow_edges};
  for (const Zone zone : map.zones) leeway.edges.push_back(zone == Zone::silhouette || zone == Zone::shadow_edge);
  return leeway;
}

ShiftedPixels shifting(const Stage& stage,
                       std::function<std::vector<Vec4f>(const Stage&, std::span<const Pixel>)> render) {
  return [&stage, render = std::move(render), scene = std::optional<Scene>{}](const Vec2& shift,
                                                                              std::span<const Pixel> pixels) mutable {
    if (!scene) scene = *stage.scene;
    scene->image.pixel_center = stage.scene->image.pixel_center + shift;
    return render(restage(stage, *scene), pixels);
  };
}

ShiftedPixels shifted_renders(const Stage& stage, const RenderSettings& settings, const PixelReading& reading) {
  return shifting(stage, [settings, reading](const Stage& shifted, std::span<const Pixel> pixels) {
    constexpr std::size_t run = 16 * block_size;
    std::vector<Vec4f> values(pixels.size());
    parallel_for((pixels.size() + run - 1) / run, [&](std::size_t part) {
      std::size_t k = part * run;
      for (const Vec4f& stored : render_pixels(shifted, settings, pixels.subspan(k, std::min(run, pixels.size() - k))))
        values[k++] = as_compared(stored, settings.format, reading);
    });
    return values;
  });
}

}  // namespace lambent
