#include "io/mesh/gltf/gltf_file.h"

#include <cstring>
#include <fstream>

#include "core/limits.h"
#include "io/bytes.h"
#include "io/document/json.h"
#include "io/mesh/binary.h"
#include "io/mesh/companions.h"
#include "io/mesh/formats.h"

namespace lambent {
namespace {

struct GlbHeader {
  std::array<char, 4> magic;
  std::uint32_t version, length, json_length, json_type;
};

bool is_glb(const GlbHeader& header) { return std::string_view{header.magic.data(), header.magic.size()} == "glTF"; }

/// The parts of a GLB file. A text file is all JSON.
struct GlbChunks {
  std::string_view json;
  std::string_view binary;
};

GlbChunks split_glb(std::string_view bytes, const Path& path) {
  constexpr std::string_view binary_type{"BIN\0", 4};
  constexpr std::size_t chunk_header = 8;
  GlbHeader header{};
  std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof header));
  if (!is_glb(header)) {
    if (extension_of(path) == ".glb" && bytes.find('{') > 3)
      fail_in(path, "this is not a GLB file: it does not start with glTF");
    return {bytes};
  }
  if (bytes.size() < std::max<std::size_t>(header.length, sizeof header + header.json_length))
    fail_in(path, fmt::format("the file is cut off: it has {} bytes, fewer than its header gives", bytes.size()));
  const std::string_view json = bytes.substr(sizeof header, header.json_length);
  GlbChunks chunks{json.substr(0, json.find_last_not_of('\0') + 1)};
  // Exporters that leave the padding out of the JSON's length write it all the same, or do not.
  const std::string_view rest = bytes.substr(sizeof header + json.size());
  const std::size_t type = rest.substr(0, chunk_header + 3).find(binary_type, sizeof(std::uint32_t));
  if (type == std::string_view::npos) return chunks;
  chunks.binary =
      rest.substr(type + binary_type.size(), load_unaligned<std::uint32_t>(&rest[type - sizeof(std::uint32_t)]));
  return chunks;
}

bool is_drawn_extension(std::string_view name) {
  constexpr std::string_view of_materials = "KHR_materials_";
  static const Words materials{
      "clearcoat", "emissive_strength", "ior",   "pbrSpecularGlossiness", "sheen", "specular", "transmission",
      "unlit",     "variants",          "volume"};
  static const Words others{"EXT_mesh_gpu_instancing",    "EXT_meshopt_compression", "EXT_texture_webp",
                            "KHR_draco_mesh_compression", "KHR_lights_punctual",     "KHR_mesh_quantization",
                            "KHR_meshopt_compression",    "KHR_node_visibility",     "KHR_texture_transform"};
  return name.starts_with(of_materials) ? std::ranges::count(materials, name.substr(of_materials.size())) > 0
                                        : std::ranges::count(others, name) > 0;
}

