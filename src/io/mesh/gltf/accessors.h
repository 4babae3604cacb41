#pragma once

#include "io/mesh/binary.h"
#include "io/mesh/gltf/gltf_file.h"

namespace lambent {

/// Elements at even steps.
struct StridedBytes {
  std::string_view bytes;
  std::size_t stride;
};

struct Accessor {
  Value json;
  std::size_t index;  ///< for messages
  NumberType type;
  std::size_t components;
  std::size_t count;
  std::optional<StridedBytes> elements;  ///< all `count` fit in them; without any, they are zero
};

// These check all that they read, fill in sparse and zero-filled accessors, and throw InputError.

/// The one with that index, still without its elements.
Accessor declared_accessor(const GltfFile& file, const Value& index);

/// The one with that index, with the elements in its buffer view.
Accessor find_accessor(const GltfFile& file, const Value& index);

/// What an accessor is read as.
struct AccessorUse {
  std::string_view name;  ///< for messages
  std::size_t fewest_components;
  std::size_t most_components;
  Vec4f defaults{0};            ///< for the components that it lacks
  bool may_be_damaged = false;  ///< a value that is not finite becomes NaN, where it is else a fault
};

/// All elements, or those at `rows`, which rise and are below its count. Normalized integers become fractions.
std::vector<Vec4f> read_vectors(GltfFile& file, const Accessor& accessor, const AccessorUse& use,
                                std::optional<std::span<const std::uint32_t>> rows = std::nullopt);

std::vector<Mat4> read_matrices(GltfFile& file, const Accessor& accessor);

std::vector<std::uint32_t> read_indices(GltfFile& file, const Accessor& accessor);

// The file keeps the bytes that these two unpack.

/// For each buffer view that meshopt has packed. One that cannot be unpacked keeps its fallback, if that has bytes.
void unpack_meshopt_views(GltfFile& file);

using NamedAccessors = std::map<std::string_view, Accessor>;

/// The attributes that KHR_draco_mesh_compression holds, and its list of triangles as "indices"; none if the primitive
/// is not compressed.
NamedAccessors unpack_draco(GltfFile& file, const Value& primitive);

}  // namespace lambent
