#pragma once

#include "io/scene/reading.h"

namespace lambent {

/// Those of the map for one `Coefficient`.
Keys keys_of(MapDraft& map, std::size_t kind);

/// All those of a material, bound to defaults.
const Keys& material_keys();

/// Those of a file that holds one.
Keys material_file_keys();

/// `draft` with the values of a material, or of the path of a material file, laid over it.
MaterialDraft read_material(const Value& value, MaterialDraft draft, Reading& reading);

/// The material that a material file holds by itself.
MaterialDraft read_material_file(const Value& root, Reading& reading);

SpecularModel read_specular_model(const Value& value);

// From one kind of material to another, once, when it is loaded. docs/models.md has the rules.

/// The Phong material that stands for a model's GGX one. Its metallic-roughness or glossiness map stays, for
/// `bake_maps`.
MaterialDraft as_phong(MaterialDraft draft);

/// Works the factors of the draft's metallic-roughness and glossiness maps into the material, which has been loaded
/// from it. Where its BRDF does not read such a map, the map becomes plain ones.
void bake_maps(const MaterialDraft& draft, const Reading& reading, Material& material);

}  // namespace lambent