/// Whether the shapes are right without it.
bool only_changes_look(std::string_view name) {
  return std::ranges::any_of(
      Words{"_materials_", "_lights_", "_animation_", "_xmp", "_environment", "_techniques_", "_texture_"},
      [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

void check_gltf_extensions(const Value& root, Model& model) {
  for (const Value& name : root["extensionsRequired"].elements()) {
    if (is_drawn_extension(read_text(name))) continue;
    model.not_drawn.insert("the extension " + read_text(name));
    if (only_changes_look(read_text(name))) continue;
    name.fail(fmt::format("the picture would be wrong without {}, which Lambent does not support", read_text(name)),
              "export the model without it");
  }
  for (const Value& name : root["extensionsUsed"].elements()) {
    if (!is_drawn_extension(read_text(name))) model.not_drawn.insert("the extension " + read_text(name));
  }
}

std::string load_gltf_buffer(const Value& buffer, std::string_view glb_chunk, const Path& path, Model& model) {
  const std::size_t length = whole_number_of(buffer["byteLength"]);
  const bool is_fallback = read_flag(meshopt_of(buffer)["fallback"], false);
  const std::string_view uri = uri_of(buffer);
  std::string bytes;
  if (uri.empty()) {
    if (!is_fallback) bytes = glb_chunk;
  } else if (uri.starts_with("data:")) {
    bytes = data_uri_bytes(buffer["uri"]);
  } else {
    const Search search = find_uri(uri, path, model.missed);
    if (!search.found && is_fallback) return {};
    if (!search.found) throw InputError{not_found({path.string()}, "file", uri, search)};
    bytes = read_file(model.files.emplace_back(*search.found), limits::asset_bytes);
  }
  if (bytes.size() < length && !uri.empty())
    buffer["byteLength"].fail(fmt::format("this buffer is cut off: it has only {} bytes", bytes.size()));
  bytes.resize(std::min(bytes.size(), length));
  return bytes;
}

}  // namespace

std::string_view gltf_json_in(std::string_view bytes, const Path& path) { return split_glb(bytes, path).json; }

std::optional<GltfFile> open_gltf(std::string& bytes, const Path& path, Model& model) {
  const GlbChunks chunks = split_glb(bytes, path);
  GltfFile file{{path}, model, std::make_unique<const Node>(parse_json_text(path, std::string{chunks.json}, true))};
  const Value& root = file.root;
  if (root["meshes"].get_if<Members>() != nullptr) return std::nullopt;  // its parts have names, not indices
  const Value version = root["asset"]["version"];
  if (version.get_if<std::string>() != nullptr && !read_text(version).starts_with('2'))
    version.fail("Lambent reads glTF 1 and 2");
  check_gltf_extensions(root, model);

  std::size_t size = chunks.json.size();
  for (const Value& buffer : root["buffers"].elements()) {
    file.buffers.push_back(load_gltf_buffer(buffer, file.buffers.empty() ? chunks.binary : "", path, model));
    size += file.buffers.back().size();
    if (size > limits::asset_bytes)
      buffer.fail(fmt::format("the buffers are past the limit of {} bytes", limits::asset_bytes));
  }
  bytes = {};
  file.bytes_left = unpacking_limit(size);
  return file;
}

bool gltf_may_have_animations(const Path& file) {
  std::ifstream stream{file, std::ios::binary};
  GlbHeader header{};
  stream.read(reinterpret_cast<char*>(&header), sizeof header);
  std::string json;
  if (is_glb(header)) {
    json.resize(std::min<std::size_t>(header.json_length, std::filesystem::file_size(file)));
    stream.read(json.data(), std::ssize(json));
  } else {
    json = read_file(file, limits::asset_bytes);
  }
  return json.find("\"channels\"") != std::string::npos;
}

std::vector<double> numbers_in(const Value& list, std::optional<std::size_t> count) {
  if (list && count && length_of(list) != *count) list.fail_expecting(fmt::format("a list of {} numbers", *count));
  return list_of(list.elements(), [](const Value& element) { return number_of(element); });
}

std::string name_or(const Value& object, const std::string& fallback) {
  const auto* name = object["name"].get_if<std::string>();
  return name == nullptr || name->empty() ? fallback : *name;
}

std::size_t index_into(const Value& list, const Value& index, std::string_view noun) {
  const std::size_t number = whole_number_of(index);
  if (number >= length_of(list))
    index.fail(fmt::format("there is no {} {}: the file has {}", noun, number, length_of(list)));
  return number;
}

std::string_view buffer_bytes(const GltfFile& file, const Value& range) {
  const std::size_t buffer = index_into(file.root["buffers"], range["buffer"], "buffer");
  const std::size_t offset = whole_number_of(range["byteOffset"], 0);
  const std::size_t length = whole_number_of(range["byteLength"]);
  const std::string_view bytes = file.buffers[buffer];
  if (offset + length > bytes.size()) {
    range.fail(fmt::format("a buffer view of {} bytes from byte {} runs past the end of buffer {}, which has {}",
                           length, offset, buffer, bytes.size()));
  }
  return bytes.substr(offset, length);
}

std::string_view view_bytes(const GltfFile& file, const Value& index) {
  const auto unpacked = file.unpacked_views.find(whole_number_of(index));
  if (unpacked != file.unpacked_views.end()) return unpacked->second;
  return buffer_bytes(file, element_of(file.root["bufferViews"], index, "buffer view"));
}

std::string data_uri_bytes(const Value& uri) {
  const std::string_view text = read_text(uri);
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos) uri.fail("a data URI has no comma");
  if (!text.substr(0, comma).ends_with(";base64")) return percent_decoded(text.substr(comma + 1));
  std::string bytes = from_base64(text.substr(comma + 1));
  if (bytes.empty()) uri.fail("a data URI is empty, or not in base 64");
  return bytes;
}

}  // namespace lambent
