#include <mutex>
#include <random>

#include "compare/zones.h"
#include "fit/pixel_grid.h"

namespace lambent {
namespace {

/// Those of each material in any order, through the trace loop, so that one in a mirror counts.
std::vector<std::vector<std::size_t>> pixels_showing(const Stage& stage, std::span<const std::size_t> materials) {
  const Region whole = whole_image(stage.scene->image);
  RenderSettings settings;
  for (const std::size_t material : materials) {
    settings.readers.emplace_back(
        [id = static_cast<std::int32_t>(material)](const ShadingPoints& points, Floats3& weights) {
          for (std::size_t i = 0; i < block_size; ++i) {
            if (points.material[i] == id) weights.x[i] += static_cast<float>(max_component(get(points.weight, i)));
          }
        });
  }
  std::vector<std::vector<std::size_t>> pixels(materials.size());
  std::mutex adding;
  settings.read_tile = [&](const Pixel& corner, std::span<const SampleColors> weights, Workspace&) {
    const std::scoped_lock lock{adding};
    for (std::size_t k = 0; k < materials.size(); ++k) {
      for (std::size_t i = 0; i < block_size; ++i) {
        const Pixel pixel = corner + pixel_in_tile(i);
        if (weights[k].color.x[i] > 0.02F && contains(whole, pixel))
          pixels[k].push_back(pixel_index(whole.size.x, pixel));
      }
    }
  };
  render_variants(stage, {}, settings);
  return pixels;
}

}  // namespace

std::vector<std::vector<Pixel>> choose_material_pixels(const Stage& stage, std::span<const std::size_t> materials,
                                                       const FitTarget& target) {
  const auto enough = static_cast<std::size_t>(
      std::clamp((stage.has_bounces ? 1 << 15 : 1 << 19) / stage.scene->image.samples, 1 << 10, 1 << 16));
  const std::vector<Zone> zones = map_zones(stage).zones;
  const auto is_on_edge = [&](std::size_t pixel) { return zones[pixel] != Zone::interior; };
  std::vector<std::vector<Pixel>> telling;
  for (std::vector<std::size_t>& pixels : pixels_showing(stage, materials)) {
    std::erase_if(pixels, [&](std::size_t pixel) {
      return !counts(target.mask, pixel) ||
             stored_values(*target.image, pixel_number(target.image->width, pixel)).w < 1;
    });
    const auto on_edges = static_cast<std::size_t>(std::ranges::count_if(pixels, is_on_edge));
    if (pixels.size() - on_edges >= std::max<std::size_t>(32, pixels.size() / 10)) std::erase_if(pixels, is_on_edge);
    std::ranges::sort(pixels);
    std::vector<std::size_t> chosen;
    std::ranges::sample(pixels, std::back_inserter(chosen), static_cast<std::ptrdiff_t>(enough), std::mt19937{});
    std::ranges::transform(chosen, std::back_inserter(telling.emplace_back()),
                           std::bind_front(pixel_number, target.image->width));
  }
  return telling;
}

}  // namespace lambent
