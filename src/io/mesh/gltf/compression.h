#pragma once

#include "io/mesh/gltf/accessors.h"

namespace lambent {

// The file keeps the bytes that these unpack. They throw InputError.

/// For each buffer view that has EXT_meshopt_compression.
void unpack_meshopt_views(GltfFile& file);

using NamedAccessors = std::map<std::string_view, Accessor>;

struct PrimitiveAccessors {
  NamedAccessors attributes;
  std::optional<Accessor> indices;
};

/// Those that KHR_draco_mesh_compression holds, as a list of triangles; none if the primitive is not compressed.
PrimitiveAccessors unpack_draco(GltfFile& file, const Value& primitive);

}  // namespace lambent
