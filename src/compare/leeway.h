#pragma once

#include "compare/zones.h"
#include "render/render.h"

namespace lambent {

/// The edges in a scene's picture, and the means to shift it.
Leeway leeway_of(const ZoneMap& map, ShiftedPixels shifted);

/// Has `render` draw the pixels on the stage whose view is moved. `stage` must outlive the result.
ShiftedPixels shifting(const Stage& stage,
                       std::function<std::vector<Vec4f>(const Stage&, std::span<const Pixel>)> render);

/// Renders only the pixels that are asked for, and reads them as `reading` says.
ShiftedPixels shifted_renders(const Stage& stage, const RenderSettings& settings, const PixelReading& reading);

}  // namespace lambent
