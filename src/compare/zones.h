#pragma once

#include "compare/metrics.h"
#include "render/render.h"

namespace lambent {

/// Where in a scene's picture a pixel lies. A silhouette is any step or crease in the geometry.
enum class Zone : std::uint8_t { silhouette, shadow_edge, interior, background };

inline constexpr std::array<std::string_view, 4> zone_words{"silhouette", "shadow_edge", "interior", "background"};

/// What each pixel of a scene's picture shows.
struct ZoneMap {
  std::vector<Zone> zones;
  std::vector<std::int32_t> objects;  ///< at its centre, or beside it on a silhouette; -1 for none
  PixelMask shadow_edges;             ///< on both sides of each, whatever their zone
};

ZoneMap map_zones(const Stage& stage);

/// Pixels over the tolerance, by `Zone`.
using ZoneCounts = std::array<std::size_t, zone_words.size()>;

struct ObjectDifference {
  std::string name;
  std::size_t pixels_over = 0;
  ZoneCounts zones{};
  double max_error = 0;
};

/// Where the pixels over the tolerance lie, excused or not.
struct Breakdown {
  ZoneCounts zones{};
  std::vector<ObjectDifference> objects;  ///< those that have any, the most first
};

Breakdown break_down(const Scene& scene, const ZoneMap& map, const Comparison& comparison);

}  // namespace lambent
