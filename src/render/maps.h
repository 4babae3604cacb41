#pragma once

#include "render/surface_points.h"

namespace lambent {

/// Whether any vertex colour or map can tint a point of this scene.
bool has_tints(const Scene& scene);

/// Fills the tints from the materials' maps and from the vertex colours, which `make_points` left in the diffuse one.
void apply_maps(const Stage& stage, const Sight& sight, SurfacePoints& points);

}  // namespace lambent
