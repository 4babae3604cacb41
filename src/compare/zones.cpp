#include "compare/zones.h"

#include <algorithm>
#include <map>

#include "render/aovs.h"

namespace lambent {
namespace {

/// The AOVs that tell zones apart, in the order in which `map_zones` asks for them.
struct CenterHits {
  const Aov& object;
  const Aov& position;
  const Aov& normal;
  const Aov& shadow;
};

std::int32_t object_at(const CenterHits& survey, std::size_t pixel) {
  return static_cast<std::int32_t>(survey.object.planes[0].values[pixel]);
}

/// Whether two pixels show different objects, or faces that meet at over 30 degrees or lie one behind the other.
bool is_step(const CenterHits& survey, std::size_t a, std::size_t b) {
  if (object_at(survey, a) != object_at(survey, b)) return true;
  if (object_at(survey, a) < 0) return false;
  const Vec3 normal = aov_value(survey.normal, a);
  const Vec3 step = aov_value(survey.position, b) - aov_value(survey.position, a);
  return glm::dot(normal, aov_value(survey.normal, b)) < 0.866 ||
         std::abs(glm::dot(normal, step)) > glm::length(step) / 2;
}

}  // namespace

ZoneMap map_zones(const Stage& stage) {
  const Region region = whole_image(stage.scene->image);
  const std::vector<Aov> aovs =
      render_aovs(stage, std::array<std::string, 4>{"object_id", "position", "geometric_normal", "shadow"}, region);
  const CenterHits survey{aovs[0], aovs[1], aovs[2], aovs[3]};
  const std::vector<float>& shadow = survey.shadow.planes[0].values;
  ZoneMap map{.shadow_edges = PixelMask(shadow.size())};
  for (std::size_t i = 0; i < shadow.size(); ++i) {
    std::int32_t& object = map.objects.emplace_back(object_at(survey, i));
    Zone& zone = map.zones.emplace_back(object < 0 ? Zone::background : Zone::interior);
    for_each_neighbour(region.size, pixel_number(region.size.x, i), [&](std::size_t other) {
      if (object < 0) object = object_at(survey, other);
      if (zone != Zone::silhouette && is_step(survey, i, other)) zone = Zone::silhouette;
      if (std::abs(shadow[i] - shadow[other]) <= 0.05 || object_at(survey, i) < 0 || object_at(survey, other) < 0)
        return;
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
