#pragma once

#include "render/render.h"

namespace lambent {

/// One more picture of a frame, such as its depths or its diffuse term. docs/aovs.md describes each.
struct Aov {
  std::string name;
  std::vector<Plane> planes;  ///< named by one letter each
};

/// The names in lower case and each once, with "lights" spelled out as "light.NAME" for each light. Throws InputError
/// for one that is unknown, or that this scene cannot give.
std::vector<std::string> resolve_aovs(const Scene& scene, std::span<const std::string> names);

/// `render_variants`, and from the same rays an AOV for each of `names`, which are as `resolve_aovs` returns them.
std::pair<Frames, std::vector<Aov>> render_with_aovs(const Stage& stage, std::span<const Variant> variants,
                                                     std::span<const std::string> names, RenderSettings settings);

inline std::vector<Aov> render_aovs(const Stage& stage, std::span<const std::string> names, const Region& region) {
  return render_with_aovs(stage, {}, names, {.region = region}).second;
}

/// What an AOV of hits, such as "depth", has for ray `i`, which met something.
Vec3 hit_value(std::string_view aov, const Stage& stage, const TracedRays& traced, const SurfacePoints& contacts,
               std::size_t i);

/// The first three planes at one pixel; 0 for those that it lacks.
Vec3 aov_value(const Aov& aov, std::size_t pixel);

}  // namespace lambent
