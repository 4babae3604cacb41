#pragma once

#include "compare/compared_image.h"
#include "io/document/json_out.h"

namespace lambent {

/// Pictures of one size, packed for report.js into at most about `most_bytes` of text. If they need more, the values
/// are rounded to fewer bits, and at worst shared among neighbours, except in the pixels that `exact` marks. The fields
/// are "layers" and "is_rounded".
Json pack_pictures(std::span<const std::vector<Vec4f>* const> pictures, const PixelMask& exact, std::size_t most_bytes);

}  // namespace lambent
