#pragma once

#include "io/scene/reading.h"

namespace lambent {

// From one kind of material to another, once, when it is loaded. docs/models.md has the rules.

/// The Phong material that stands for a model's GGX one. Its metallic-roughness or glossiness map stays, for
/// `bake_maps`.
MaterialDraft as_phong(MaterialDraft draft);

/// Works the factors of the draft's metallic-roughness and glossiness maps into the material, which has been loaded
/// from it. Where its BRDF does not read such a map, the map becomes plain ones.
void bake_maps(const MaterialDraft& draft, const Reading& reading, Material& material);

}  // namespace lambent
