#pragma once

#include <fmt/core.h>

#include <deque>
#include <utility>

#include "io/document/numbers.h"
#include "io/mesh/rig.h"

namespace lambent {

/// A glTF 2 file with its buffers loaded. Each value of its JSON is checked where it is read.
struct GltfFile : PackedFile {
  Model& model;  ///< what is being made of it
  std::unique_ptr<const Node> document;
  Value root{*document};
  std::deque<std::string> buffers;                    ///< the file's own, then those that Draco has unpacked
  std::map<std::size_t, std::string> unpacked_views;  ///< the bytes of compressed buffer views, by their indices
  std::map<std::size_t, MapDraft> images;  ///< those asked for so far, by their indices; maps of one share its bytes
};

/// All of a text file, or the chunk of a GLB file.
std::string_view gltf_json_in(std::string_view bytes, const Path& path);

/// Empty for a file of glTF 1, whose `bytes` are then left as they are. Buffers in other files go to the model's list.
std::optional<GltfFile> open_gltf(std::string& bytes, const Path& path, Model& model);

// A value that was left out gives the fallback, or fails if there is none.

/// A count, an offset or an index.
inline std::size_t whole_number_of(const Value& value, std::optional<int> fallback = std::nullopt) {
  return static_cast<std::size_t>(read_integer(value, 0, INT32_MAX, fallback));
}

/// Of any size, since exporters write the largest float for "no limit".
inline double number_of(const Value& value, std::optional<double> fallback = std::nullopt) {
  return !value && fallback ? *fallback : value.get<double>("a number");
}

/// A list of any length, or of just `count` if that is given. One that was left out is empty.
std::vector<double> numbers_in(const Value& list, std::optional<std::size_t> count = std::nullopt);

template <glm::length_t count>
glm::vec<count, double> vector_of(const Value& list, glm::vec<count, double> fallback) {
  std::ranges::copy(numbers_in(list, count), &fallback.x);
  return fallback;
}

/// An object's name, if it has one that is text and not empty.
std::string name_or(const Value& object, const std::string& fallback);

inline std::size_t length_of(const Value& list) { return list ? list.get<List>("a list in [ ]").size() : 0; }

/// An index into `list`, checked. `noun` is a word such as "accessor".
std::size_t index_into(const Value& list, const Value& index, std::string_view noun);

inline Value element_of(const Value& list, const Value& index, std::string_view noun) {
  const std::size_t checked = index_into(list, index, noun);
  return list.at((*list.get_if<List>())[checked]);
}

/// The part of a buffer that `range` gives by its `buffer`, `byteOffset` and `byteLength`.
std::string_view buffer_bytes(const GltfFile& file, const Value& range);

/// Those of the buffer view with that index, unpacked.
std::string_view view_bytes(const GltfFile& file, const Value& index);

/// The `uri` of a buffer or an image; empty if it has none. It may be long, so it is not copied.
inline std::string_view uri_of(const Value& object) {
  return object["uri"] ? read_text(object["uri"]) : std::string_view{};
}

/// The meshopt extension of a buffer or a buffer view, under either of its names.
inline Value meshopt_of(const Value& object) {
  const Value ratified = object["extensions"]["KHR_meshopt_compression"];
  return ratified ? ratified : object["extensions"]["EXT_meshopt_compression"];
}

/// The bytes in a URI that starts with "data:".
std::string data_uri_bytes(const Value& uri);

// The readers of a glTF file's sections. Notes, and what is not drawn, go to the file's model. They throw InputError.

/// Gives the rig its nodes, their order and its skins. Only the nodes of the default scene have meshes, cameras and
/// lights. Returns the meshes that they use, with a node's children before the node.
std::vector<std::size_t> add_gltf_nodes(GltfFile& file, Rig& rig);

/// All but its material. It is empty for one without triangles, lines or points.
std::optional<RigPrimitive> read_primitive(GltfFile& file, const Value& primitive);

enum class AlphaMode : std::uint8_t { opaque, mask, blend };

AlphaMode alpha_mode_of(const Value& material);

/// A material under the name given. A `source` that was left out gives the default one.
MaterialDraft convert_gltf_material(GltfFile& file, const Value& source, std::string name);

/// Adds the file's animations to a rig that has its nodes, and their names and lengths to the model.
void add_gltf_animations(GltfFile& file, Rig& rig);

}  // namespace lambent
