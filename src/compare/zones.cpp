#include "compare/zones.h"

#include <algorithm>
#include <map>

#include "render/aovs.h"

namespace lambent {

ZoneMap map_zones(const Stage& stage) {
  const Region region = whole_image(stage.scene->image);
  const std::vector<Aov> aovs =
      render_aovs(stage, std::array<std::string, 4>{"object_id", "position", "geometric_normal", "shadow"}, region);
  const std::vector<float>& shadow = aovs[3].planes[0].values;
  const auto object_at = [&](std::size_t pixel) { return static_cast<std::int32_t>(aovs[0].planes[0].values[pixel]); };
  // Whether two pixels show different objects, or faces that meet at over 30 degrees or lie one behind the other.
  const auto is_step = [&](std::size_t a, std::size_t b) {
    if (object_at(a) != object_at(b)) return true;
    if (object_at(a) < 0) return false;
    const Vec3 normal = aov_value(aovs[2], a);
    const Vec3 step = aov_value(aovs[1], b) - aov_value(aovs[1], a);
    return glm::dot(normal, aov_value(aovs[2], b)) < 0.866 || std::abs(glm::dot(normal, step)) > glm::length(step) / 2;
  };
  ZoneMap map{.shadow_edges = PixelMask(shadow.size())};
  for (std::size_t i = 0; i < shadow.size(); ++i) {
    std::int32_t& object = map.objects.emplace_back(object_at(i));
    Zone& zone = map.zones.emplace_back(object < 0 ? Zone::background : Zone::interior);
    for_each_neighbour(region.size, pixel_number(region.size.x, i), [&](std::size_t other) {
      if (object < 0) object = object_at(other);
      if (zone != Zone::silhouette && is_step(i, other)) zone = Zone::silhouette;
      if (std::abs(shadow[i] - shadow[other]) <= 0.05 || object_at(i) < 0 || object_at(other) < 0) return;
      map.shadow_edges[i] = true;
      if (zone == Zone::interior) zone = Zone::shadow_edge;
    });
  }
  return map;
}

Breakdown break_down(const Scene& scene, const ZoneMap& map, const Comparison& comparison) {
  Breakdown breakdown;
  std::map<std::string_view, ObjectDifference> by_name;  // the meshes of a model share one
  for (const std::size_t pixel : all_over(comparison)) {
    const auto zone = static_cast<std::size_t>(map.zones[pixel]);
    ++breakdown.zones.at(zone);
    if (map.objects[pixel] < 0) continue;
    ObjectDifference& object = by_name[scene.objects[static_cast<std::size_t>(map.objects[pixel])].name];
    ++object.pixels_over;
    ++object.zones.at(zone);
    object.max_error = std::max<double>(object.max_error, comparison.errors[pixel]);
  }
  for (const auto& [name, object] : by_name) breakdown.objects.emplace_back(object).name = name;
  std::ranges::stable_sort(breakdown.objects, std::greater{}, &ObjectDifference::pixels_over);
  return breakdown;
}

}  // namespace lambent
