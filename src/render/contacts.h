#pragma once

#include "render/surface_points.h"
#include "trace/trace.h"

namespace lambent {

// Which surface a ray shows, where it may pass some: by their side, or since they are not wholly opaque.

/// Makes one shading point at each hit, wherever its object is shaded. Maps are not applied.
void make_contacts(const Stage& stage, const TracedRays& traced, SurfacePoints& contacts);

/// With its map, the alpha of its vertex colours and its cutoff.
float opacity_at(const Stage& stage, const Hits& hits, const SurfacePoints& contacts, std::size_t i);

/// The `near` at which ray `i` has safely left the surface that it hit behind.
float past_the_hit(const TracedRays& traced, const SurfacePoints& contacts, std::size_t i);

/// Lets rays through the holes in triangles: where they are cut out, or without any opacity, mirror and refraction.
HitFilter hole_filter(const Stage& stage);

/// Whether camera rays pass through the back of what ray `i` has met.
bool has_culled_back(const Stage& stage, const Hits& hits, std::size_t i);

/// Takes the rays on from their nearest hits to the first that show. They pass through culled faces, and the
/// holes in spheres. The hits must have been through `hole_filter`.
void pass_to_surfaces(const Stage& stage, Targets targets, TracedRays& traced);

/// `find_nearest`, then `pass_to_surfaces`.
void find_surfaces(const Stage& stage, Targets targets, TracedRays& traced);

/// Multiplies `visibility` by the share that each ray keeps on its way through all that casts shadows.
void find_transmittance(const Stage& stage, const Rays& rays, const Culling& culling, Floats& visibility);

}  // namespace lambent
