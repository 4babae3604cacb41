#pragma once

#include "compare/zones.h"

// The other pictures that a right rasterizer may draw of a scene.
namespace lambent {

/// Draws some pixels of a scene that has the shapes of the true one.
using DrawPixels = std::function<std::vector<Vec4f>(const Scene&, std::span<const Pixel>)>;

/// The means to draw the scene with its view shifted, and with its mipmaps read in other right ways. `scene` must
/// outlive the result.
Leeway leeway_of(const Scene& scene, const DrawPixels& draw, const ZoneMap& map = {});

/// Renders only the pixels that are asked for, and reads them as `reading` says. `stage` must outlive the result.
DrawPixels pixel_renderer(const Stage& stage, const RenderSettings& settings, const PixelReading& reading);

}  // namespace lambent
