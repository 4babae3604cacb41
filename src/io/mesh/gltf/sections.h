#pragma once

#include "io/mesh/gltf/gltf_file.h"
#include "io/mesh/rig.h"

namespace lambent {

// The readers of a glTF file's sections. Notes, and what is not drawn, go to the file's model. They throw InputError.

/// Gives the rig its nodes, their order and its skins. Only the nodes of the default scene have meshes, cameras and
/// lights. Returns the meshes that they use, with a node's children before the node.
std::vector<std::size_t> add_gltf_nodes(GltfFile& file, Rig& rig);

/// All but its material. It is empty for one without triangles.
std::optional<RigPrimitive> read_primitive(GltfFile& file, const Value& primitive);

enum class AlphaMode : std::uint8_t { opaque, mask, blend };

AlphaMode alpha_mode_of(const Value& material);

/// A material as Phong values, under the name given.
MaterialDraft convert_gltf_material(GltfFile& file, const Value& source, std::string name);

/// Adds the file's animations to a rig that has its nodes, and their names and lengths to the model.
void add_gltf_animations(GltfFile& file, Rig& rig);

}  // namespace lambent
