#pragma once

#include <vector>

#include "core/error.h"
#include "render/render.h"

namespace lambent {

/// Warnings that give the cause of an empty or black picture, or of a light that is shut in, where one can be seen.
std::vector<Diagnostic> explain_darkness(const Stage& stage, const Tally& tally);

}  // namespace lambent
