#pragma once

#include <string>
#include "io/files.h"
#include "scene/material.h"

namespace lambent {

/// As a file writes a colour: one number for a grey, else three, to six digits.
std::string color_text(const Color& color);

/// The keys and values of mirror, opacity, ior and alpha_cutoff, where they are not the defaults.
std::vector<std::pair<std::string_view, std::string>> effect_texts(const Material& material);

/// The text of a material file in `folder` that holds the material. A map that only a model can hold is left out.
std::string material_text(const Material& material, const Path& folder);

}  // namespace lambent
