#pragma once

#include <string_view>

#include "image/image.h"

namespace lambent {

inline constexpr std::array<std::string_view, 2> built_in_environment_names{"studio", "daylight"};

/// An equirectangular image, made from formulas. Each lights white Lambert to about 1 from its brightest side.
Image built_in_environment(std::size_t index);

}  // namespace lambent
