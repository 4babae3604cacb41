#pragma once

#include "render/surface_points.h"
#include "trace/trace.h"

namespace lambent {

/// Corrects the nearest hits by the rules for the two sides of a face. A ray from the camera passes through culled back
/// faces. Of a face that is there twice with opposite windings, any ray meets the copy that faces it.
void apply_side_rules(const Stage& stage, Targets targets, TracedRays& traced);

}  // namespace lambent
