#pragma once

#include "render/samples.h"
#include "render/surface_points.h"

namespace lambent {

/// Whether its points need more than the plainest columns: for vertex colours, maps or effects.
bool has_tints(const Scene& scene);

/// The uv of point `i` in the set that the map reads.
Vec2f uv_for(const Texture& map, const Stage& stage, const Hits& hits, const SurfacePoints& points, std::size_t i);

/// The part of `apply_maps` that bends the normals by their normal maps and bump maps. The points must be `tinted`.
void bend_normals(const Stage& stage, const TracedRays& traced, SurfacePoints& points);

/// What a GGX material lets through, Fresnel's factor aside.
struct Glass {
  double share;
  Color color;
  double roughness;
};

/// For points whose maps have not been applied.
Glass glass_at(const Stage& stage, const TracedRays& traced, const SurfacePoints& points, std::size_t i);

/// three.js's guard against aliasing: the roughness grows by the largest step of the view-space normal to the other
/// pixels of the 2 x 2 quad, along the triangle's plane.
void roughen_by_curvature(const Stage& stage, const TracedRays& traced, const Pixel& corner, const SampleBlock& samples,
                          SurfacePoints& points);

/// Bends the normals, and fills the tints from the materials' maps and from the vertex colours, which `make_points`
/// left in the diffuse one.
void apply_maps(const Stage& stage, const TracedRays& traced, SurfacePoints& points);

}  // namespace lambent
