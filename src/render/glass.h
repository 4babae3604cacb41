#pragma once

#include "render/maps.h"

namespace lambent {

// GGX materials that transmit.

/// Schlick's form of Fresnel's factor, for the cosine on the outer side.
Color glass_fresnel(const Material& material, double cosine);

/// One of the microfacets' normals, drawn by GGX's D for two random numbers, that faces a ray of that direction.
Vec3 microfacet_normal(const Vec3& normal, const Vec3& direction, double roughness, const Vec2& random);

/// What is left of light that has come along ray `i` through such a volume, by the law of Beer and Lambert.
Vec3f left_after_volume(const Stage& stage, const TracedRays& traced, std::size_t i, const Pbr& pbr);

/// The share of a shadow ray that comes through the glass at its hit. It goes straight on, and has no colour.
float shadow_through_glass(const Stage& stage, const TracedRays& traced, const SurfacePoints& contacts, std::size_t i);

}  // namespace lambent
