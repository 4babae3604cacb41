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

/// The edges in a scene's picture, and the means to shift it.
Leeway leeway_of(const ZoneMap& map, ShiftedPixels shifted);

/// Has `render` draw the pixels on the stage whose view is moved. `stage` must outlive the result.
ShiftedPixels shifting(const Stage& stage,
                       std::function<std::vector<Vec4f>(const Stage&, std::span<const Pixel>)> render);

/// Renders only the pixels that are asked for, and reads them as `reading` says.
ShiftedPixels shifted_renders(const Stage& stage, const RenderSettings& settings, const PixelReading& reading);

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
