#pragma once

#include <span>
#include <vector>

#include "io/material_draft.h"

namespace lambent {

/// Drops the values of a Phong material that exporters write by habit rather than by intent, and returns a note on
/// each, and on any other value that is likely to surprise.
std::vector<Diagnostic> correct_habits(MaterialDraft& draft, const Path& file);

/// Scales vertex colours that were written as whole numbers up to 255, with nothing to say so, to [0, 1].
void scale_byte_colors(std::span<Vec3f> colors);

}  // namespace lambent
